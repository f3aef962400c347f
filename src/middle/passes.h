// The passes over a concrete module. `pipeline/pipeline.cpp` has their order.
#pragma once

#include <map>
#include <string>

#include "base/ir/module.h"
#include "middle/cut/decision.h"

namespace polyc {
class Diagnostics;
}

namespace polyc::middle {

/// Fuses products with sums, and marks what may be approximate, under the kernels and tests whose `fp` allows it.
void apply_float_modes(ir::Module& module);

/// Gives each kernel its plan: the one in `forced`, or else what was asked for, with the rest from a cost model.
/// Adds the key of each kernel that regroups, and warns of one that was asked to and can't. Gives a twin to each that
/// the model regroups, or may cut.
void plan_kernels(ir::Module& module, const std::map<std::string, Plan>& forced, Types& types,
                  Diagnostics& diagnostics);

/// Replaces every `Dispatch`, as the plan of each kernel and test asks: by a `Switch` over one body for each
/// variant, or by one call of a merged body. Drops the functions that nothing reaches any more.
void apply_schedules(ir::Module& module, Types& types);

/// Notes the parallel loops of each kernel whose plan has `items`, so that later passes keep their parts whole.
void keep_parallel_loops(ir::Module& module);

/// Makes the module's faults return: follows each call that can fault by a test of `has_faulted`, and a `Fault` with no
/// message.
void pass_faults_on(ir::Module& module, Types& types);

/// Takes the module from its concrete form to the folded one, which reads as a person would have written it:
/// inlines the library's small functions, removes what has no size or no use, and builds expression trees.
void simplify(ir::Module& module, Types& types);

/// In merged functions, lets the locals of different variants share storage where they have one type and live across
/// shared code. A struct is taken apart if that lets its fields share. The module is folded, and stays so.
void share_slots(ir::Module& module);

/// Gives each kernel that indexes a grid by its cell's coordinates a copy for the cells that are far from the edges.
void copy_interiors(ir::Module& module, Types& types);

/// Removes the checks that ranges prove, and the branches that they decide. A loop whose checks one test before it can
/// settle gets a copy without them. What a function does for arguments that no root leads to may change.
void remove_checks(ir::Module& module, Types& types);

/// Computes with `Index` each `usize` that is sure to be small where lengths are.
void narrow_indices(ir::Module& module, Types& types);

/// Drops the tests of `pass_faults_on` from each function whose callees no longer fault.
void drop_needless_guards(ir::Module& module);

/// Gives a `Cut` to each kernel whose plan has phases, and to each that `may_be_cut` if that promises to pay.
/// Completes their plans, and warns of a kernel that was asked to have phases and can't.
void cut_kernels(ir::Module& module, Types& types, Diagnostics& diagnostics, const cut::Observer& observe);

/// Gives each kernel whose plan has `items` the code for a team of lanes, or else takes those out of its plan.
void spread_kernels(ir::Module& module, Types& types);

/// A kernel that was neither cut nor regrouped takes its twin's plan and code, and then has no twin.
void drop_needless_twins(ir::Module& module);

/// Fills in each kernel's `combined`, and has the lanes of a warp add to a counter together.
void combine_atomics(ir::Module& module, Types& types);

/// Replaces each `Switch` that only picks a variant or a small number by an `Index` of an `Aggregate` of constants.
/// nvcc would make a tree of branches of it, which a mixed warp walks in full.
void tabulate_switches(ir::Module& module, Types& types);

/// Gives each kernel the `Entry` that carries out its plan.
void shape_entries(ir::Module& module);

/// Starts each stretch of code that has no branch with a `count_lanes` of the instructions that it is thought to take.
void count_lanes(ir::Module& module, Types& types);

}  // namespace polyc::middle
