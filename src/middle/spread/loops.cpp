#include "middle/spread/loops.h"

#include <algorithm>
#include <bit>
#include <string_view>

#include "base/ir/build.h"
#include "base/ir/calls.h"
#include "base/ir/effects.h"
#include "base/ir/queries.h"
#include "base/support/internal_error.h"
#include "middle/analysis/costs.h"
#include "poly/device/launch.h"

namespace polyc::middle::spread {
namespace {

using poly::device::kVectorSize;

/// In bytes. Such values pass between lanes a word at a time.
constexpr std::uint64_t kLargestJoined = 256;
constexpr std::uint64_t kLargestCopied = 32;
/// What a lane holds of a row, in bytes: enough to keep the memory busy.
constexpr std::uint64_t kHeldBytes = 128;
/// In instructions, over the items that a lane holds.
constexpr double kMostUnrolledCost = 1536;
constexpr std::uint64_t kMostItems = 32;
/// Where items gather, or take no row, they wait for each load in any case.
constexpr std::uint64_t kMostGatheringItems = 8;
constexpr std::uint64_t kGatheredRun = 4;
/// Of vectors. Their loads are enough to keep the memory busy, and more would only take registers.
constexpr std::uint32_t kMostRuns = 4;

bool is_named(const ir::Function& function, std::string_view name) {
  const Def* def = function.source.def;
  return def != nullptr && def->is_library && def->name == name;
}

template <typename Visit>
void for_each_callee(const ir::Block& block, const Visit& visit) {
  for (const ir::Stmt& stmt : block) {
    for (const ir::Expr& operand : stmt.operands) {
      ir::for_each_expr(operand, [&](const ir::Expr& expr) {
        if (expr.op == ir::Op::Call) visit(*expr.function);
      });
    }
    if (ir::info_of(stmt.kind).reports) continue;
    for (const ir::Arm& arm : stmt.arms) for_each_callee(arm.body, visit);
  }
}

/// Looks through the helpers in the loop's own file.
void find_parts(const ir::Function& function, ir::ParallelLoop& loop, Functions& visited) {
  for_each_callee(function.body, [&](const ir::Function& callee) {
    if (callee.span.file != loop.alone->span.file || !visited.insert(&callee).second) return;
    if (is_named(callee, "item")) {
      loop.item = &callee;
    } else if (is_named(callee, "join")) {
      loop.join = &callee;
    } else {
      find_parts(callee, loop, visited);
    }
  });
}

Type job_type(const ir::ParallelLoop& loop) { return loop.alone->locals[1].type; }

bool can_be_shared(const ir::ParallelLoop& loop, const ir::CallEffects& effects) {
  // Each lane has a copy of the job.
  if (ir::holds_atomic(job_type(loop))) return false;
  if (loop.join == nullptr) return true;
  const Type joined = loop.join->result_type();
  const ir::Effects of_join = effects.of(*loop.join);
  return !ir::is_unit_like(joined) && size_of(joined) <= kLargestJoined && !of_join.has(ir::Effect::Hidden) &&
         !of_join.has(ir::Effect::Prints);
}

ir::Expr field_named(const ir::Expr& place, std::string_view name) {
  const std::vector<RecordField>& fields = place.type->record->cases.front().fields;
  const auto found = std::ranges::find(fields, name, &RecordField::name);
  if (found == fields.end()) internal_error("a parallel loop's job lacks a field");
  return ir::field(found->type, place, static_cast<std::size_t>(found - fields.begin()));
}

void add_slices(const ir::Expr& source, std::string_view name, std::vector<ir::Expr>& slices) {
  for (const RecordField& field : source.type->record->cases.front().fields) {
    if (field.name == name && field.type->is_slice_ref()) slices.push_back(field_named(source, name));
    if (field.name.ends_with("source")) add_slices(field_named(source, field.name), name, slices);
  }
}

ir::Expr any_source(const ir::ParallelLoop& loop) { return source_of(loop, ir::local(job_type(loop), 1)); }

std::vector<Type> elements_of(const ir::ParallelLoop& loop) {
  std::vector<Type> elements;
  for (const ir::Expr& row : rows_of(any_source(loop))) {
    elements.push_back(row.type->pointee()->element());
  }
  return elements;
}

std::uint64_t largest_of(const std::vector<Type>& types) {
  std::uint64_t largest = 1;
  for (const Type type : types) largest = std::max(largest, size_of(type));
  return largest;
}

/// A reference that outlives its item must lead to the element itself, and so must one to an atomic.
bool can_copy_rows(const ir::ParallelLoop& loop, bool others_may_write) {
  const auto can_copy = [&](const ir::Expr& row) {
    const Type element = row.type->pointee()->element();
    return size_of(element) != 0 && !ir::holds_atomic(element) && !ir::holds_reference(element) &&
           !(others_may_write && row.type->is_mutable);
  };
  const std::vector<ir::Expr> rows = rows_of(any_source(loop));
  return !rows.empty() && std::ranges::all_of(rows, can_copy) && !ir::holds_reference(loop.item->result_type()) &&
         std::ranges::none_of(chunked_slices_of(any_source(loop)), ir::can_store_reference, &ir::Expr::type);
}

/// A lane has a copy of the code for each item that it holds.
void weigh(ir::ParallelLoop& loop, Costs& costs) {
  const std::vector<ir::Expr> rows = rows_of(any_source(loop));
  Cost cost = costs.of(*loop.item);
  loop.gathers = cost.loads > static_cast<double>(rows.size());
  if (loop.join != nullptr) cost += costs.of(*loop.join);
  // Most items only overwrite their elements of a mutable row, where they have others to read.
  std::uint64_t loaded = 0;
  for (const ir::Expr& row : rows) loaded += row.type->is_mutable ? 0 : size_of(row.type->pointee()->element());
  const std::uint64_t joined = loop.join != nullptr ? size_of(loop.join->result_type()) / 2 : 0;
  const std::uint64_t held = std::max({loaded, joined, largest_of(elements_of(loop))});
  const std::uint64_t most =
      std::min({loop.gathers || rows.empty() ? kMostGatheringItems : kMostItems, kHeldBytes / held,
                static_cast<std::uint64_t>(kMostUnrolledCost / (cost.alike + 1))});
  loop.most_items = static_cast<std::uint32_t>(std::bit_floor(std::max<std::uint64_t>(most, 1)));
}

}  // namespace

bool is_parallel_loop(const ir::Function& function) {
  return is_named(function, "for_each_item") || is_named(function, "join_items");
}

std::vector<ir::ParallelLoop> find_loops(const ir::Function& kernel) {
  std::vector<ir::ParallelLoop> loops;
  const ir::CallEffects effects;
  Costs costs;
  std::unordered_set<const ir::Function*> visited;
  for (std::vector<const ir::Function*> open = {&kernel}; !open.empty();) {
    const ir::Function& function = *open.back();
    open.pop_back();
    if (is_parallel_loop(function)) {
      ir::ParallelLoop loop = {.alone = &function};
      Functions helpers;
      find_parts(function, loop, helpers);
      if (loop.item == nullptr) internal_error("a parallel loop has no items");
      weigh(loop, costs);
      if (can_be_shared(loop, effects)) loops.push_back(loop);
      continue;
    }
    for_each_callee(function.body, [&](const ir::Function& callee) {
      if (visited.insert(&callee).second) open.push_back(&callee);
    });
  }
  return loops;
}

Functions functions_of(std::span<const ir::ParallelLoop> loops) {
  Functions functions;
  for (const ir::ParallelLoop& loop : loops) functions.insert(loop.alone);
  return functions;
}

Functions holders_of(const ir::Function& kernel, const Functions& loops) {
  Functions holders;
  Functions visited;
  for (const ir::Function* function : ir::callees_first(kernel, visited)) {
    if (is_parallel_loop(*function)) continue;
    for_each_callee(function->body, [&](const ir::Function& callee) {
      if (loops.contains(&callee) || holders.contains(&callee)) holders.insert(function);
    });
  }
  return holders;
}

ir::Expr source_of(const ir::ParallelLoop& loop, const ir::Expr& job) {
  return loop.join != nullptr ? field_named(job, "source") : job;
}

ir::Expr operator_of(const ir::Expr& job) { return field_named(job, "op"); }

std::vector<ir::Expr> rows_of(const ir::Expr& source) {
  std::vector<ir::Expr> rows;
  add_slices(source, "items", rows);
  std::ranges::partition(rows, [](const ir::Expr& row) { return row.type->is_mutable; });
  return rows;
}

std::vector<ir::Expr> chunked_slices_of(const ir::Expr& source) {
  std::vector<ir::Expr> slices;
  add_slices(source, "all", slices);
  return slices;
}

void share_items(std::vector<ir::ParallelLoop>& loops, std::uint32_t items) {
  std::uint32_t of_lightest = 1;
  for (const ir::ParallelLoop& loop : loops) of_lightest = std::max(of_lightest, loop.most_items);
  for (ir::ParallelLoop& loop : loops) loop.items = std::max(1U, items * loop.most_items / of_lightest);
}

TileShape shape_of(const ir::ParallelLoop& loop, bool others_may_write) {
  const std::uint64_t largest = largest_of(elements_of(loop));
  const bool copies = largest <= kLargestCopied && can_copy_rows(loop, others_may_write);
  // Longer runs take fewer shuffles to join, but two stores to one sector cost more than that.
  std::uint64_t length = (loop.join != nullptr ? 2 : 1) * kVectorSize / poly::device::natural_alignment(largest);
  if (!copies) length = 1;
  if (loop.join != nullptr && (!copies || loop.gathers)) length = kGatheredRun;
  // A chunk is a run already.
  if (!chunked_slices_of(any_source(loop)).empty()) length = 1;
  const std::uint32_t items = std::min(loop.items, loop.most_items);
  const auto run = static_cast<std::uint32_t>(std::min<std::uint64_t>(length, items));
  return {run, std::min(items / run, copies ? kMostRuns : kMostRuns * 2), copies};
}

}  // namespace polyc::middle::spread
