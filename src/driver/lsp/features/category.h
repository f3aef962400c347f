// The kinds of thing that an editor tells apart, by colour or by icon.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "front/declare/survey.h"

namespace polyc::lsp {

enum class Category : std::uint8_t {
#define POLYC_CATEGORY(name, ...) name,
#include "driver/lsp/features/categories.def"
};

struct CategoryCodes {
  std::string_view token_type;
  int symbol_kind = 0;
  int completion_kind = 0;
};

inline constexpr std::array kCategoryCodes = {
#define POLYC_CATEGORY(name, ...) CategoryCodes{__VA_ARGS__},
#include "driver/lsp/features/categories.def"
};

inline const CategoryCodes& codes_of(Category category) {
  return kCategoryCodes.at(static_cast<std::size_t>(category));
}

Category category_of(const Referent& referent);

}  // namespace polyc::lsp
