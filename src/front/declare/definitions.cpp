#include "front/declare/definitions.h"

#include <variant>

namespace polyc::declare {

bool is_member(const Def& def) {
  const bool may_be = def.kind == DefKind::Fn || def.kind == DefKind::Const || def.kind == DefKind::Alias;
  return may_be && def.parent != nullptr && def.scope == def.parent->scope && !is_unnamed_const(def) &&
         (def.parent->kind == DefKind::Impl || def.parent->kind == DefKind::Trait);
}

const Def& enclosing_item(const Def& def) {
  const Def* item = &def;
  while (item->kind == DefKind::Closure || item->kind == DefKind::Case || item->kind == DefKind::Param ||
         is_unnamed_const(*item)) {
    item = item->parent;
  }
  return *item;
}

const ast::Generics* generics_syntax(const Def& def) {
  if (def.item == nullptr) return nullptr;
  return std::visit(
      [](const auto& form) -> const ast::Generics* {
        if constexpr (requires { form.generics; }) {
          return &form.generics;
        } else {
          return nullptr;
        }
      },
      def.item->form);
}

DeclaredParam& Definitions::add_param(Def& owner, const ast::Name& name, Types& types) {
  auto& param = make<DeclaredParam>(name, &owner);
  param.type = types.intern({.kind = TypeKind::Param, .number = owner.generics.params.size(), .def = &param});
  owner.generics.params.push_back(&param);
  owner.generics.identity.push_back(param.type);
  return param;
}

Scope& Definitions::add_scope(const Scope* parent) {
  Scope& scope = scopes.emplace_back();
  scope.parent = parent;
  if (parent != nullptr) scope.module = parent->module;
  return scope;
}

Generics inherited_generics(const Def& parent) {
  Generics generics = parent.generics;
  generics.parent_count = static_cast<std::uint32_t>(generics.params.size());
  return generics;
}

}  // namespace polyc::declare
