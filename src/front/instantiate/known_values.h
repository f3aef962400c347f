#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/ir/ir.h"

namespace polyc::instantiate {

struct Context;

/// The values that a generic body plainly has, as its statements are visited once each, in order.
class KnownValues {
 public:
  using Bits = std::optional<std::uint64_t>;

  KnownValues(Context& context, const ir::Function& function);

  /// Of a scalar, or the tag of an enum.
  Bits of(const ir::Expr& expr);
  void assign(const ir::Expr& place, const ir::Expr& value);
  void forget(const ir::Expr& place);
  /// Control branches, joins, or may not come back.
  void end_straight_line();

  /// rustc follows one side of a branch to the function's end, where it forgets the variables, before it starts on the
  /// other. What is known from before such a point still rules code out, but is not held against the program.
  using Horizon = std::uint32_t;
  Horizon horizon() const { return horizon_; }
  void move_horizon_here() { horizon_ = ++clock_; }
  void restore_horizon(Horizon earlier) { horizon_ = earlier; }
  /// Whether all that is known of `expr` comes from this side of the horizon.
  bool is_evident(const ir::Expr& expr) const;

 private:
  /// For how long an assigned value is known.
  enum class Trust : std::uint8_t {
    Always,        ///< The local is assigned once.
    StraightLine,  ///< It is assigned again somewhere.
    IfAgreed,  ///< It is the result of `&&`, `||` or a pattern, which each path assigns. Rust has only branches there.
    Never,     ///< It is borrowed somewhere.
  };

  struct Local {
    Trust trust = Trust::Always;
    bool is_assigned = false;
    Bits bits;
    std::vector<Bits> parts;
    Horizon known_since = 0;
  };

  void scan(const ir::Function& function);
  /// Null if `place` is behind a reference, or in a constant.
  Local* holder_of(const ir::Expr& place);
  Bits part_of(const ir::Expr& whole, Bits index);
  Bits constant(const ir::Expr& item);
  Bits tag_of(Type type, std::uint64_t case_number) const;
  Bits operation(const ir::Expr& expr);

  Context& context_;
  std::vector<Local> locals_;
  std::vector<Local*> in_straight_line_;
  Horizon clock_ = 1;
  Horizon horizon_ = 1;
};

/// Whether what is known of its operands shows that `operation` leaves its integer type.
bool surely_overflows(const ir::Expr& operation, KnownValues::Bits left, KnownValues::Bits right);

}  // namespace polyc::instantiate
