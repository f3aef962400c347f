#pragma once

#include <cstdint>
#include <string>

#include "base/model/type.h"

namespace polyc::emit {

/// How much of its type the text of an expression must carry.
enum class TypeCarried : std::uint8_t {
  Exact,        ///< All of it: it picks an overload, or the type of an operation.
  Convertible,  ///< It is converted to its type, so `5` will do for a `usize`.
  Initializer,  ///< The same, and a braced list will do too.
};

/// A constant expression with exactly these bits. It starts with `-`, or else binds as tightly as a name.
std::string scalar_literal(std::uint64_t bits, Type type, TypeCarried carried);

}  // namespace polyc::emit
