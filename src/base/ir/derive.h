// For the passes that add statements to a body, or rebuild it.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "base/ir/ir.h"

namespace polyc::ir {

/// Why a statement or local was added beside one that lowering wrote.
enum class Addition : std::uint8_t { Instantiation = 1, TagCheck, Operand, Result, Guard, Field };

/// The origin of the `index`th addition of one kind to what has the origin `base`. Like all origins it is the same in
/// every variant, and a collision costs only speed.
inline Origin derive(Origin base, Addition addition, std::uint32_t index = 0) {
  constexpr std::uint32_t kOddMultiplier = 0x9E37'79B1;
  constexpr unsigned kAdditionBits = 3;
  return {base.node, base.part + (((index << kAdditionBits) | static_cast<std::uint32_t>(addition)) * kOddMultiplier)};
}

/// `stmt` with other operands and no arms.
inline Stmt head_of(const Stmt& stmt, std::vector<Expr> operands) {
  return {.kind = stmt.kind,
          .origin = stmt.origin,
          .span = stmt.span,
          .operands = std::move(operands),
          .label = stmt.label,
          .check = stmt.check,
          .is_inclusive = stmt.is_inclusive,
          .is_unrolled = stmt.is_unrolled,
          .is_rolled = stmt.is_rolled,
          .is_fallback = stmt.is_fallback};
}

inline Stmt assignment(Origin origin, Span span, Expr place, Expr value) {
  Stmt stmt = {.kind = StmtKind::Assign, .origin = origin, .span = span};
  stmt.operands.reserve(2);
  stmt.operands.push_back(std::move(place));
  stmt.operands.push_back(std::move(value));
  return stmt;
}

}  // namespace polyc::ir
