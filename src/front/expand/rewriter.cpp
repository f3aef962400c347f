#include "front/expand/rewriter.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/model/value_text.h"

namespace polyc::expand {
namespace {

const Def* module_of(const Def* def) {
  while (def != nullptr && def->kind != DefKind::Module) def = def->parent;
  return def;
}

/// Such a name may come in through a glob, and would then be ambiguous beside the same one from the prelude.
bool can_be_imported_as_type(const Def& def) {
  if (def.kind == DefKind::Alias) return def.parent == nullptr || def.parent->kind == DefKind::Module;
  return def.kind == DefKind::Module || def.kind == DefKind::Adt || def.kind == DefKind::Case ||
         def.kind == DefKind::Trait;
}

}  // namespace

Rewriter::Rewriter(const Sources& sources, Checker& checker, std::string only_variant)
    : sources_(sources),
      checker_(checker),
      items_(checker.items()),
      only_variant_(std::move(only_variant)),
      extra_prelude_{"poly",      "f16",       "bf16",      "Space",       "Scalar",    "ArrayVec",  "AtomicU32",
                     "AtomicI32", "AtomicU64", "AtomicI64", "AtomicUsize", "AtomicF32", "AtomicF64", "Grid"} {
  for (const Def* def : items_.defs()) {
    if (def->item != nullptr) defs_[def->item].push_back(def);
    if (!def->is_library && can_be_imported_as_type(*def)) extra_prelude_.erase(def->name);
  }
}

std::string Rewriter::edited(Span span, const std::function<void()>& edit) {
  Edits outer = std::exchange(edits_, {});
  edit();
  return std::exchange(edits_, std::move(outer)).apply(source(span), span);
}

const NodeInfo* Rewriter::info(NodeId id) const {
  if (at_.body == nullptr) return nullptr;
  const auto found = at_.body->nodes.find(id);
  return found != at_.body->nodes.end() ? &found->second : nullptr;
}

std::string Rewriter::path_to(const Def& def) const {
  std::string path(sources_.text(def.span));
  if (def.is_library) return fmt::format("::core::{}::{}", def.parent->name, path);
  if (module_of(&def) == module_of(at_.owner)) return path;
  for (const Def* outer = def.parent; outer->kind == DefKind::Module; outer = outer->parent) {
    if (outer->parent == nullptr) return "crate::" + path;
    path = fmt::format("{}::{}", sources_.text(outer->span), path);
  }
  return path;
}

std::string Rewriter::path_to_case(const CaseDef& of) const {
  return fmt::format("{}::{}", path_to(*of.adt), sources_.text(of.span));
}

const ast::GenericArg* Rewriter::variant_arg(const ast::Path& path) const {
  const auto* function = at_.owner != nullptr ? at_.owner->as<FnDef>() : nullptr;
  if (function == nullptr || !function->is_poly() || path.segments.empty()) return nullptr;
  if (path.is_global || path.self_type != nullptr) return nullptr;
  const auto& generics = function->syntax->variant_generics;
  const auto found = std::ranges::find_if(
      generics, [&](const ast::GenericParam& each) { return each.name.text == path.segments[0].name.text; });
  if (found == generics.end()) return nullptr;
  return &function->syntax->variants[at_.body->variant].args[static_cast<std::size_t>(found - generics.begin())];
}

std::optional<std::string> Rewriter::variant_constant(const ast::Path& path) {
  const ast::GenericArg* arg = path.bare_name() != nullptr ? variant_arg(path) : nullptr;
  if (arg == nullptr) return std::nullopt;
  const ast::Function& function = *at_.owner->as<FnDef>()->syntax;
  const auto index = static_cast<std::size_t>(arg - function.variants[at_.body->variant].args.data());
  if (function.variant_generics[index].kind != ast::GenericParam::Kind::Const) return std::nullopt;

  const Type value = items_.resolve_value(path, {at_.owner->scope, at_.owner, at_.body->variant}).const_arg;
  if (!value->is(TypeKind::Value)) return to_string(value);
  const Type type = value->args[0];
  return scalar_to_string(value->number, type) + (type->is_integer() ? to_string(type) : "");
}

void Rewriter::visit(const ast::Type& type) {
  const auto* named = type.as<ast::PathType>();
  const ast::GenericArg* arg = named != nullptr ? variant_arg(named->path) : nullptr;
  if (arg == nullptr) {
    descend(type);
  } else if (const std::optional<std::string> constant = variant_constant(named->path)) {
    edits_.replace(type.span, fmt::format("{{ {} }}", *constant));
  } else if (named->path.segments.size() == 1) {
    edits_.replace(type.span, render(*arg->type));
  } else {
    // Rust wants the trait of an associated type, where the type isn't a parameter.
    Type projection = items_.lower_type(type, {at_.scope, at_.owner, at_.body->variant});
    for (std::size_t i = 2; i < named->path.segments.size(); ++i) projection = projection->args[0];
    const TraitDef& trait = *projection->def->parent->as<TraitDef>();
    const std::string args = to_string(TraitRef{&trait, projection->args}).substr(trait.name.size());
    edits_.replace(named->path.segments[0].name.span,
                   fmt::format("<{} as {}{}>", render(*arg->type), path_to(trait), args));
  }
}

void Rewriter::visit(const ast::Path& path) {
  for (const ast::PathSegment& segment : path.segments) mentioned_.insert(segment.name.text);
  descend(path);
  if (path.segments.empty()) return;
  const ast::Name& first = path.segments[0].name;

  if (sources_.file(path.span.file).is_library && first.text == "crate") {
    edits_.replace(first.span, "crate::poly_support");
  } else if (const std::optional<std::string> constant = variant_constant(path)) {
    edits_.replace(first.span, constant->starts_with('-') ? fmt::format("({})", *constant) : *constant);
  } else if (const ast::GenericArg* arg = variant_arg(path)) {
    // A pattern can't start with `<T>::`, so a plain path is written with `::<…>`.
    const auto* named = arg->type->as<ast::PathType>();
    if (named == nullptr || named->path.self_type != nullptr) {
      edits_.replace(first.span, fmt::format("<{}>", render(*arg->type)));
      return;
    }
    edits_.replace(first.span, edited(arg->type->span, [&] {
                     visit(*arg->type);
                     const ast::PathSegment& last = named->path.segments.back();
                     if (last.args && source(path.span)[last.name.span.end] != ':') {
                       edits_.insert(last.name.span.end, "::");
                     }
                   }));
  }
  for (std::size_t i = 1; i < path.segments.size(); ++i) {
    if (path.segments[i - 1].name.text == "atomic" && path.segments[i].name.text.starts_with("AtomicF")) {
      edits_.replace(path.span.to(path.segments[i - 1].name.span), "crate::poly_support");
    }
  }
}

void Rewriter::name_member_case(NodeId id, Span path) {
  const NodeInfo* node = info(id);
  const auto* item = node != nullptr ? node->as<Instance>() : nullptr;
  const auto* of = item != nullptr ? item->def->as<CaseDef>() : nullptr;
  if (of == nullptr || of->adt->set == nullptr || of->adt->set == of->adt) return;
  edits_.replace(path, path_to_case(*of));
}

void Rewriter::visit(const ast::Pattern& pattern) {
  if (const auto* tuple = pattern.as<ast::TupleStructPattern>()) {
    name_member_case(pattern.id, tuple->path.span);
  } else if (const auto* named = pattern.as<ast::StructPattern>()) {
    name_member_case(pattern.id, named->path.span);
  } else if (const auto* choice = pattern.as<ast::OrPattern>(); choice != nullptr && at_.body != nullptr) {
    std::string kept;
    for (const ast::Pattern* alternative : choice->alternatives) {
      if (!at_.body->inapplicable.contains(alternative->id)) kept += (kept.empty() ? "" : " | ") + render(*alternative);
    }
    edits_.replace(pattern.span, kept);
    return;
  } else if (const auto* name = pattern.as<ast::NamePattern>()) {
    const auto constant = variant_constant({.span = pattern.span, .segments = {{name->name}}});
    if (constant) edits_.replace(pattern.span, *constant);
  }
  if (pattern.is<ast::PathPattern>() || pattern.is<ast::NamePattern>()) name_member_case(pattern.id, pattern.span);
  descend(pattern);
}

}  // namespace polyc::expand
