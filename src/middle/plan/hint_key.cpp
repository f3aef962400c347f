#include "middle/plan/hint_key.h"

#include "middle/analysis/inliner.h"
#include "middle/plan/callees.h"
#include "middle/plan/mark_tracer.h"

namespace polyc::middle::plan {

HintKey build_hint_key(const ir::Kernel& kernel, Costs& costs, Types& types) {
  if (!MarkFinder(is_hint).leads_to_mark(kernel.function->body)) return {};
  Callees callees(*kernel.function, costs);
  const Uniformity all_varies;
  const ir::CallEffects effects;
  HintKey key = trace_hints({kernel, &all_varies, effects, callees, costs, types});
  if (key.function == nullptr) return key;
  make_harmless(*key.function, types);
  key.words = widen_result(*key.function, types);
  return key;
}

bool is_hint(const ir::Stmt& stmt) {
  const ir::Expr* call = whole_call(stmt);
  const Def* def = call != nullptr ? call->function->source.def : nullptr;
  return def != nullptr && def->is_library && def->name == "regroup_by";
}

}  // namespace polyc::middle::plan
