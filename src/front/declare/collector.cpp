#include "front/declare/collector.h"

#include <algorithm>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "base/support/suggest.h"
#include "front/declare/codes.h"
#include "front/declare/generics.h"

namespace polyc::declare {
namespace {

constexpr std::size_t kMaxVariants = 256;

AttributeSite site_of(const ast::Item& item, bool is_member) {
  if (item.is<ast::Function>()) return is_member ? kMethod : kFreeFunction;
  if (item.is<ast::Struct>() || item.is<ast::Enum>() || item.is<ast::Enumset>()) return kAdt;
  if (item.is<ast::Impl>()) return kImpl;
  if (item.is<ast::ExternBlock>()) return kExternBlock;
  return item.is<ast::Module>() ? kModule : kOtherItem;
}

/// The name by which an `impl` appears in paths, such as `Dice` in `Dice::uniform`.
std::string impl_name(const ast::Type& self_type, const ast::Attribute* for_each, std::size_t position) {
  if (const auto* ref = self_type.as<ast::RefType>()) return impl_name(*ref->pointee, for_each, position);
  if (self_type.is<ast::SliceType>()) return "slice";
  if (self_type.is<ast::ArrayType>()) return "array";
  if (self_type.is<ast::TupleType>()) return "tuple";
  const auto* path = self_type.as<ast::PathType>();
  if (path == nullptr || path->path.segments.empty()) return "impl";
  const std::string& name = path->path.segments.back().name.text;
  const ast::Attribute* list = for_each != nullptr ? find_attribute(for_each->args, name) : nullptr;
  return list != nullptr ? list->args[0].args[position].text : name;
}

}  // namespace

Collector::Collector(const ast::Program& program, bool with_tests, Definitions& definitions, Types& types,
                     Diagnostics& diagnostics)
    : with_tests_(with_tests), definitions_(definitions), types_(types), diagnostics_(diagnostics) {
  for (const ast::Expr& expr : program.exprs) {
    const auto* block = expr.as<ast::Block>();
    if (block != nullptr && !block->items.empty()) blocks_.push_back(&expr);
  }
  std::ranges::sort(blocks_, {}, &ast::Expr::span);
}

Collector::Crate Collector::collect(const ast::Item& root, bool is_library) {
  auto& module = definitions_.make<ModuleDef>({is_library ? "core" : "crate", root.span}, nullptr);
  module.item = &root;
  module.is_library = is_library;
  definitions_.items.push_back(&module);
  crate_.root = &module;
  collect_module(module, nullptr);
  return std::exchange(crate_, {});
}

void Collector::collect_module(ModuleDef& module, const Scope* around) {
  const auto& syntax = *module.item->as<ast::Module>();
  Scope& contents = definitions_.add_scope(around);
  contents.module = &module;
  contents.is_incomplete = syntax.is_incomplete;
  module.scope = module.contents = &contents;
  check_attributes(module.item->attributes, kModule, module.is_library, diagnostics_);
  collect_items(syntax.items, {contents, module});
}

void Collector::collect_items(ItemList items, Place place) {
  for (const ast::Item* item : items) {
    if (!is_configured(*item, with_tests_, diagnostics_)) continue;
    if (item->is<ast::Error>()) {
      define_error(place.scope, item->name);
      continue;
    }
    if (!item->is<ast::Module>()) {
      check_attributes(item->attributes, site_of(*item, false), place.parent.is_library, diagnostics_);
    }
    collect_item(*item, place);
  }
}

void Collector::collect_item(const ast::Item& item, Place place) {
  if (item.is<ast::Struct>()) {
    collect_struct(item, place);
  } else if (item.is<ast::Enum>()) {
    collect_enum(item, place);
  } else if (item.is<ast::Enumset>()) {
    collect_enumset(item, place);
  } else if (item.is<ast::Trait>()) {
    collect_trait(item, place);
  } else if (item.is<ast::Impl>()) {
    collect_impls(item, place);
  } else if (item.is<ast::Use>()) {
    collect_imports(item, place);
  } else if (item.is<ast::ExternBlock>()) {
    collect_extern_block(item, place);
  } else if (item.is<ast::Module>()) {
    auto& module = make<ModuleDef>(item, item.name, place.scope, place.parent);
    define(place.scope, Namespace::Types, module);
    collect_module(module, &place.scope);
  } else if (const Def* def = collect_leaf(item, place.scope, place.parent)) {
    define(place.scope, def->kind == DefKind::Alias ? Namespace::Types : Namespace::Values, *def);
  } else {
    define_error(place.scope, item.name);
  }
}

void Collector::collect_imports(const ast::Item& item, Place place) {
  const Scope* visible_in = visibility(item.visibility, place.scope);
  for (const ast::Import& written : item.as<ast::Use>()->imports) {
    const Import& import = definitions_.imports.emplace_back(Import{&written, &place.scope, visible_in});
    (written.is_glob ? place.scope.globs : place.scope.imports[written.name.text]).push_back(&import);
  }
}

void Collector::collect_trait(const ast::Item& item, Place place) {
  auto& trait = make<TraitDef>(item, item.name, place.scope, place.parent);
  const auto& items = item.as<ast::Trait>()->items;
  define(place.scope, Namespace::Types, trait);
  trait.members = collect_members(items, trait);
  for (const Def* member : trait.members) definitions_.trait_members[member->name].push_back(member);
  collect_blocks(item.span, items, place.scope, trait);
}

void Collector::collect_impls(const ast::Item& item, Place place) {
  const ast::Attribute* for_each = place.parent.is_library ? find_attribute(item.attributes, "for_each") : nullptr;
  if (for_each == nullptr) {
    collect_impl(item, place, nullptr, 0);
    return;
  }
  const auto length = [](const ast::Attribute& list) { return list.is_assignment ? list.args[0].args.size() : 0; };
  const std::size_t count = for_each->args.empty() ? 0 : length(for_each->args[0]);
  if (count == 0 || !std::ranges::all_of(for_each->args, [&](const auto& list) { return length(list) == count; })) {
    diagnostics_.error(codes::kMalformedAttribute, for_each->span, "`#[for_each]` takes lists of one length");
    return;
  }
  for (std::size_t position = 0; position < count; ++position) collect_impl(item, place, for_each, position);
}

void Collector::collect_impl(const ast::Item& item, Place place, const ast::Attribute* for_each, std::size_t position) {
  const auto& syntax = *item.as<ast::Impl>();
  const bool needs_scope = syntax.trait && syntax.trait->segments.size() > 1;
  Scope& scope = needs_scope ? definitions_.add_scope(&place.scope) : place.scope;
  const ast::Name name{impl_name(*syntax.self_type, for_each, position), syntax.self_type->span};
  auto& impl = make<DeclaredImpl>(item, name, scope, place.parent);
  impl.visible_in = nullptr;
  impl.own_scope = needs_scope ? &scope : nullptr;
  impl.for_each = for_each;
  impl.position = position;
  impl.members = collect_members(syntax.items, impl);
  collect_blocks(item.span, syntax.items, scope, impl);
  crate_.impls.push_back(&impl);
}

std::vector<const Def*> Collector::collect_members(ItemList items, const Def& parent) {
  const auto* impl = parent.item->as<ast::Impl>();
  const bool is_inherent = impl != nullptr && !impl->trait;
  const Code duplicate = impl == nullptr ? codes::kDuplicateItem
                         : is_inherent   ? codes::kDuplicateInherentMember
                                         : codes::kDuplicateImplMember;
  std::vector<const Def*> members;
  PerNamespace<std::unordered_map<std::string_view, const Def*>> seen;
  for (const ast::Item* item : items) {
    if (!is_configured(*item, with_tests_, diagnostics_)) continue;
    Def* member = collect_leaf(*item, *parent.scope, parent);
    if (member == nullptr) {
      definitions_.broken_members.insert(item->name.text);
      continue;
    }
    if (!is_inherent) member->visible_in = nullptr;
    if (parent.is_library) {
      // This is how a trait of the library has members that Rust's lacks.
      if (member->name.starts_with('_')) member->visible_in = parent.scope->root_module().contents;
      members.push_back(member);
      continue;
    }
    check_attributes(item->attributes, site_of(*item, true), false, diagnostics_);
    if (!is_inherent && item->visibility.kind != ast::Visibility::Kind::Private) {
      diagnostics_.error(codes::kNeedlessVisibility, member->span, "`pub` is not allowed on `{}`", member->name)
          .note("the members of a trait are as visible as the trait");
    }
    const Namespace space = member->kind == DefKind::Alias ? Namespace::Types : Namespace::Values;
    if (const auto [first, is_new] = seen[space].try_emplace(member->name, member); is_new) {
      members.push_back(member);
    } else {
      report_duplicate(duplicate, *member, *first->second);
    }
  }
  return members;
}

Def* Collector::collect_leaf(const ast::Item& item, const Scope& scope, const Def& parent) {
  Def* def = nullptr;
  if (item.is<ast::Function>()) {
    def = collect_function(item, scope, parent);
  } else if (const auto* syntax = item.as<ast::Const>()) {
    auto& constant = make<ConstDef>(item, item.name, scope, parent);
    constant.value = syntax->value;
    constant.is_static = syntax->is_static;
    def = &constant;
  } else if (const auto* alias = item.as<ast::Alias>()) {
    const bool is_associated = parent.kind == DefKind::Trait || parent.kind == DefKind::Impl;
    if (is_associated && !alias->generics.params.empty()) {
      diagnostics_.error(codes::kRefused, item.name.span, "Poly has no generic associated types");
      return nullptr;
    }
    def = &make<AliasDef>(item, item.name, scope, parent);
  }
  if (def != nullptr) collect_blocks(item.span, {}, scope, *def);
  return def;
}

Def* Collector::collect_function(const ast::Item& item, const Scope& scope, const Def& parent) {
  const auto& syntax = *item.as<ast::Function>();
  if (syntax.is_poly && !check_variants(item)) return nullptr;
  const auto has = [&](std::string_view name) { return find_attribute(item.attributes, name) != nullptr; };
  auto& function = make<FnDef>(item, item.name, scope, parent);
  function.syntax = &syntax;
  function.has_self = syntax.has_self;
  function.is_const = syntax.is_const;
  function.is_unsafe = syntax.is_unsafe;
  function.is_intrinsic = function.is_library && has("intrinsic");
  function.must_use = has("must_use");
  if (!syntax.abi.empty() && has("track_caller")) {
    diagnostics_.error(codes::kMalformedAttribute, function.span, "an `extern` function can't be `#[track_caller]`");
  }
  for (const ast::Variant& variant : syntax.variants) function.variants.push_back(variant.name.text);
  for (const ast::Param& param : syntax.params) {
    check_attributes(param.attributes, kParameter, function.is_library, diagnostics_);
    const auto kind = std::ranges::find_if(param.attributes, gives_param_kind);
    if (kind != param.attributes.end() && !has("kernel")) {
      diagnostics_.error(codes::kMalformedAttribute, kind->span, "`#[{}]` belongs on a kernel's parameter", kind->text)
          .label(function.span, "this function has no `#[kernel]`");
    }
  }
  if (!is_member(function)) {
    if (has("kernel")) definitions_.kernels.push_back(&function);
    if (has("test") && !function.is_library) definitions_.tests.push_back({&function, has("should_panic")});
  }
  return &function;
}

bool Collector::check_variants(const ast::Item& item) {
  const auto& function = *item.as<ast::Function>();
  if (function.variants.empty()) {
    diagnostics_.error(codes::kVariantList, item.name.span, "`poly fn {}` needs at least one variant", item.name.text);
    return false;
  }
  if (function.variants.size() > kMaxVariants) {
    diagnostics_.error(codes::kVariantList, item.name.span, "`{}` has {} variants, past the limit of {} variants",
                       item.name.text, function.variants.size(), kMaxVariants);
    return false;
  }
  bool is_usable = true;
  std::unordered_set<std::string_view> seen;
  for (const ast::Variant& variant : function.variants) {
    if (!seen.insert(variant.name.text).second) {
      diagnostics_.error(codes::kVariantList, variant.name.span, "the variant `{}` is listed twice", variant.name.text);
      is_usable = false;
    } else if (variant.args.size() != function.variant_generics.size()) {
      diagnostics_
          .error(codes::kVariantArgCount, variant.span, "the variant `{}` gives {}, but `{}` has {}", variant.name.text,
                 counted(variant.args.size(), "argument"), item.name.text,
                 counted(function.variant_generics.size(), "variant generic"))
          .note("each variant gives one argument for each parameter in `poly<…>`");
    }
  }
  return is_usable;
}

void Collector::collect_blocks(Span extent, ItemList nested, const Scope& scope, const Def& owner) {
  for (std::uint32_t position = extent.begin + 1;;) {
    const auto next = std::ranges::lower_bound(blocks_, Span{extent.file, position, 0}, {}, &ast::Expr::span);
    if (next == blocks_.end() || (*next)->span.file != extent.file || (*next)->span.begin >= extent.end) return;
    const ast::Expr& block = **next;
    position = std::max(block.span.end, block.span.begin + 1);
    const auto holder =
        std::ranges::upper_bound(nested, block.span.begin, {}, [](const ast::Item* item) { return item->span.end; });
    if (holder != nested.end() && (*holder)->span.begin <= block.span.begin) continue;

    const auto& items = block.as<ast::Block>()->items;
    Scope& inner = definitions_.add_scope(&scope);
    definitions_.block_scopes[{owner.id, block.id}] = &inner;
    collect_items(items, {inner, owner});
    collect_blocks(block.span, items, inner, owner);
  }
}

void Collector::start(Def& def, const ast::Item& item, const Scope& scope) {
  def.item = &item;
  def.whole = item.span;
  def.scope = &scope;
  def.visible_in = visibility(item.visibility, scope);
  definitions_.items.push_back(&def);
  declare_generics(def, definitions_, types_, diagnostics_);
}

void Collector::define_error(Scope& scope, const ast::Name& name) {
  if (name.text.empty()) scope.is_incomplete = true;
  for (const Namespace space : kNamespaces) scope.items[space].try_emplace(name.text);
}

void Collector::define(Scope& scope, Namespace space, const Def& def) {
  if (def.name == "_") return;
  const auto [first, is_new] =
      scope.items[space].try_emplace(def.name, ScopeEntry{.def = &def, .visible_in = def.visible_in});
  if (is_new || first->second.is_error()) return;
  report_duplicate(codes::kDuplicateItem, def, *first->second.def);
  // A use may mean either, so neither can be held against it.
  first->second = {};
}

void Collector::report_duplicate(Code code, const Def& def, const Def& first) {
  diagnostics_.error(code, def.span, "the name `{}` is defined more than once", def.name)
      .caret("defined again here")
      .label(first.span, "first defined here");
}

const Scope* Collector::visibility(const ast::Visibility& written, const Scope& scope) {
  if (written.kind == ast::Visibility::Kind::Public) return nullptr;
  const ModuleDef* module = scope.module;
  for (const ast::PathSegment& segment : written.scope.segments) {
    const std::string& name = segment.name.text;
    if (name == "crate") {
      module = &scope.root_module();
    } else if (name == "super") {
      module = module->contents->parent_module();
    } else if (name != "self") {
      const ModuleDef* child = scope.module;
      while (child != nullptr && child->contents->parent_module() != module) child = child->contents->parent_module();
      module = child != nullptr && child->name == name ? child : nullptr;
    }
    if (module == nullptr) {
      diagnostics_.error(codes::kVisibilityNotAncestor, segment.name.span,
                         "visibility can be restricted only to a module that holds the item, and `{}` names none",
                         name);
      return nullptr;
    }
  }
  return module->contents;
}

}  // namespace polyc::declare
