#include "base/ir/calls.h"

#include <algorithm>
#include <cstddef>
#include <unordered_map>

#include "base/ir/build.h"

namespace polyc::ir {

bool is_only_for_cpu(const Function& function) {
  const Def* def = function.source.def;
  return def != nullptr && def->is_library && def->name == "run_on_cpu";
}

std::vector<const Function*> callees_first(const Function& root, std::unordered_set<const Function*>& visited,
                                           CodeFor device) {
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
      if (device == CodeFor::Gpu && is_only_for_cpu(*step.function)) continue;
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
  for (const Function* function : callees_first(root, visited, CodeFor::Gpu)) {
    if (is_only_for_cpu(*function)) continue;
    std::size_t size = 0;
    for_each_expr_in(function->body,
                     [&](const Expr& expr) { size += expr.op == Op::Call ? 1 + sizes[expr.function] : 1; });
    if (size > limit) return false;
    sizes[function] = size;
  }
  return true;
}

}  // namespace polyc::ir
