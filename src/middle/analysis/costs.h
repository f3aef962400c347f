// A static estimate of what a GPU's warp spends on concrete or folded code, in instructions.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>

#include "base/ir/module.h"

namespace polyc::middle {

struct Cost {
  double alike = 0;  ///< If all its threads run one variant: the mean over the variants.
  double mixed = 0;  ///< If it holds every variant, and so runs each one's code in turn.
  double loads = 0;  ///< How many elements of slices one thread reads or writes.

  Cost& operator+=(const Cost& other);
};

/// Of the operation itself: without its operands, or its callee.
Cost operation_cost(const ir::Expr& expr);
/// What loading and storing a cell's own elements takes, as the instructions that could run meanwhile.
double memory_cost(const ir::Kernel& kernel);
/// As many as fill one vector with the largest element, so that a warp's accesses stay side by side. It is 1 where a
/// thread would gain nothing from neighbours.
std::uint32_t cells_in_vector(const ir::Kernel& kernel);
/// For people.
std::string cost_text(double cost);

/// Of a loop that counts to a constant, if nothing leaves it early.
std::optional<double> counted_rounds(const ir::Stmt& loop);
/// `amount` for each round of `stmt`, if that is a loop. It stays finite.
double in_all_rounds(double amount, const ir::Stmt& stmt);

/// Callees are included. It remembers their costs, so they must not change while it lasts.
class Costs {
 public:
  const Cost& of(const ir::Function& function);
  Cost of(const ir::Stmt& stmt);
  Cost of(std::span<const ir::Stmt> block);
  Cost of(const ir::Expr& expr);
  /// Takes `function` to cost nothing.
  void leave_out(const ir::Function& function) { functions_[&function] = {}; }

 private:
  Cost of_branch(const ir::Stmt& branch);

  std::unordered_map<const ir::Function*, Cost> functions_;
};

}  // namespace polyc::middle
