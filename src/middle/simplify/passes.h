// The steps of `simplify`. Those that return a `bool` say whether they changed the function.
#pragma once

#include <unordered_map>

#include "base/ir/effects.h"
#include "base/ir/module.h"

namespace polyc::middle {

/// Gives each `Return` its value, and ends the body with one, so that the result is a temporary like any other.
void make_returns_explicit(ir::Function& function);

/// Replaces each unit-like value by `Zeroed`, and removes the stores, parameters and results that would hold one.
/// Calls and checks stay, records keep their fields, and the functions of kernels keep their parameters.
void erase_unit_like_values(ir::Module& module, Types& types);

/// For each function that is to be inlined, its body from before its expressions were folded.
using InlineBodies = std::unordered_map<const ir::Function*, ir::Function>;
/// Whether the folded `function` reads as well as a call to it.
bool is_worth_inlining(const ir::Function& function);
/// Replaces calls, none of which may be inside another expression. What replaces one takes its span. With `is_wanted`,
/// only the calls that it picks.
bool inline_calls(ir::Function& function, const InlineBodies& bodies, bool (*is_wanted)(const ir::Expr&) = nullptr);

/// Replaces each temporary that holds a constant, a copy or an address by that, wherever it is still the same.
/// No call may be inside another expression.
bool forward_temporaries(ir::Function& function, const ir::CallEffects& calls);

/// Replaces each operation on floats whose operands are known by its result, if every device gives the same bits.
/// It follows constants through tables, short formulas, and the locals that are written once.
bool fold_floats(ir::Function& function);

/// Removes the checks that can't fail, and the arms that a constant doesn't pick.
bool decide_constants(ir::Function& function);

/// Removes what has no effect: stores that nothing reads, and branches and counted loops with nothing in them.
bool remove_dead_code(ir::Function& function, const ir::CallEffects& calls);

/// Turns jumps into nesting where that copies nothing, puts branches in their plainest form, and drops what no path
/// reaches.
bool tidy_branches(ir::Function& function, Types& types);

/// Makes one branch of neighbouring ones on the variant, and removes those that decide nothing.
bool join_guards(ir::Function& function);

/// Sends a jump that leads only to another jump straight on, and returns a value where it is computed.
bool thread_jumps(ir::Function& function);

/// Moves the value of each temporary with one use into that use, and makes `?:`, `&&` and `||` of small branches.
/// The operands of the trees that result give the same in any order.
bool fold_expressions(ir::Function& function, const ir::CallEffects& calls);

/// Tidies the branches and drops the dead code of a function that a later pass has changed. Expressions aren't folded
/// again: a check that is gone may have been all that kept two of them in order.
void tidy_up(ir::Function& function, const ir::CallEffects& calls, Types& types);

/// Drops the locals and labels that nothing mentions.
void remove_unused_locals(ir::Function& function);
/// Drops the functions and globals that no kernel or test reaches.
void remove_unused_items(ir::Module& module);

}  // namespace polyc::middle
