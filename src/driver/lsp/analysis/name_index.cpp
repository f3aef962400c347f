#include "driver/lsp/analysis/name_index.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "driver/lsp/analysis/indexer.h"

namespace polyc::lsp {
namespace {

using Kind = Referent::Kind;

Symbol symbol_of(const Referent& referent) {
  const Def* def = referent.def;
  if (def == nullptr) return {};
  switch (referent.kind) {
    case Kind::Field: return def->as<CaseDef>()->fields[referent.index].span;
    case Kind::Variant: return def->as<FnDef>()->syntax->variants[referent.index].name.span;
    case Kind::VariantGeneric: return def->as<FnDef>()->syntax->variant_generics[referent.index].name.span;
    default: return def->parent == nullptr ? Span{def->span.file} : def->span;
  }
}

}  // namespace

std::span<const Occurrence> NameIndex::at(FileId file, std::uint32_t offset) const {
  const auto end = std::ranges::upper_bound(occurrences, Span{file, offset, ~std::uint32_t{0}}, {}, &Occurrence::span);
  if (end == occurrences.begin() || !touches(std::prev(end)->span, file, offset)) return {};
  return {std::ranges::lower_bound(occurrences, std::prev(end)->span, {}, &Occurrence::span), end};
}

std::set<Symbol> NameIndex::family(Symbol symbol) const {
  std::set<Symbol> found{symbol};
  for (std::vector<Symbol> open{symbol}; !open.empty();) {
    const Symbol next = open.back();
    open.pop_back();
    for (auto tie = ties.lower_bound({next, {}}); tie != ties.end() && tie->first == next; ++tie) {
      if (found.insert(tie->second).second) open.push_back(tie->second);
    }
  }
  return found;
}

NameIndex index_names(Analysis& analysis, std::optional<FileId> library_file) {
  analysis.check();
  if (library_file) analysis.check_around({*library_file, 0, ~std::uint32_t{0}});
  return Indexer(analysis, library_file).run();
}

NameIndex Indexer::run() && {
  for (const Def* def : analysis_.items().defs()) {
    if (def->item != nullptr && covers(def->item->span)) add_declarations(*def);
  }
  // By position, since finding the type of `Self` may add to the list.
  for (std::size_t i = 0, count = analysis_.survey().uses.size(); i < count; ++i) {
    auto [name, referent] = analysis_.survey().uses[i];
    if (!covers(name.span)) continue;
    if (referent.def != nullptr && referent.def->kind == DefKind::Impl) {
      const Type self = analysis_.items().type_of(*referent.def);
      if (self->is(TypeKind::Adt)) referent.def = self->def;
    }
    add(name, referent);
  }
  add_bodies();
  finish();
  return std::move(index_);
}

bool Indexer::covers(Span span) const {
  return library_file_ ? span.file == *library_file_ : !analysis_.sources().file(span.file).is_library;
}

Occurrence& Indexer::add(const ast::Name& name, const Referent& referent) {
  // The tree also has names that the source only implies.
  if (name.text.empty() || name_at(analysis_.sources(), name.span) != name.text) return discarded_ = {};
  const Symbol symbol = symbol_of(referent);
  return index_.occurrences.emplace_back(Occurrence{name.span, symbol, referent, symbol == name.span});
}

void Indexer::tie(Symbol first, Symbol second) { index_.ties.insert({{first, second}, {second, first}}); }

void Indexer::tie_variant(const FnDef& function, std::string_view name, Symbol other) {
  if (const auto variant = function.find_variant(name)) tie(symbol_of({Kind::Variant, &function, *variant}), other);
}

void Indexer::add_declarations(const Def& def) {
  if (def.kind != DefKind::Impl) add({def.name, def.span}, {.def = &def});
  for (const ParamDef* param : std::span(def.generics.params).subspan(def.generics.parent_count)) {
    if (!param->is_impl_trait) add({param->name, param->span}, {.def = param});
  }
  if (const auto* function = def.as<FnDef>(); function != nullptr && function->syntax != nullptr) {
    add_function(*function);
  }
  if (const auto* adt = def.as<AdtDef>()) add_adt(*adt);
  if (const auto* impl = def.as<ImplDef>(); impl != nullptr && impl->trait != nullptr) add_trait_impl(*impl);
}

void Indexer::add_trait_impl(const ImplDef& impl) {
  for (const Def* member : impl.members) {
    const Def* declared = impl.trait->find_member(member->name);
    if (declared == nullptr || member->item == nullptr) continue;
    tie(member->span, declared->span);
    const auto* function = member->as<FnDef>();
    if (function == nullptr || declared->kind != DefKind::Fn) continue;
    for (const ast::Variant& variant : function->syntax->variants) {
      tie_variant(*declared->as<FnDef>(), variant.name.text, variant.name.span);
    }
  }
}

void Indexer::add_function(const FnDef& function) {
  const ast::Function& syntax = *function.syntax;
  for (std::uint32_t i = 0; i < syntax.variants.size(); ++i) {
    add(syntax.variants[i].name, {Kind::Variant, &function, i});
  }
  for (std::uint32_t i = 0; i < syntax.variant_generics.size(); ++i) {
    add(syntax.variant_generics[i].name, {Kind::VariantGeneric, &function, i});
  }
  for (std::size_t i = 0; syntax.body == nullptr && i < syntax.params.size(); ++i) {
    const auto* binding = syntax.params[i].pattern->as<ast::NamePattern>();
    if (binding == nullptr) continue;
    Occurrence& param =
        add(binding->name, {.kind = Kind::Variable, .type = analysis_.items().signature(function).params[i]});
    param.symbol = param.span;
    param.is_declaration = true;
  }
  // `#[kernel(T = […])]`
  for (const ast::Attribute& attribute : function.item->attributes) {
    for (const ast::Attribute& option : attribute.args) {
      const auto param = std::ranges::find(function.generics.params, option.text, &Def::name);
      if (attribute.text != "kernel" || param == function.generics.params.end()) continue;
      const Span key{option.span.file, option.span.begin,
                     option.span.begin + static_cast<std::uint32_t>(option.text.size())};
      add({option.text, key}, {.def = *param});
    }
  }
}

void Indexer::add_adt(const AdtDef& adt) {
  for (const CaseDef* each : adt.cases) {
    if (adt.is_enum) add({each->name, each->span}, {.def = each});
    for (std::uint32_t i = 0; i < each->fields.size(); ++i) {
      add({each->fields[i].name, each->fields[i].span}, {Kind::Field, each, i});
    }
  }
  if (adt.set != &adt) return;
  for (const ast::Case& written : adt.item->as<ast::Enumset>()->cases) {
    for (const ast::Name& name : written.members) {
      const auto member = std::ranges::find(adt.members, name.text, &Def::name);
      if (member != adt.members.end()) add(name, {.def = *member});
    }
  }
}

void Indexer::finish() {
  std::vector<Occurrence>& list = index_.occurrences;
  // Of two that say the same, the one from a body knows more.
  const auto key = [](const Occurrence& each) {
    return std::tuple(each.span, each.referent.kind != Kind::Field, each.symbol);
  };
  std::ranges::sort(list, {}, [&](const Occurrence& each) { return std::pair(key(each), ~each.node); });
  list.erase(std::ranges::unique(list, {}, key).begin(), list.end());

  for (std::size_t i = 0; i < list.size(); ++i) {
    if (i == 0 || list[i].span != list[i - 1].span) continue;
    const bool is_shorthand = list[i - 1].referent.kind == Kind::Field && list[i].referent.kind != Kind::Field;
    list[i].shorthand_at = list[i - 1].shorthand_at;
    // One name can't follow only one of its meanings.
    if (!is_shorthand) tie(list[i - 1].symbol, list[i].symbol);
  }
}

}  // namespace polyc::lsp
