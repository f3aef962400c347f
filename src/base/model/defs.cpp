#include "base/model/defs.h"

#include <algorithm>

#include "base/support/internal_error.h"

namespace polyc {
namespace {

template <typename Member>
const Member* find_named(const std::vector<const Member*>& members, std::string_view name) {
  const auto found = std::ranges::find_if(members, [&](const Member* member) { return member->name == name; });
  return found == members.end() ? nullptr : *found;
}

bool is_root(const Def& def) { return def.kind == DefKind::Module && def.parent == nullptr; }

bool is_associated(const Def& def) {
  return def.parent != nullptr && (def.parent->kind == DefKind::Impl || def.parent->kind == DefKind::Trait);
}

bool is_struct_body(const Def& def) { return def.kind == DefKind::Case && !def.as<CaseDef>()->adt->is_enum; }

}  // namespace

const CaseDef* AdtDef::find_case(std::string_view case_name) const { return find_named(cases, case_name); }

const CaseDef* AdtDef::case_numbered(std::uint32_t number) const {
  if (number < cases.size() && cases[number]->number == number) return cases[number];
  const auto found = std::ranges::find(cases, number, &CaseDef::number);
  return found == cases.end() ? nullptr : *found;
}

const Def* TraitDef::find_member(std::string_view member_name) const { return find_named(members, member_name); }

const Def* ImplDef::find_member(std::string_view member_name) const { return find_named(members, member_name); }

std::optional<VariantIndex> FnDef::find_variant(std::string_view variant_name) const {
  const auto found = std::ranges::find(variants, variant_name);
  if (found == variants.end()) return std::nullopt;
  return static_cast<VariantIndex>(found - variants.begin());
}

std::string qualified_name(const Def& def) {
  if (is_struct_body(def)) return qualified_name(*def.as<CaseDef>()->adt);
  if (def.parent == nullptr || is_root(*def.parent)) return def.name;
  const std::string outer = qualified_name(*def.parent);
  return outer.empty() || def.name.empty() ? outer + def.name : outer + "::" + def.name;
}

std::string_view describe(const Def& def) {
  switch (def.kind) {
    case DefKind::Module: return "module";
    case DefKind::Adt:
      if (def.as<AdtDef>()->set == &def) return "enumset";
      return def.as<AdtDef>()->is_enum ? "enum" : "struct";
    case DefKind::Case: return is_struct_body(def) ? "struct" : "case";
    case DefKind::Alias: return is_associated(def) ? "associated type" : "type alias";
    case DefKind::Trait: return "trait";
    case DefKind::Impl: return "implementation";
    case DefKind::Fn:
      if (def.as<FnDef>()->has_self) return "method";
      return is_associated(def) ? "associated function" : "function";
    case DefKind::Const:
      if (def.as<ConstDef>()->is_static) return "static";
      return is_associated(def) ? "associated constant" : "constant";
    case DefKind::Param: return def.as<ParamDef>()->is_const ? "const parameter" : "type parameter";
    case DefKind::Closure: return "closure";
  }
  internal_error("unknown kind of declaration");
}

}  // namespace polyc
