// `type_kinds.def` lists the kinds of type.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace polyc {

enum class TypeKind : std::uint8_t {
#define POLYC_TYPE_KIND(name, ...) name,
#include "base/model/type_kinds.def"
};

enum class TypeCategory : std::uint8_t {
  Signed,
  Unsigned,
  Float,
  Plain,     ///< Any other kind that has only one type.
  Compound,  ///< The kind alone doesn't say which type it is.
};

struct TypeKindInfo {
  TypeKind kind = TypeKind::Error;
  TypeCategory category = TypeCategory::Compound;
  std::string_view name;  ///< Of a scalar.
  unsigned bits = 0;      ///< Zero unless it is a scalar.

  constexpr bool is_scalar() const { return bits != 0; }
  constexpr bool is_simple() const { return category != TypeCategory::Compound; }
};

inline constexpr std::array kTypeKinds = {
#define POLYC_TYPE_KIND(name, category, ...) TypeKindInfo{TypeKind::name, TypeCategory::category, __VA_ARGS__},
#include "base/model/type_kinds.def"
};

constexpr const TypeKindInfo& info_of(TypeKind kind) { return kTypeKinds[static_cast<std::size_t>(kind)]; }

}  // namespace polyc
