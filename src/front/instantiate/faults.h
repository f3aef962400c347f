// The faults of a running constant, in the words of a Rust panic.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "base/ir/ir.h"

namespace polyc::instantiate {

struct TypedBits {
  Type type = nullptr;
  std::uint64_t bits = 0;
};

/// The message, if `operands` fail the check.
std::optional<std::string> check_failure(ir::CheckKind check, std::span<const TypedBits> operands);
/// The message, if the operator `op` overflows on `operands`.
std::optional<std::string> overflow_failure(ir::Op op, std::span<const TypedBits> operands);

/// How a message shows the values that follow.
struct Style {
  bool is_debug = false;
  std::int64_t precision = -1;
};
std::string show(TypedBits value, Style style = {.is_debug = true});

}  // namespace polyc::instantiate
