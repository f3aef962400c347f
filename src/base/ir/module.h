#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/ir/entry.h"
#include "base/ir/interior.h"
#include "base/ir/ir.h"
#include "base/model/kernel.h"
#include "base/model/params.h"
#include "base/model/record.h"
#include "base/model/value.h"

namespace polyc::ir {

/// A `static`, a `const` that is not a scalar, or a promoted constant.
struct Global {
  std::string name;
  Type type = nullptr;
  Value value;
};

/// How a launch joins what its cells leave in one parameter. A reduction has only `start` and `op`.
struct Joining {
  Type value = nullptr;  ///< What each cell has.
  std::uint64_t most_items = 0;
  const Function* start = nullptr;       ///< Gives a reduction's identity, or empties a `&mut` to an appending's value.
  const Function* op = nullptr;          ///< (left, right)
  const Function* count = nullptr;       ///< (&value)
  const Function* item = nullptr;        ///< (&value, index)
  const Function* check_room = nullptr;  ///< (count, room) Faults if there is too little.
};

struct KernelParam {
  std::string name;
  ParamKind kind = ParamKind::Value;
  /// The machine type of the value, or of one element in the host's buffer: `u32` for `&[AtomicU32]`. Null for `Space`
  /// and `Struct`.
  Type element = nullptr;
  /// The same layout as the host sees it, where an enumset's members are records of their own, with only their cases.
  /// A `Struct` has itself.
  Type host_element = nullptr;
  std::optional<Joining> joining = {};  ///< If it is reduced over the launch, or appended to.
  std::uint32_t axes = 0;               ///< Of a grid.
  /// Of a `Struct`, one for each of its record's. Their names are paths, such as `tables.xs`.
  std::vector<KernelParam> fields = {};

  /// Whether the entry makes a struct for it.
  bool is_record() const { return kind == ParamKind::Space || kind == ParamKind::Struct || axes != 0; }
};

/// A kernel in phases, between which a cell can wait.
struct Cut {
  /// Takes what the kernel's function does, and then what `runtime/include/poly/device/phases.h` lists after the cell.
  const Function* step = nullptr;
  Type frame = nullptr;
  Type resident = nullptr;
  std::uint32_t queues = 0;         ///< How many phases a cell can wait for.
  std::uint32_t general_slots = 0;  ///< What is left of a pool's slots where an `Index` has 64 bits.
  std::uint32_t patience = 0;       ///< As `run_refilled` takes it.
  /// If a launch may join the blocks of a pool: the shared memory that it must give to each. Otherwise zero.
  std::uint32_t given_bytes = 0;
  bool has_nested_loops = false;
  std::vector<Span> loops = {};  ///< Where it was cut, for people, as is the next.
  std::vector<Span> arms = {};
};

/// A loop of `poly::par`.
struct ParallelLoop {
  const Function* alone = nullptr;  ///< Runs it in one thread.
  const Function* item = nullptr;
  const Function* join = nullptr;  ///< Null unless it is a reduction.
  bool gathers = false;            ///< An item indexes more than the rows that the loop walks.
  std::uint32_t most_items = 1;    ///< That a lane should hold at once.
  std::uint32_t items = 1;         ///< For each lane, where the team is as large as this loop would like.
};

/// One overload of a `#[kernel]`.
struct Kernel {
  std::vector<std::string> path;  ///< Its modules, then its name.
  TypeList type_args;
  std::string doc;
  KernelOptions asked;  ///< By its attribute, or else by the command line.
  FloatMode fp = FloatMode::Strict;
  std::vector<KernelParam> params;
  /// It is an `unsafe fn` or takes a `&mut [T]`, so that the host must vouch for each launch.
  bool is_unchecked = false;
  /// Runs one cell. It has one parameter for each of `params`, even one of no size.
  const Function* function = nullptr;
  /// The card for which a tuning file has the plan; empty if the plan is from elsewhere.
  std::string tuned_for;

  // `plan_kernels` sets these.
  Plan plan;
  bool is_plan_given = false;  ///< By a tuning file, or by the tuner.
  std::string reason;          ///< Why it has that plan, for people.
  /// Where the plan regroups: takes what `function` does, has no effects, and gives the cell's group as a `u32`.
  const Function* key = nullptr;
  std::uint32_t groups = 0;
  std::vector<Span> sorted_by;  ///< The branches, loops and calls that tell the groups apart, for people.
  static constexpr std::uint32_t kMostSortGain = 255;
  /// How many times what the sort costs a mixed warp loses. A block with too few such warps keeps its order.
  std::uint32_t sort_gain = kMostSortGain;
  /// Where a thread has several cells: whether the code is short enough for each to have a copy.
  bool can_copy_code = true;
  /// If the `key` is a hint's, it gives an array of this many `u64` in place of a group.
  std::uint32_t hint_words = 0;
  std::string hint_verdict;  ///< For people: whether a hint is used, and why. Empty if none was weighed.
  /// The plan has no phases, but `cut_kernels` may give it some.
  bool may_be_cut = false;
  /// The same kernel in order, where it was only the model that chose another plan. A GPU's runtime picks between them.
  std::shared_ptr<Kernel> twin;

  // Where the plan has `items`. The `key` then gives the lanes that a cell would like.
  poly::Spreading spreading;
  std::vector<ParallelLoop> parallel_loops;  ///< Roots, until `spread_kernels` has called their parts in another way.
  /// What each of a cell's lanes runs on a GPU in place of `function`. It also takes what `run_spread` gives.
  const Function* together = nullptr;
  std::vector<std::size_t> rows_read_again;  ///< Of `params`: those whose whole rows several loops may go through.
  bool may_fault_apart = false;              ///< One of those lanes may fault without the others.

  std::optional<Cut> cut;  ///< Where the plan has phases: what a GPU runs in place of `function`.
  Combined combined;
  std::optional<Interior> interior;
  std::optional<Entry> entry;  ///< The last pass sets it.

  /// Such as `maths::add<f32>`.
  std::string overload_name() const;
  /// What the host passes, in order: no `&Space`, and the fields of a struct in its place.
  std::vector<const KernelParam*> arguments() const;
  /// The place among those of one of `params`.
  std::size_t argument_number(std::size_t param) const;
  bool takes_atomics() const;
  bool has_joins() const;
  /// The places of the functions that the entry calls to join values.
  std::vector<const Function**> join_functions();
  std::vector<const Function* const*> join_functions() const;
  std::uint32_t pool_bytes() const { return cut ? cut->given_bytes : 0; }
  /// A pool and nested loops gain even where a thread has one cell.
  bool needs_many_cells() const { return !cut || (plan.phases == Phases::Refill && !cut->has_nested_loops); }
};

struct Test {
  std::string name;  ///< With its modules: `tests::ramp`.
  bool should_panic = false;
  std::string expected;  ///< What the message of that fault must contain.
  Schedule bodies = Schedule::Merged;
  FloatMode fp = FloatMode::Strict;
  const Function* function = nullptr;
};

/// An `#[export]`. A `poly fn`'s first parameter is an enum of its variants.
struct Export {
  std::vector<std::string> path;  ///< Its modules, then its name.
  /// The result's type and then the parameters', as `KernelParam::host_element` has them.
  TypeList host_types;
  Schedule bodies = Schedule::Merged;
  FloatMode fp = FloatMode::Strict;
  /// It keeps all its parameters, as a kernel's does.
  const Function* function = nullptr;
};

/// Who calls a module's roots.
enum class Linkage : std::uint8_t {
  Launched,  ///< The runtime, which has measured every slice. The roots are kernels or tests.
  Exported,  ///< The user's C++. The roots are exports.
  None,      ///< Nobody: the module is only read. The roots are exports.
};

/// What follows a `Fault`, or a `Check` that fails.
enum class FaultExit : std::uint8_t {
  EndThread,
  Return,  ///< Its function returns. Callers test `has_faulted`, and pass it on by a `Fault` with no message.
};

/// A concrete program. Callees stand before their callers.
struct Module {
  std::vector<std::unique_ptr<Function>> functions;
  std::vector<std::unique_ptr<Global>> globals;
  /// The records that passes made. Those of the source's types belong to the `Instantiator`.
  std::vector<std::unique_ptr<Record>> records;
  std::vector<Kernel> kernels;
  std::vector<Test> tests;
  std::vector<Export> exports;
  Linkage linkage = Linkage::Launched;
  FaultExit fault_exit = FaultExit::EndThread;  ///< `pass_faults_on` changes it.
  bool counts_lanes = false;                    ///< Its kernels measure how many lanes of a GPU's warps are busy.

  std::vector<Kernel*> kernels_and_twins();
  std::vector<const Kernel*> kernels_and_twins() const;
  /// The functions that code outside the module calls, and the `extern` ones: all whose signatures are fixed.
  std::vector<const Function*> roots() const;
};

}  // namespace polyc::ir
