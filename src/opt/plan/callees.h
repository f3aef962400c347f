// What a key needs to know of the functions that a kernel reaches.
#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>

#include "ir/ir.h"
#include "opt/plan/costs.h"
#include "opt/plan/key.h"

namespace polyc::opt::plan {

class Callees {
 public:
  struct Summary {
    std::uint64_t size = 0;  ///< In statements, with its callees'.
    /// It computes a value from values, briefly, and is defined for all of them. So a key may call it.
    bool is_plain = true;
    double costliest_choice = 0;   ///< Zero if it reaches no `poly fn`.
    double costliest_variant = 0;  ///< Of the calls of one variant that it reaches, through a selector or not.
  };

  Callees(const ir::Function& kernel, Costs& costs);

  const Summary& of(const ir::Function& function) const { return summaries_.at(&function); }
  /// Whether `stmt` is a call of a `poly fn` that is worth sorting cells for. A slight one may precede the real work.
  bool is_choice(const ir::Stmt& stmt) const { return is_worthwhile(cost_as_choice(stmt)); }
  /// Whether it is one, or has one inside it or in a callee.
  bool leads_to_choice(const ir::Stmt& stmt) const { return is_worthwhile(costliest_choice(stmt)); }
  bool leads_to_choice(const ir::Block& block) const;
  /// Whether `stmt` calls one variant, which is too costly to share a warp with cells that do nothing.
  bool is_costly_variant(const ir::Stmt& stmt) const { return is_costly(cost_as_variant(stmt)); }
  bool leads_to_costly_variant(const ir::Stmt& stmt) const { return is_costly(costliest_variant(stmt)); }

 private:
  Summary summarise(const ir::Function& function) const;
  double cost_as_choice(const ir::Stmt& stmt) const;
  double costliest_choice(const ir::Stmt& stmt) const;
  double cost_as_variant(const ir::Stmt& stmt) const;
  double costliest_variant(const ir::Stmt& stmt) const;
  bool is_worthwhile(double cost) const { return cost != 0 && cost >= least_cost_; }
  bool is_costly(double cost) const { return cost != 0 && cost >= least_cost_of_variant_; }

  Costs& costs_;
  std::unordered_map<const ir::Function*, Summary> summaries_;
  bool has_dispatch_ = false;
  double least_cost_ = 0;
  double least_cost_of_variant_ = 0;
};

/// The call that is all of the value of `stmt`, or null.
const ir::Expr* whole_call(const ir::Stmt& stmt);

/// Why a key can't evaluate the operation `expr` itself, whatever its operands are.
std::optional<Obstacle::Kind> obstacle_in(const ir::Expr& expr);

}  // namespace polyc::opt::plan
