// The kinds of thing that an editor tells apart, by colour or by icon.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "front/declare/survey.h"

namespace polyc::lsp {

enum class Category : std::uint8_t {
  Module,
  Type,
  Struct,
  Enum,
  Trait,
  Impl,
  TypeParameter,
  Parameter,
  Variable,
  Constant,
  Field,
  Case,
  Variant,
  Function,
  Method,
  Macro,
  Keyword,
  Comment,
  String,
  Number,
};

struct CategoryCodes {
  std::string_view token_type;
  int symbol_kind = 0;
  int completion_kind = 0;
};

/// The protocol's names and numbers, in the order of `Category`.
inline constexpr auto kCategoryCodes = std::to_array<CategoryCodes>({
    {"namespace", 2, 9}, {"type", 26, 22},          {"struct", 23, 22},     {"enum", 10, 13},    {"interface", 11, 8},
    {"type", 19, 22},    {"typeParameter", 26, 25}, {"parameter", 13, 6},   {"variable", 13, 6}, {"variable", 14, 21},
    {"property", 8, 5},  {"enumMember", 22, 20},    {"enumMember", 22, 20}, {"function", 12, 3}, {"method", 6, 2},
    {"macro", 12, 3},    {"keyword", 20, 14},       {"comment", 15, 1},     {"string", 15, 1},   {"number", 16, 12},
});

inline const CategoryCodes& codes_of(Category category) {
  return kCategoryCodes.at(static_cast<std::size_t>(category));
}

Category category_of(const Referent& referent);

}  // namespace polyc::lsp
