#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ir/ir.h"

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
  };

  void survey(const ir::Function& function);
  /// Null if `place` is behind a reference, or in a constant.
  Local* holder_of(const ir::Expr& place);
  Bits part_of(const ir::Expr& whole, Bits index);
  Bits constant(const ir::Expr& item);
  Bits tag_of(Type type, std::uint64_t case_number) const;
  Bits operation(const ir::Expr& expr);

  Context& context_;
  std::vector<Local> locals_;
  std::vector<Local*> in_straight_line_;
};

/// Whether what is known of its operands shows that `operation` leaves its integer type.
bool surely_overflows(const ir::Expr& operation, KnownValues::Bits left, KnownValues::Bits right);

}  // namespace polyc::instantiate
