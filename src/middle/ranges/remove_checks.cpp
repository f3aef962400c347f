#include "base/ir/verify.h"
#include "middle/passes.h"
#include "middle/ranges/steps.h"
#include "middle/simplify/passes.h"

namespace polyc::middle {
namespace {

/// Expressions aren't folded again: a check that is gone may have been all that kept two of them in order.
void tidy_up(ir::Module& module, Types& types, const ranges::FunctionSet& changed) {
  const ir::CallEffects calls;
  for (const auto& function : module.functions) {
    if (!changed.contains(function.get())) continue;
    tidy_branches(*function, types);
    if (remove_dead_code(*function, calls)) tidy_branches(*function, types);
    remove_unused_locals(*function);
  }
  remove_unused_items(module);
}

}  // namespace

void remove_checks(ir::Module& module, Types& types) {
  using namespace ranges;
  FunctionSet changed;
  apply_findings(module, analyse(module, types, Lengths::Any), changed);
  tidy_up(module, types, changed);

  changed.clear();
  if (copy_loops(module, types, changed)) {
    ir::verify(module, ir::Form::Folded, "copy_loops");
    apply_findings(module, analyse(module, types, Lengths::Any), changed);
    drop_useless_copies(module);
  }
  for (const auto& function : module.functions) {
    if (restore_constant_indices(*function, types)) changed.insert(function.get());
  }
  tidy_up(module, types, changed);
  for (const auto& function : module.functions) sink_tag_checks(*function);
}

}  // namespace polyc::middle
