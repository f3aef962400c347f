// The key that a kernel's `poly::hint::regroup_by` asks for. It is made as those of key.h are, but it runs the loops
// that it needs, up to a limit, and gives an array of `u64` that sorts as the hint's argument does.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "base/ir/module.h"
#include "middle/plan/key.h"

namespace polyc::middle::plan {

struct HintKey {
  std::unique_ptr<ir::Function> function;  ///< Null if the kernel has no hint, or there is an obstacle.
  std::uint32_t words = 0;
  bool is_in_loop = false;  ///< Then it is the first round's key.
  std::optional<Obstacle::Kind> obstacle = {};
};

HintKey build_hint_key(const ir::Kernel& kernel, Costs& costs, Types& types);

bool is_hint(const ir::Stmt& stmt);

/// Gives the key pruned, but without its guards, and before `widen_result`.
HintKey trace_hints(const TraceInputs& inputs);

/// Adds the statements that end `key` with the words of the argument of `hint`.
void return_words(ir::Function& key, const ir::Stmt& hint, Types& types, ir::Block& out);
/// Whether `stmt` is the one of those that assigns the result.
bool gives_words(const ir::Stmt& stmt);
/// Makes all the results of `key` arrays of one length, and returns that. A group becomes zeros, and where there are
/// several hints, the first word tells them apart.
std::uint32_t widen_result(ir::Function& key, Types& types);

}  // namespace polyc::middle::plan
