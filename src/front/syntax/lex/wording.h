// What an item says, apart from how it is laid out.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "base/support/source.h"
#include "front/syntax/items.h"

namespace polyc::syntax {

struct Wording {
  /// Its tokens from its name on, with no comments, spaces or trailing commas, and with numbers for its variables.
  std::string text;
  /// The words in it that may name another item.
  std::set<std::string_view> names;
};

/// `item` has a name, and no errors.
Wording wording_of(const ast::Item& item, const Sources& sources);

}  // namespace polyc::syntax
