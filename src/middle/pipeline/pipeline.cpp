#include "middle/pipeline/pipeline.h"

#include <functional>
#include <string_view>
#include <vector>

#include "base/ir/print.h"
#include "base/ir/verify.h"
#include "middle/passes.h"

namespace polyc::middle {
namespace {

struct Pass {
  PassGroup group;
  std::string_view name;
  ir::Form leaves;
  std::function<void()> run;
  bool is_needed = true;
};

std::vector<Pass> passes_for(ir::Module& module, const PassContext& context) {
  using enum PassGroup;
  using enum ir::Form;
  Types& types = context.types;
  const bool is_exported = module.linkage == ir::Linkage::Exported;
  return {
      // The front end has done it, and its work is verified as any pass's is.
      {Instantiate, "instantiate", Concrete, [] {}},
      // Before the schedules, so that they all round alike.
      {Plan, "apply_float_modes", Concrete, [&] { apply_float_modes(module); }},
      // While each `Dispatch` still shows where threads would part.
      {Plan, "plan_kernels", Concrete, [&] { plan_kernels(module, context.plans, types, context.diagnostics); }},
      // Before `simplify`, because variants are merged where their bodies still have one shape.
      {Schedule, "apply_schedules", Scheduled, [&] { apply_schedules(module, types); }},
      // Before their items are inlined.
      {Simplify, "keep_parallel_loops", Scheduled, [&] { keep_parallel_loops(module); }},
      // While each call is still a statement of its own. An export must not end its caller's thread.
      {Simplify, "pass_faults_on", Scheduled, [&] { pass_faults_on(module, types); }, is_exported},
      {Simplify, "simplify", Folded, [&] { simplify(module, types); }},
      // After `simplify`, because inlining leaves fewer locals whose address is taken.
      {Finish, "share_slots", Folded, [&] { share_slots(module); }},
      // Before `remove_checks`, which is what makes the copy differ.
      {Finish, "copy_interiors", Folded, [&] { copy_interiors(module, types); }},
      // This and `narrow_indices` rely on knowing every call, so no later pass may add one.
      {Finish, "remove_checks", Folded, [&] { remove_checks(module, types); }},
      // After `remove_checks`, which leaves fewer callees that can fault.
      {Finish, "drop_needless_guards", Folded, [&] { drop_needless_guards(module); }, is_exported},
      // Only a launch bounds the lengths of slices.
      {Finish, "narrow_indices", Folded, [&] { narrow_indices(module, types); },
       module.linkage == ir::Linkage::Launched},
      // After those two, which learn more from a whole loop than from its phases. Phases call only what the kernel did.
      {Finish, "cut_kernels", Folded, [&] { cut_kernels(module, types, context.diagnostics, context.observe_cut); }},
      // After those two as well. What it adds calls only roots, and what the kernel did.
      {Finish, "spread_kernels", Folded, [&] { spread_kernels(module, types); }},
      // Once it is known which kernels stay in order.
      {Finish, "drop_needless_twins", Folded, [&] { drop_needless_twins(module); }},
      // Once each kernel has its last function, and before `shape_entries`, which acts on what it finds.
      {Finish, "combine_atomics", Folded, [&] { combine_atomics(module, types); }},
      // Late, because other passes learn more from a branch than from a table.
      {Finish, "tabulate_switches", Folded, [&] { tabulate_switches(module, types); }},
      // Late, because it measures the code that is printed.
      {Finish, "shape_entries", Folded, [&] { shape_entries(module); }},
      // Last, so that it changes no choice of another pass.
      {Finish, "count_lanes", Folded, [&] { count_lanes(module, types); }, module.counts_lanes},
  };
}

}  // namespace

void run_passes(ir::Module& module, const PassContext& context, PassGroup first, PassGroup last) {
  std::vector<Pass> passes = passes_for(module, context);
  std::erase_if(passes, [&](const Pass& pass) { return !pass.is_needed || pass.group < first || pass.group > last; });
  for (const Pass& pass : passes) {
    pass.run();
    if (context.dump != nullptr && &pass == &passes.back()) *context.dump += ir::print(module);
    ir::verify(module, pass.leaves, pass.name);
  }
}

}  // namespace polyc::middle
