#include "middle/ranges/analysis.h"

#include <ranges>

#include "middle/ranges/walker.h"

namespace polyc::middle::ranges {

Findings analyse(const ir::Module& module, Types& types, Lengths lengths) {
  const Survey survey(module);
  Campaign campaign = {.survey = survey, .types = types, .lengths = lengths};
  std::unordered_set<const ir::Function*>& open = campaign.open;

  std::unordered_multiset<const ir::Function*> other_roots;
  for (const ir::Function* root : module.roots()) other_roots.insert(root);
  for (const ir::Kernel& kernel : module.kernels) {
    for (const ir::Function* root : {kernel.function, kernel.key}) {
      if (root == nullptr) continue;
      other_roots.erase(other_roots.find(root));
      Walker(campaign).walk_root(*root, &kernel);
    }
  }
  open.insert(other_roots.begin(), other_roots.end());
  // Callers first, since a walk can open only what it calls.
  for (const auto& function : std::views::reverse(module.functions)) {
    if (open.contains(function.get())) Walker(campaign).walk_root(*function, nullptr);
  }
  return std::move(campaign.findings);
}

LoopConditions find_loop_conditions(const Survey& survey, Types& types, const ir::Function& function,
                                    const ir::Stmt& loop, std::span<const ir::Stmt* const> lead_in) {
  Campaign campaign = {.survey = survey, .types = types};
  return Walker(campaign).find_conditions(function, loop, lead_in);
}

}  // namespace polyc::middle::ranges
