#include "base/ir/verify.h"
#include "middle/passes.h"
#include "middle/ranges/steps.h"
#include "middle/simplify/passes.h"

namespace polyc::middle {
namespace {

void tidy_changed(ir::Module& module, Types& types, const ranges::FunctionSet& changed) {
  const ir::CallEffects calls;
  for (const auto& function : module.functions) {
    if (changed.contains(function.get())) tidy_up(*function, calls, types);
  }
  remove_unused_items(module);
}

}  // namespace

void remove_checks(ir::Module& module, Types& types) {
  using namespace ranges;
  FunctionSet changed;
  apply_findings(module, analyse(module, types, Lengths::Any), changed);
  tidy_changed(module, types, changed);

  changed.clear();
  if (copy_loops(module, types, changed)) {
    ir::verify(module, ir::Form::Folded, "copy_loops");
    apply_findings(module, analyse(module, types, Lengths::Any), changed);
    drop_useless_copies(module);
  }
  for (const auto& function : module.functions) {
    if (restore_constant_indices(*function, types)) changed.insert(function.get());
  }
  tidy_changed(module, types, changed);
  fold_interiors(module, types);
  for (const auto& function : module.functions) sink_tag_checks(*function);
}

}  // namespace polyc::middle
