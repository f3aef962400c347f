// The steps of `remove_checks`.
#pragma once

#include <unordered_set>

#include "base/ir/module.h"
#include "middle/ranges/analysis.h"

namespace polyc::middle::ranges {

using FunctionSet = std::unordered_set<const ir::Function*>;

/// Removes the checks that always hold and the branches that always go one way. Adds to `changed`.
void apply_findings(ir::Module& module, const Findings& findings, FunctionSet& changed);

/// Puts each loop whose checks a test before it might settle under that test, beside a copy for when the test fails.
/// It removes nothing: the next analysis does, where it can prove the checks from the test. Says if it found any.
bool copy_loops(ir::Module& module, Types& types, FunctionSet& changed);
/// Keeps only the checked copy where the other is no better.
void drop_useless_copies(ir::Module& module);

/// Builds expression trees again in the copies for interiors, which have lost their checks and branches.
void fold_interiors(ir::Module& module, Types& types);

/// In a merged function, writes each variant's constants into the indices of arrays. Says if it changed any.
bool restore_constant_indices(ir::Function& function, Types& types);

/// In loops, moves a tag's check into the one arm of the next branch that an invalid tag would take.
void sink_tag_checks(ir::Function& function);

/// A `bool` that is true only if all of `conditions` hold, with no wrapping on the way. Nothing if there is no such.
std::optional<ir::Expr> make_test(const LoopConditions& conditions, Types& types);

}  // namespace polyc::middle::ranges
