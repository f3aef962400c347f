#include "middle/cut/stretches.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/ir/build.h"
#include "middle/analysis/costs.h"

namespace polyc::middle::cut {

std::uint32_t rounds_in_stretch(const ir::Block& round, bool is_inner) {
  constexpr double kMostInnerCost = 96;
  constexpr double kMostOuterCost = 320;
  constexpr double kMostRounds = 16;
  const double fitting = (is_inner ? kMostInnerCost : kMostOuterCost) / (Costs().of(round).alike + 1);
  return std::bit_floor(static_cast<std::uint32_t>(std::clamp(fitting, 1.0, kMostRounds)));
}

ir::Stmt make_stretch(ir::Function& function, ir::Block round, ir::LabelId next_round, std::uint32_t rounds, Span span,
                      Types& types) {
  ir::Stmt stretch = {.kind = ir::StmtKind::Block, .span = span, .label = ir::add_label(function, {.name = "round"})};
  ir::for_each_stmt(round, [&](ir::Stmt& stmt) {
    if (!ir::has_label(stmt) || stmt.label != next_round) return;
    stmt.kind = rounds == 1 ? ir::StmtKind::Break : ir::StmtKind::Continue;
    stmt.label = stretch.label;
  });
  stretch.arms.push_back({.body = std::move(round)});
  if (rounds == 1) return stretch;

  const Type u32 = types.simple(TypeKind::U32);
  const ir::Expr counter = ir::local(u32, ir::add_local(function, {.name = "repeat", .type = u32}));
  stretch.kind = ir::StmtKind::For;
  stretch.operands = {counter, ir::constant(u32, 0), ir::constant(u32, rounds)};
  stretch.is_unrolled = true;
  return stretch;
}

}  // namespace polyc::middle::cut
