#include "middle/merge/payloads.h"

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

#include "base/ir/build.h"
#include "base/ir/queries.h"

namespace polyc::middle::merge {
namespace {

using ir::Expr;
using ir::Op;
using ir::Stmt;
using ir::StmtKind;

/// The variant that `arm` ends by putting in `chosen`, or null.
const Expr* variant_chosen_in(const ir::Arm& arm, const Expr& chosen) {
  if (arm.body.empty()) return nullptr;
  const Stmt& last = arm.body.back();
  const bool chooses = last.kind == StmtKind::Assign && ir::are_alike(last.target(), chosen);
  return chooses && last.value().op == Op::Constant ? &last.value() : nullptr;
}

class PayloadMover {
 public:
  PayloadMover(ir::Function& function, const ir::CallEffects& calls) : function_(function), effects_(function, calls) {}

  void run() {
    find_moves(function_.body);
    for (const auto& [arm, load] : moves_) {
      const ir::LocalId early = load.target().local_id();
      const Expr late = ir::local(function_, ir::add_local(function_, function_.locals[early]));
      ir::for_each_expr_in(arm->body, [&](Expr& expr) {
        if (ir::is_local(expr, early)) expr = late;
      });
      arm->body.insert(arm->body.begin(), load)->target() = late;
    }
  }

 private:
  struct Move {
    ir::Arm* arm = nullptr;
    Stmt load;
  };

  void find_moves(ir::Block& block) {
    for (std::size_t at = 0; at < block.size(); ++at) {
      for (ir::Arm& arm : block[at].arms) find_moves(arm.body);
      if (block[at].kind != StmtKind::Dispatch || block[at].selector().op != Op::Local) continue;
      for (std::size_t from = at; from-- > 0;) {
        if (!is_selector_of(block[from], block[at].selector())) continue;
        find_moves(std::span(block).subspan(from, at - from), block[at]);
        break;
      }
    }
  }

  /// Whether `stmt` is a switch that alone sets `chosen`, to another variant in each arm.
  bool is_selector_of(const Stmt& stmt, const Expr& chosen) {
    if (stmt.kind != StmtKind::Switch) return false;
    std::unordered_set<std::string> variants;
    for (const ir::Arm& arm : stmt.arms) {
      if (const Expr* variant = variant_chosen_in(arm, chosen)) variants.insert(variant->text);
    }
    return !variants.empty() && variants.size() == effects_.usage(chosen.local_id()).writes;
  }

  /// `way` is the selector's switch, and all from there to `dispatch`.
  void find_moves(std::span<const Stmt> way, Stmt& dispatch) {
    ir::Effects passed;
    std::vector<ir::LocalId> written;
    ir::for_each_stmt(way, [&](const Stmt& stmt) {
      passed |= effects_.of_stmt(stmt);
      if (const auto owner = ir::stores(stmt) ? ir::owner_of(stmt.target()) : std::nullopt) written.push_back(*owner);
    });
    for (const ir::Arm& choice : way[0].arms) {
      const Expr* variant = variant_chosen_in(choice, dispatch.selector());
      if (variant == nullptr || choice.body.size() != 2 || !is_load(choice.body[0])) continue;
      ir::EffectAnalysis::Inputs inputs;
      if (!effects_.of_value(choice.body[0].value(), &inputs).may_follow(passed) ||
          std::ranges::find_first_of(inputs, written) != inputs.end()) {
        continue;
      }
      for (ir::Arm& arm : dispatch.arms) {
        if (arm.values.size() == 1 && arm.values[0].text == variant->text) moves_.push_back({&arm, choice.body[0]});
      }
    }
  }

  /// Whether `stmt` gives a temporary, which only the call can name, a place's value or address.
  bool is_load(const Stmt& stmt) const {
    return stmt.kind == StmtKind::Assign && stmt.target().op == Op::Local &&
           stmt.target().local_id() > function_.param_count &&
           function_.locals[stmt.target().local_id()].name.empty() &&
           (stmt.value().is_place() || stmt.value().op == Op::Ref);
  }

  ir::Function& function_;
  ir::EffectAnalysis effects_;
  std::vector<Move> moves_;
};

}  // namespace

void load_payloads_late(ir::Function& function, const ir::CallEffects& calls) { PayloadMover(function, calls).run(); }

}  // namespace polyc::middle::merge
