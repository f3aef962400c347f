#include "base/ir/calls.h"

#include <algorithm>
#include <cstddef>
#include <unordered_map>

#include "base/ir/build.h"

namespace polyc::ir {

std::vector<const Function*> callees_first(const Function& root, std::unordered_set<const Function*>& visited) {
  struct Step {
    const Function* function = nullptr;
    bool is_leaving = false;
  };
  std::vector<const Function*> order;
  std::vector<Step> steps = {{&root}};
  while (!steps.empty()) {
    const Step step = steps.back();
    steps.pop_back();
    if (step.is_leaving) {
      order.push_back(step.function);
    } else if (visited.insert(step.function).second) {
      steps.push_back({step.function, true});
      const auto first_callee = static_cast<std::ptrdiff_t>(steps.size());
      for_each_expr_in(step.function->body, [&](const Expr& expr) {
        if (expr.op == Op::Call) steps.push_back({expr.function});
      });
      std::reverse(steps.begin() + first_callee, steps.end());
    }
  }
  return order;
}

bool fits_inlined(const Function& root, std::size_t limit) {
  std::unordered_set<const Function*> visited;
  std::unordered_map<const Function*, std::size_t> sizes;
  for (const Function* function : callees_first(root, visited)) {
    std::size_t size = 0;
    for_each_expr_in(function->body,
                     [&](const Expr& expr) { size += expr.op == Op::Call ? 1 + sizes[expr.function] : 1; });
    if (size > limit) return false;
    sizes[function] = size;
  }
  return true;
}

}  // namespace polyc::ir
