#include "middle/plan/inlined_call.h"

#include <cstddef>

#include "middle/analysis/inliner.h"

namespace polyc::middle::plan {

InlinedCall::InlinedCall(ir::Function& key, const ir::Stmt& call, const Uniformity& uniformity)
    : uniformity_(uniformity), stmts_(inline_call(key, call, *call.value().function)) {
  const ir::Function& callee = *call.value().function;
  pair(stmts_[callee.param_count].body(), callee.body);
}

/// A concrete `Return` has no value, so each statement has become one.
void InlinedCall::pair(const ir::Block& copy, const ir::Block& original) {
  for (std::size_t i = 0; i < copy.size(); ++i) {
    originals_[&copy[i]] = &original[i];
    for (std::size_t arm = 0; arm < copy[i].arms.size(); ++arm)
      pair(copy[i].arms[arm].body, original[i].arms[arm].body);
  }
}

}  // namespace polyc::middle::plan
