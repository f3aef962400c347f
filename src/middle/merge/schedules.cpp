#include <memory>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "base/ir/build.h"
#include "base/ir/calls.h"
#include "middle/merge/payloads.h"
#include "middle/merge/scheduler.h"
#include "middle/merge/structure.h"
#include "middle/passes.h"

namespace polyc::middle {
namespace {

using ir::Function;
using ir::Stmt;
using ir::StmtKind;

void split_dispatches(Function& function) {
  ir::for_each_stmt(function.body, [](Stmt& stmt) {
    if (stmt.kind != StmtKind::Dispatch) return;
    stmt.kind = StmtKind::Switch;
    if (stmt.arms.empty() || !stmt.arms.back().values.empty()) stmt.arms.push_back(merge::unreachable_arm(stmt));
  });
}

/// Keeps what the roots reach, callees first.
void keep_reachable(ir::Module& module) {
  std::unordered_map<const Function*, std::unique_ptr<Function>> owners;
  for (std::unique_ptr<Function>& function : std::exchange(module.functions, {})) {
    const Function* address = function.get();
    owners[address] = std::move(function);
  }
  std::unordered_set<const Function*> visited;
  for (const Function* root : module.roots()) {
    for (const Function* function : ir::callees_first(*root, visited)) {
      module.functions.push_back(std::move(owners.at(function)));
    }
  }
}

}  // namespace

const Function* Scheduler::schedule(const Function& root) {
  for (const Function* function : ir::callees_first(root, visited_)) {
    const Function* scheduled = is_touched(*function) ? rewrite(*function) : function;
    // Instances that came out the same need no merging, and calls of them are equal as they stand.
    scheduled_[function] = bodies_ == Schedule::Merged ? *distinct_.insert(scheduled).first : scheduled;
  }
  return scheduled_.at(&root);
}

bool Scheduler::is_touched(const Function& function) const {
  bool touched = false;
  ir::for_each_stmt(function.body, [&](const Stmt& stmt) {
    const ir::Expr* call = merge::call_in(stmt);
    touched |= stmt.kind == StmtKind::Dispatch || (call != nullptr && scheduled_.at(call->function) != call->function);
  });
  return touched;
}

const Function* Scheduler::rewrite(const Function& original) {
  Function& function = *module_.functions.emplace_back(std::make_unique<Function>(original));
  ir::for_each_expr_in(function.body, [&](ir::Expr& expr) {
    if (expr.op == ir::Op::Call) expr.function = scheduled_.at(expr.function);
  });
  if (bodies_ == Schedule::Merged) {
    merger_.replace_dispatches(function);
  } else {
    merge::load_payloads_late(function, calls_);
    split_dispatches(function);
  }
  return &function;
}

void apply_schedules(ir::Module& module, Types& types) {
  Scheduler merged(Schedule::Merged, module, types);
  Scheduler split(Schedule::Split, module, types);
  const auto apply = [&](const Function*& root, Schedule bodies) {
    root = (bodies == Schedule::Merged ? merged : split).schedule(*root);
  };
  for (ir::Kernel* kernel : module.kernels_and_twins()) {
    apply(kernel->function, kernel->plan.bodies);
    // A kernel shares these with its twin, whatever their bodies.
    for (const Function** function : kernel->join_functions()) apply(*function, Schedule::Merged);
  }
  for (ir::Test& test : module.tests) apply(test.function, test.bodies);
  for (ir::Export& exported : module.exports) apply(exported.function, exported.bodies);
  keep_reachable(module);
}

}  // namespace polyc::middle
