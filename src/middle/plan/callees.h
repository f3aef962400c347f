// What a key needs to know of the functions that a kernel reaches.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/ir/module.h"
#include "middle/analysis/costs.h"
#include "middle/plan/call_site.h"
#include "middle/plan/key.h"

namespace polyc::middle::plan {

/// Such code may read its thread's index, wait at a barrier, or need the shared memory.
bool calls_cuda(const ir::Kernel& kernel);

class Callees {
 public:
  /// Among the calls of a `poly fn` that some code reaches, over all the rounds of its loops. Zero where there is none.
  struct Costliest {
    double selector = 0;  ///< With all its variants.
    double variant = 0;   ///< One, whether it is fixed or a selector leads to it.

    void add(const Costliest& other);
  };

  struct Summary {
    std::uint64_t size = 0;  ///< In statements, with its callees'.
    /// It computes a value from values, briefly, and is defined for all of them. So a key may call it.
    bool is_plain = true;
    Costliest costliest;
  };

  Callees(const ir::Function& kernel, Costs& costs);

  const Summary& of(const ir::Function& function) const { return summaries_.at(&function); }
  CallContext in_kernel() { return {&launch_}; }

  double costliest_variant() const { return of_kernel_.variant; }

  /// From now on, `calls` count as calls of plain functions.
  void pass_over(const std::vector<CallSite*>& calls);

  /// Whether `stmt` is a call of a `poly fn` that is worth sorting cells for. A slight one may precede the real work.
  bool is_choice(const ir::Stmt& stmt, const CallContext& at) const { return has_choice(own_cost(stmt, at), at); }
  /// Whether it is one, or has one inside it or in a callee.
  bool leads_to_choice(const ir::Stmt& stmt, const CallContext& at) { return has_choice(costliest_in(stmt, at), at); }
  bool leads_to_choice(const ir::Block& block, const CallContext& at) {
    return has_choice(costliest_in(block, at), at);
  }
  /// Whether `stmt` calls one variant, which is too costly to share a warp with cells that do nothing. The calls
  /// inside such a variant don't count.
  bool is_costly_variant(const ir::Stmt& stmt, const CallContext& at) const {
    return !at.is_in_costly_variant && has_costly_variant(own_cost(stmt, at), at);
  }
  bool leads_to_costly_variant(const ir::Stmt& stmt, const CallContext& at) {
    return !at.is_in_costly_variant && has_costly_variant(costliest_in(stmt, at), at);
  }

 private:
  Summary summarise(const ir::Function& function);
  Costliest own_cost(const ir::Stmt& stmt, const CallContext& at) const;
  Costliest costliest_in(const ir::Stmt& stmt, const CallContext& at);
  Costliest costliest_in(const ir::Block& block, const CallContext& at);
  Costliest costliest_in(const ir::Function& callee, const CallContext& at);
  bool has_choice(const Costliest& calls, const CallContext& at) const;
  bool has_costly_variant(const Costliest& calls, const CallContext& at) const;

  const ir::Function& kernel_;
  Costs& costs_;
  CallSite launch_;
  std::unordered_map<const ir::Function*, Summary> summaries_;
  /// For the callers under which a call is passed over, so that the summary doesn't hold.
  std::map<std::pair<const CallSite*, const ir::Function*>, Costliest> by_caller_;
  Costliest of_kernel_;
};

/// Why a key can't evaluate the operation `expr` itself, whatever its operands are.
std::optional<Obstacle::Kind> obstacle_in(const ir::Expr& expr);

}  // namespace polyc::middle::plan
