#pragma once

#include <string>

#include "front/syntax/items.h"

namespace polyc::ast {

/// The tree as indented text, for people.
std::string dump(const Item& root);

}  // namespace polyc::ast
