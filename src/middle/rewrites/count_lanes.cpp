#include <algorithm>
#include <cstdint>
#include <unordered_set>
#include <utility>

#include "base/ir/build.h"
#include "base/model/foreign.h"
#include "middle/analysis/costs.h"
#include "middle/passes.h"

namespace polyc::middle {
namespace {

/// Without its arms and its callees, which count for themselves.
double own_instructions(const ir::Stmt& stmt) {
  double instructions = stmt.kind == ir::StmtKind::Check || stmt.arms.size() > 1 ? 1 : 0;
  for (const ir::Expr& operand : stmt.operands) {
    ir::for_each_expr(operand, [&](const ir::Expr& expr) { instructions += operation_cost(expr).alike; });
  }
  return instructions;
}

/// A stretch ends with the first statement that has arms, since only there can lanes part.
void count_stretches(ir::Block& block, Type u32, Type unit) {
  ir::Block counted;
  for (auto start = block.begin(); start != block.end();) {
    auto end = std::find_if(start, block.end(), [](const ir::Stmt& stmt) { return !stmt.arms.empty(); });
    if (end != block.end()) ++end;
    double instructions = 0;
    for (auto stmt = start; stmt != end; ++stmt) instructions += own_instructions(*stmt);
    if (instructions != 0) {
      const ir::Expr weight = ir::constant(u32, static_cast<std::uint64_t>(instructions));
      counted.push_back({.kind = ir::StmtKind::Evaluate,
                         .span = start->span,
                         .operands = {ir::intrinsic(ir::Intrinsic::count_lanes, unit, {weight})}});
    }
    for (; start != end; ++start) counted.push_back(std::move(*start));
    if (ir::info_of(counted.back().kind).reports) continue;
    for (ir::Arm& arm : counted.back().arms) count_stretches(arm.body, u32, unit);
  }
  block = std::move(counted);
}

}  // namespace

void count_lanes(ir::Module& module, Types& types) {
  if (module.kernels.empty()) return;
  // A step only picks phases, which is none of the cells' work.
  std::unordered_set<const ir::Function*> steps;
  for (const ir::Kernel& kernel : module.kernels) {
    if (kernel.cut) steps.insert(kernel.cut->step);
  }
  for (const auto& function : module.functions) {
    if (steps.contains(function.get()) || as_foreign(function->source.def) != nullptr) continue;
    count_stretches(function->body, types.simple(TypeKind::U32), module.kernels.front().function->result_type());
  }
}

}  // namespace polyc::middle
