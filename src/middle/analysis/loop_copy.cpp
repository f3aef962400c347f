#include "middle/analysis/loop_copy.h"

#include <cstdint>
#include <unordered_map>
#include <utility>

#include "base/ir/build.h"
#include "base/ir/queries.h"

namespace polyc::middle {

std::unordered_set<ir::LocalId> locals_only_in(const ir::Function& function, const ir::Stmt& loop,
                                               std::span<const ir::LocalUsage> usage) {
  std::unordered_map<ir::LocalId, std::uint32_t> mentions;
  const std::span whole(&loop, 1);
  ir::for_each_expr_in(whole, [&](const ir::Expr& expr) {
    if (expr.op == ir::Op::Local) ++mentions[expr.local_id()];
  });
  std::unordered_set<ir::LocalId> own;
  for (const auto& [id, count] : mentions) {
    if (!ir::is_parameter(function, id) && count == usage[id].reads + usage[id].writes) own.insert(id);
  }
  return own;
}

ir::Stmt copy_loop(ir::Function& function, const ir::Stmt& loop, const std::unordered_set<ir::LocalId>& own) {
  ir::Block copied = {loop};
  std::unordered_map<ir::LocalId, ir::LocalId> locals;
  ir::for_each_expr_in(copied, [&](ir::Expr& expr) {
    if (expr.op != ir::Op::Local || !own.contains(expr.local_id())) return;
    const auto [entry, is_new] = locals.try_emplace(expr.local_id());
    if (is_new) entry->second = ir::add_local(function, function.locals[expr.local_id()]);
    expr.set_local_id(entry->second);
  });
  std::unordered_map<ir::LabelId, ir::LabelId> labels;
  ir::for_each_stmt(copied, [&](ir::Stmt& stmt) {
    if (!ir::has_label(stmt)) return;
    if (!ir::is_jump(stmt)) labels[stmt.label] = ir::add_label(function, function.labels[stmt.label]);
    if (labels.contains(stmt.label)) stmt.label = labels[stmt.label];
  });
  return std::move(copied[0]);
}

}  // namespace polyc::middle
