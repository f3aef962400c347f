#include <algorithm>
#include <cstddef>
#include <optional>
#include <ranges>
#include <string_view>
#include <utility>

#include "base/ir/build.h"
#include "base/ir/verify.h"
#include "middle/analysis/inliner.h"
#include "middle/passes.h"
#include "middle/simplify/passes.h"

namespace polyc::middle {
namespace {

/// Each step opens the way for the others, but little is left after a few rounds, and a bound keeps the time linear.
constexpr int kMaxRounds = 4;
/// A function with more statements than this won't fold to few enough to be inlined.
constexpr std::size_t kMaxCandidateStmts = 32;

bool may_be_inlined(const ir::Function& function) {
  std::size_t stmts = 0;
  ir::for_each_stmt(function.body, [&](const ir::Stmt&) { ++stmts; });
  return is_supplied(function) && stmts <= kMaxCandidateStmts;
}

/// As in `x.clamp(0.0, 1.0)`.
bool has_constant_bounds(const ir::Expr& call) {
  const auto is_constant = [](const ir::Expr& bound) { return bound.op == ir::Op::Constant && bound.type->is_float(); };
  return call.operands.size() > 1 && std::ranges::all_of(call.operands | std::views::drop(1), is_constant);
}

class Simplifier {
 public:
  explicit Simplifier(Types& types) : types_(types) {}

  /// Its callees have had their turn.
  void simplify(ir::Function& function) {
    function_ = &function;
    make_returns_explicit(function);
    verified("inline_calls", inline_calls(function, inline_bodies_));
    clean_up();
    if (verified("inline_calls", inline_calls(function, checking_bodies_, has_constant_bounds))) clean_up();
    std::optional<ir::Function> unfolded;
    if (may_be_inlined(function)) unfolded = function;
    fold();
    remove_unused_locals(function);
    if (!function.body.empty() && function.body.back().kind == ir::StmtKind::Return &&
        function.body.back().operands.empty()) {
      function.body.pop_back();
    }
    verified("simplify", true);

    if (!unfolded) return;
    remove_unused_locals(*unfolded);
    if (is_worth_inlining(function)) {
      inline_bodies_.emplace(&function, std::move(*unfolded));
    } else if (calls_.of(function).has(ir::Effect::Faults)) {
      checking_bodies_.emplace(&function, std::move(*unfolded));
    }
  }

 private:
  bool verified(std::string_view pass, bool changed) const {
    if (changed) ir::verify(*function_, ir::Form::Folded, pass);
    return changed;
  }

  /// While each call is still a statement of its own.
  void clean_up() {
    bool changed = true;
    for (int round = 0; changed && round < kMaxRounds; ++round) {
      changed = verified("tidy_branches", tidy_branches(*function_, types_));
      changed |= verified("forward_temporaries", forward_temporaries(*function_, calls_));
      changed |= verified("fold_floats", fold_floats(*function_));
      changed |= verified("decide_constants", decide_constants(*function_));
      changed |= verified("remove_dead_code", remove_dead_code(*function_, calls_));
    }
  }

  /// Folding comes before threading, so that `a && b` is made before its arms have turned into `return`s.
  void fold() {
    bool changed = true;
    for (int round = 0; changed && round < kMaxRounds; ++round) {
      changed = verified("fold_expressions", fold_expressions(*function_, calls_));
      changed |= verified("tidy_branches", tidy_branches(*function_, types_));
      if (round != 0 || !changed) changed |= verified("thread_jumps", thread_jumps(*function_));
      changed |= verified("remove_dead_code", remove_dead_code(*function_, calls_));
      changed |= verified("join_guards", join_guards(*function_));
    }
    if (changed) verified("tidy_branches", tidy_branches(*function_, types_));
  }

  Types& types_;
  ir::CallEffects calls_;
  InlineBodies inline_bodies_;
  InlineBodies checking_bodies_;  ///< Inlined only where constants may settle their checks.
  ir::Function* function_ = nullptr;
};

}  // namespace

void tidy_up(ir::Function& function, const ir::CallEffects& calls, Types& types) {
  tidy_branches(function, types);
  if (remove_dead_code(function, calls)) tidy_branches(function, types);
  remove_unused_locals(function);
}

void simplify(ir::Module& module, Types& types) {
  erase_unit_like_values(module, types);
  Simplifier simplifier(types);
  for (const auto& function : module.functions) simplifier.simplify(*function);
  remove_unused_items(module);
}

}  // namespace polyc::middle
