// Owns the `Def`s and scopes of a program, with what this stage alone needs to know of each.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "base/model/defs.h"
#include "front/declare/items.h"
#include "front/declare/scope.h"
#include "front/syntax/items.h"

namespace polyc::declare {

struct DeclaredParam : ParamDef {
  const ast::GenericParam* syntax = nullptr;  ///< Null for `Self`, `impl Trait` and a tuple's elements.
  const ast::Type* impl_type = nullptr;
};

struct DeclaredCase : CaseDef {
  const ast::Fields* field_syntax = nullptr;
  const ast::Expr* discriminant = nullptr;
};

struct DeclaredImpl : ImplDef {
  /// The `#[for_each]` that repeats it, and the position in its lists.
  const ast::Attribute* for_each = nullptr;
  std::size_t position = 0;
  /// Set if its trait is named by a longer path, and so is in scope only inside the `impl`.
  Scope* own_scope = nullptr;
  /// If derived: the `Self` type, null for a tuple; and the trait's argument, null if that is `Self` too.
  const AdtDef* derived_for = nullptr;
  const AdtDef* derived_with = nullptr;
};

struct UnnamedConst : ConstDef {
  Type type = nullptr;
};

inline const DeclaredParam& declared(const ParamDef& def) { return static_cast<const DeclaredParam&>(def); }
inline const DeclaredCase& declared(const CaseDef& def) { return static_cast<const DeclaredCase&>(def); }
inline const DeclaredImpl& declared(const ImplDef& def) { return static_cast<const DeclaredImpl&>(def); }

/// Whether it stands directly in a trait or `impl`, whose generics it shares.
bool is_member(const Def& def);
/// `def` itself, or the item around a closure, an unnamed constant, a case or a parameter.
const Def& enclosing_item(const Def& def);
/// Null if the item can have none, or has no syntax.
const ast::Generics* generics_syntax(const Def& def);

template <typename T>
using ByName = std::unordered_map<std::string_view, std::vector<T>>;

struct Definitions {
  /// Makes a `Def` that inherits its scope and origin from `parent`.
  template <typename T>
  T& make(const ast::Name& name, const Def* parent) {
    auto owned = std::make_unique<T>();
    T& def = *owned;
    def.id = static_cast<std::uint32_t>(storage.size());
    def.name = name.text;
    def.span = name.span;
    def.parent = parent;
    if (parent != nullptr) {
      def.scope = parent->scope;
      def.is_library = parent->is_library;
    }
    storage.push_back(std::move(owned));
    return def;
  }

  /// Appends a parameter to the generics of `owner`.
  DeclaredParam& add_param(Def& owner, const ast::Name& name, Types& types);
  Scope& add_scope(const Scope* parent);

  std::vector<std::unique_ptr<Def>> storage;
  std::deque<Scope> scopes;
  std::deque<Import> imports;

  const ModuleDef* library = nullptr;
  std::vector<const Def*> items;
  std::map<std::pair<std::uint32_t, NodeId>, const Scope*> block_scopes;  ///< By the id of the item around it.
  std::unordered_map<const TraitDef*, std::vector<const ImplDef*>> impls;
  ByName<const Def*> inherent_members;
  ByName<const Def*> trait_members;
  std::unordered_set<std::string_view> broken_members;
  std::vector<const FnDef*> kernels;
  std::vector<TestDecl> tests;
};

/// The generics with which a member of `parent` starts.
Generics inherited_generics(const Def& parent);

}  // namespace polyc::declare
