#include "middle/explain/families.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <unordered_map>
#include <utility>

#include "middle/explain/partings.h"
#include "middle/merge/merger.h"

namespace polyc::explain {
namespace {

using middle::PassGroup;
using FunctionInstances = std::vector<const ir::Function*>;

/// One instance for each variant that has any. Of a generic function, the arguments with the most variants go first.
middle::merge::Family family_of(const FnDef& def, const FunctionInstances& instances) {
  std::map<TypeList, std::size_t> variant_counts;
  for (const ir::Function* instance : instances) ++variant_counts[instance->source.args];
  const auto siblings = [&](const ir::Function* instance) { return variant_counts[instance->source.args]; };
  const TypeList& best = (*std::ranges::max_element(instances, {}, siblings))->source.args;

  std::vector<const ir::Function*> chosen(def.variants.size());
  for (const ir::Function* instance : instances) {
    const ir::Function*& slot = chosen[instance->source.variant];
    if (slot == nullptr || instance->source.args == best) slot = instance;
  }
  middle::merge::Family family;
  for (std::size_t variant = 0; variant < chosen.size(); ++variant) {
    if (chosen[variant] != nullptr) family.push_back({def.variants[variant], chosen[variant]});
  }
  return family;
}

void add_root(ir::Module& module, const ir::Function* function, FloatMode fp) {
  module.exports.push_back({.path = {function->name}, .bodies = Schedule::Merged, .fp = fp, .function = function});
}

}  // namespace

std::vector<Divergence> find_divergence(ir::Module module, std::span<const Def* const> defs, FloatMode fp,
                                        const middle::PassContext& context, const Sources& sources) {
  std::unordered_map<const Def*, FunctionInstances> instances;
  for (const auto& function : module.functions) {
    if (!function->variants.empty()) instances[function->source.def].push_back(function.get());
  }

  std::vector<Divergence> result;
  std::vector<middle::merge::Family> families;
  module.kernels.clear();
  module.linkage = ir::Linkage::None;
  for (const Def* def : defs) {
    const auto* function = def->as<FnDef>();
    if (function == nullptr || function->is_library || !function->is_poly()) continue;
    Divergence& divergence = result.emplace_back(Divergence{empty_listing(*function, function->variants)});
    const auto found = instances.find(def);
    families.push_back(found == instances.end() ? middle::merge::Family() : family_of(*function, found->second));
    if (families.back().empty()) divergence.unavailable = "it is generic, and nothing calls it with concrete types";
    for (const middle::merge::Member& member : families.back()) add_root(module, member.function, fp);
  }

  // Members must be free of selectors before they merge, and scheduling again puts callees before callers again.
  middle::run_passes(module, context, PassGroup::Instantiate, PassGroup::Schedule);
  auto scheduled = std::exchange(module.exports, {});
  auto next = scheduled.begin();
  middle::merge::Merger merger(module, context.types);
  for (std::size_t i = 0; i < result.size(); ++i) {
    if (families[i].empty()) continue;
    for (middle::merge::Member& member : families[i]) member.function = next++->function;
    const middle::merge::Merged& merged = merger.merge(families[i]);
    if (merged.is_too_large) {
      result[i].unavailable = "its variants stay apart, because their large arrays would not fit in one frame";
    } else {
      add_root(module, merged.function, fp);
    }
  }
  middle::run_passes(module, context, PassGroup::Schedule, PassGroup::Simplify);

  next = module.exports.begin();
  for (Divergence& divergence : result) {
    if (divergence.unavailable.empty()) read_partings(*next++->function, sources, divergence);
  }
  return result;
}

}  // namespace polyc::explain
