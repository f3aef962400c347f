#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/model/defs.h"
#include "front/syntax/items.h"

namespace polyc {
namespace declare {

enum class Namespace : std::uint8_t { Types, Values };
inline constexpr std::array kNamespaces{Namespace::Types, Namespace::Values};

template <typename T>
struct PerNamespace {
  std::array<T, 2> parts;

  T& operator[](Namespace space) { return parts[static_cast<std::size_t>(space)]; }
  const T& operator[](Namespace space) const { return parts[static_cast<std::size_t>(space)]; }
};

/// What a name stands for in a scope: an item, a primitive type, or a mistake that has been reported.
struct ScopeEntry {
  const Def* def = nullptr;
  Type primitive = nullptr;
  const Scope* visible_in = nullptr;  ///< Null if public.
  const Def* rival = nullptr;         ///< Another item that a glob brings in under the same name.

  bool is_error() const { return def == nullptr && primitive == nullptr; }
};

/// One leaf of a `use`, and how far its resolution has come.
struct Import {
  struct Target {
    std::optional<ScopeEntry> entry;  ///< With the visibility that it has where it comes from.
    bool is_resolving = false;
    std::uint32_t failed_in_attempt = 0;
  };

  const ast::Import* syntax = nullptr;
  const Scope* scope = nullptr;
  const Scope* visible_in = nullptr;
  mutable PerNamespace<Target> targets = {};
  mutable bool is_broken = false;
};

}  // namespace declare

struct Scope {
  const Scope* parent = nullptr;      ///< The scope around it in the source; null for a root.
  const ModuleDef* module = nullptr;  ///< The nearest.
  bool is_incomplete = false;         ///< A syntax error may have hidden some of its items.
  declare::PerNamespace<std::unordered_map<std::string_view, declare::ScopeEntry>> items;
  std::unordered_map<std::string_view, std::vector<const declare::Import*>> imports;
  std::vector<const declare::Import*> globs;
  /// Set on the scope of a trait's `impl`, whose methods can be called there without an import.
  const TraitDef* implemented_trait = nullptr;

  bool is_module() const { return module->contents == this; }
  /// The next scope in which a bare name is looked for.
  const Scope* outer() const { return is_module() ? nullptr : parent; }
  const ModuleDef* parent_module() const {
    const Scope* around = module->contents->parent;
    return around != nullptr ? around->module : nullptr;
  }
  const ModuleDef& root_module() const {
    const Scope* scope = this;
    while (scope->parent != nullptr) scope = scope->parent;
    return *scope->module;
  }
};

namespace declare {

inline bool is_visible(const Scope* visible_in, const Scope& from) {
  const Scope* scope = &from;
  while (scope != nullptr && scope != visible_in) scope = scope->parent;
  return scope == visible_in;
}

/// Whether `visible_in` reaches every place that `other` does.
inline bool is_at_least(const Scope* visible_in, const Scope* other) {
  return other != nullptr ? is_visible(visible_in, *other) : visible_in == nullptr;
}

inline const Scope* narrower(const Scope* first, const Scope* second) {
  return is_at_least(first, second) ? second : first;
}

}  // namespace declare
}  // namespace polyc
