#include "middle/ranges/analysis.h"

#include <ranges>

#include "middle/ranges/walker.h"

namespace polyc::middle::ranges {

Findings analyse(const ir::Module& module, Types& types, Lengths lengths) {
  const ModuleSummary summary(module);
  SharedState shared = {.summary = summary, .types = types, .lengths = lengths};
  std::unordered_set<const ir::Function*>& open = shared.open;

  std::unordered_multiset<const ir::Function*> other_roots;
  for (const ir::Function* root : module.roots()) other_roots.insert(root);
  for (const ir::Kernel& kernel : module.kernels) {
    std::unordered_set<const ir::Function*> walked;
    for (const ir::Function* root : {kernel.function, kernel.key, kernel.twin ? kernel.twin->function : nullptr}) {
      if (root == nullptr) continue;
      other_roots.erase(other_roots.find(root));
      if (walked.insert(root).second) Walker(shared).walk_root(*root, &kernel);
    }
  }
  for (const ir::Kernel* kernel : module.kernels_and_twins()) {
    if (!kernel->interior) continue;
    other_roots.erase(kernel->interior->function);
    Walker(shared).walk_root(*kernel->interior->function, kernel);
  }
  open.insert(other_roots.begin(), other_roots.end());
  // Callers first, since a walk can open only what it calls.
  for (const auto& function : std::views::reverse(module.functions)) {
    if (open.contains(function.get())) Walker(shared).walk_root(*function, nullptr);
  }
  return std::move(shared.findings);
}

ir::Interior survey_edges(const ir::Module& module, Types& types, const ir::Kernel& kernel,
                          const ir::Function& function) {
  const ModuleSummary summary(module);
  SharedState shared = {.summary = summary, .types = types};
  return Walker(shared).survey_edges(function, kernel);
}

LoopConditions find_loop_conditions(const ModuleSummary& summary, Types& types, const ir::Function& function,
                                    const ir::Stmt& loop, std::span<const ir::Stmt* const> lead_in) {
  SharedState shared = {.summary = summary, .types = types};
  return Walker(shared).find_conditions(function, loop, lead_in);
}

}  // namespace polyc::middle::ranges
