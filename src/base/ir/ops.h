// What an expression does. `ops.def` lists the operations.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/ir/form.h"

namespace polyc::ir {

enum class Op : std::uint8_t {
#define POLYC_OP(name, ...) name,
#include "base/ir/ops.def"
};

enum class OpCategory : std::uint8_t {
  Place,  ///< One that is no part of another.
  Part,   ///< A place inside its first operand.
  Constant,
  Arithmetic,
  Bitwise,
  Shift,
  Comparison,
  Lazy,
  Value,  ///< Any other.
};

struct OpInfo {
  std::string_view name;
  OpCategory category = OpCategory::Value;
  std::optional<std::size_t> operand_count;  ///< None if it varies.
  Forms forms;
  std::string_view symbol;      ///< Of an operator.
  bool takes_place = false;     ///< Its first operand is a place that it doesn't copy.
  bool picks_elements = false;  ///< It is one or more elements of its first operand.
};

inline constexpr std::array kOps = {
#define POLYC_OP(op, kind, count, ...) \
  OpInfo{.name = #op, .category = OpCategory::kind, .operand_count = (count), __VA_ARGS__},
#include "base/ir/ops.def"
};

constexpr const OpInfo& info_of(Op op) { return kOps[static_cast<std::size_t>(op)]; }

constexpr bool is_part(Op op) { return info_of(op).category == OpCategory::Part; }
constexpr bool picks_elements(Op op) { return info_of(op).picks_elements; }
constexpr bool is_shift(Op op) { return info_of(op).category == OpCategory::Shift; }
constexpr bool is_comparison(Op op) { return info_of(op).category == OpCategory::Comparison; }
constexpr bool is_lazy(Op op) { return info_of(op).category == OpCategory::Lazy; }
constexpr bool is_operator(Op op) { return !info_of(op).symbol.empty(); }
constexpr bool is_binary(Op op) { return is_operator(op) && info_of(op).operand_count == 2U; }
/// In the wide sense, with the bitwise operators and the shifts.
constexpr bool is_arithmetic(Op op) { return is_operator(op) && !is_comparison(op) && !is_lazy(op); }
constexpr bool is_binary_arithmetic(Op op) { return is_binary(op) && is_arithmetic(op); }

}  // namespace polyc::ir
