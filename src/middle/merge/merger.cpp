#include "middle/merge/merger.h"

#include <algorithm>
#include <functional>
#include <iterator>
#include <memory>
#include <unordered_set>

#include "base/ir/build.h"
#include "base/ir/derive.h"
#include "base/ir/queries.h"
#include "base/model/layout.h"
#include "middle/merge/addresses.h"
#include "middle/merge/calls.h"
#include "middle/merge/constants.h"
#include "middle/merge/frame.h"
#include "middle/merge/heads.h"
#include "middle/merge/prepared_family.h"
#include "middle/merge/structure.h"
#include "middle/merge/weave.h"

namespace polyc::middle::merge {
namespace {

using ir::Stmt;
using ir::StmtKind;

/// A chain of calls that each pass on another subset or permutation of the variants has exponentially many families.
/// Calls of a function are no longer merged once its members are in this many families each, on average.
constexpr std::size_t kMaxFamiliesPerMember = 16;
/// Merged functions merge again where a selector inside a `poly fn` has other targets in each variant.
constexpr std::uint32_t kMaxTags = 2;

/// By how many bytes the locals of a merged function may exceed those of its largest member.
constexpr std::uint64_t kMaxFrameGrowth = std::uint64_t{64} << 10;

/// The members that bring a new type to the local `id`. A type of no size counts only if all the members have it.
Family distinct_by_type(const Family& family, ir::LocalId id) {
  Family distinct;
  std::unordered_set<Type> seen;
  for (const Member& member : family) {
    if (seen.insert(member.function->locals[id].type).second) distinct.push_back(member);
  }
  if (distinct.size() > 1) {
    std::erase_if(distinct, [&](const Member& member) { return size_of(member.function->locals[id].type) == 0; });
  }
  return distinct;
}

bool has_one_signature(const Family& family, const Merged& merged) {
  const ir::Function& function = *merged.function;
  return merged.params.size() <= family[0].function->param_count &&
         std::ranges::all_of(family, [&](const Member& member) {
           const Type result = member.function->result_type();
           return result == function.result_type() || size_of(result) == 0;
         });
}

/// Whether variants of different functions do some work in one statement of `block`.
bool shares_work(const ir::Block& block, const std::unordered_map<std::string, const ir::Function*>& functions) {
  return std::ranges::any_of(block, [&](const Stmt& stmt) {
    if (!is_guard(stmt) && stmt.kind != StmtKind::Block) return !is_exit(stmt);
    return std::ranges::any_of(stmt.arms, [&](const ir::Arm& arm) {
      const auto differs = [&](const ir::Expr& value) {
        return functions.at(value.text) != functions.at(arm.values[0].text);
      };
      return (!is_guard(stmt) || std::ranges::any_of(arm.values, differs)) && shares_work(arm.body, functions);
    });
  });
}

bool shares_work(const Family& family, const ir::Block& body) {
  std::unordered_map<std::string, const ir::Function*> functions;
  for (const Member& member : family) functions[member.variant] = member.function;
  return shares_work(body, functions);
}

/// Whether `function` only moves data and works out where: a few integer operations, and no loop of the user's.
bool is_accessor(const ir::Function& function, int& stmts_left) {
  bool is_slight = true;
  ir::for_each_stmt(function.body, [&](const Stmt& stmt) {
    --stmts_left;
    const ir::Expr* call = call_in(stmt);
    const bool computes_float = stmt.kind == StmtKind::Assign && stmt.value().type->is_float() &&
                                (ir::is_operator(stmt.value().op) || stmt.value().op == ir::Op::Intrinsic);
    is_slight = is_slight && stmts_left >= 0 && !computes_float &&
                (!ir::is_loop(stmt) || function.source.def->is_library) &&
                (call == nullptr || is_accessor(*call->function, stmts_left));
  });
  return is_slight;
}

std::vector<std::uint64_t> lengths_of_indexed_arrays(const ir::Function& function) {
  std::vector<std::uint64_t> lengths;
  ir::for_each_expr_in(function.body, [&](const ir::Expr& expr) {
    if (expr.op == ir::Op::Index && expr.base().type->is(TypeKind::Array)) {
      lengths.push_back(expr.base().type->length()->number);
    }
  });
  return lengths;
}

/// Merged, these would have to branch at each access anyway, and would make variables of constant indices. That moves
/// the arrays from registers to memory.
bool are_accessors_of_unlike_arrays(const Family& family) {
  constexpr int kMaxAccessorStmts = 32;
  const auto is_slight = [](const Member& member) {
    int stmts_left = kMaxAccessorStmts;
    return is_accessor(*member.function, stmts_left);
  };
  return std::ranges::all_of(family, is_slight) && std::ranges::any_of(family, [&](const Member& member) {
           return lengths_of_indexed_arrays(*member.function) != lengths_of_indexed_arrays(*family[0].function);
         });
}

ir::Block merge_dispatch(Stmt dispatch, CallReconciler& calls) {
  if (dispatch.arms.size() == 1) return std::move(dispatch.arms[0].body);
  std::vector<VariantBody> variants;
  for (ir::Arm& arm : dispatch.arms) {
    arm.body[0].origin = dispatch.origin;
    variants.push_back({call_in(arm.body[0])->function->variants[0], std::move(arm.body)});
  }
  calls.reconcile_arms(variants, dispatch.selector());
  return weave(variants, dispatch.selector());
}

void merge_dispatches(ir::Block& block, CallReconciler& calls) {
  for (Stmt& stmt : std::exchange(block, {})) {
    if (stmt.kind == StmtKind::Dispatch) {
      std::ranges::move(merge_dispatch(std::move(stmt), calls), std::back_inserter(block));
      continue;
    }
    for (ir::Arm& arm : stmt.arms) merge_dispatches(arm.body, calls);
    block.push_back(std::move(stmt));
  }
}

}  // namespace

void Merger::replace_dispatches(ir::Function& function) {
  // There are no passengers to zero: what a `Dispatch` supplies has a value whichever arm runs.
  CallReconciler calls(*this, function);
  merge_dispatches(function.body, calls);
}

Merger::Key Merger::key_of(const Family& family) {
  Key key;
  for (const Member& member : family) key.emplace_back(member.variant, member.function);
  std::ranges::sort(key, {}, &Key::value_type::first);
  return key;
}

const Merged& Merger::merge(const Family& family) {
  Key key = key_of(family);
  if (const auto known = merged_.find(key); known != merged_.end()) return known->second;
  return merged_.emplace(std::move(key), build(family)).first->second;
}

const Merged* Merger::merge_if_useful(const Family& family) {
  if (std::ranges::all_of(family, [&](const Member& member) { return is_small_library_function(*member.function); })) {
    return nullptr;
  }
  if (are_accessors_of_unlike_arrays(family)) return nullptr;
  if (!merged_.contains(key_of(family)) && !charge(family)) return nullptr;
  const Merged& merged = merge(family);
  return merged.is_useful ? &merged : nullptr;
}

bool Merger::charge(const Family& family) {
  Budget& budget = budgets_[source_of(*family[0].function)];
  for (const Member& member : family) {
    if (tag_counts_[member.function] >= kMaxTags) return false;
    budget.members.emplace(member.variant, member.function);
  }
  if (budget.spent >= kMaxFamiliesPerMember * budget.members.size()) return false;
  budget.spent += family.size();
  return true;
}

/// Such a function is inlined later, and a few operations on different types have nothing to share.
bool Merger::is_small_library_function(const ir::Function& function) {
  if (const auto known = is_small_.find(&function); known != is_small_.end()) return known->second;
  bool is_small = function.source.def->is_library;
  ir::for_each_stmt(function.body, [&](const Stmt& stmt) {
    const ir::Expr* call = call_in(stmt);
    is_small = is_small && stmt.kind != StmtKind::Loop && stmt.kind != StmtKind::For &&
               (call == nullptr || is_small_library_function(*call->function));
  });
  return is_small_[&function] = is_small;
}

Type Merger::result_type(const Family& family) {
  const Family distinct = distinct_by_type(family, 0);
  if (distinct.size() < 2) return (distinct.empty() ? family : distinct)[0].function->result_type();

  auto record = std::make_unique<Record>(Record{.name = "PerVariant", .cases = {RecordCase{}}});
  std::vector<std::pair<std::string, std::uint32_t>> key;
  for (const auto& [variant, function] : distinct) {
    record->args.push_back(function->result_type());
    record->cases[0].fields.push_back({variant, function->result_type()});
    key.emplace_back(variant, function->result_type()->id);
  }
  Type& type = result_records_[key];
  if (type == nullptr) {
    assign_layout(*record);
    type = types_.record(*module_.records.emplace_back(std::move(record)));
  }
  return type;
}

Merged Merger::build(const Family& family) {
  const ir::Function& first = *family[0].function;
  ir::Function& function = *module_.functions.emplace_back(std::make_unique<ir::Function>(
      ir::Function{.source = first.source, .name = first.name, .doc = first.doc, .span = first.span}));
  Merged merged = {&function};

  ir::Local result = first.locals[0];
  result.type = result_type(family);
  function.locals = {result, {.name = "variant", .type = types_.simple(TypeKind::Variant), .is_mutable = false}};
  for (std::uint32_t position = 0; position < first.param_count; ++position) {
    for (const Member& member : distinct_by_type(family, position + 1)) {
      merged.params.push_back({position, function.locals.emplace_back(member.function->locals[position + 1]).type});
    }
  }
  function.param_count = static_cast<std::uint32_t>(function.locals.size() - 1);
  std::uint32_t member_tags = 0;
  bool fills_result = true;
  for (const Member& member : family) {
    function.variants.push_back(member.variant);
    member_tags = std::max(member_tags, tag_counts_[member.function]);
    if (member.function->source.args != first.source.args) function.source.args.clear();
    fills_result &= member.function->result_type() == result.type;
  }
  tag_counts_[&function] = member_tags + 1;

  const ir::Expr tag = ir::local(function, ir::kTagLocal);
  const PreparedFamily prepared(family, costs_);
  std::vector<VariantBody> variants = share_frame(prepared.members(), merged.params, function);
  reconcile_heads(variants, function, types_);
  CallReconciler calls(*this, function);
  calls.reconcile_all(variants, tag);
  hoist_variant_constants(variants, function);
  // Where the types agree, such a loop holds only a `polymatch`, which its author put there.
  function.body = weave(variants, tag, prepared.has_unlike_types() ? IdleLoops::Apart : IdleLoops::Shared);
  const std::uint64_t size = size_of_large_locals(function);
  merged.is_too_large = std::ranges::all_of(
      family, [&](const Member& member) { return size > size_of_large_locals(*member.function) + kMaxFrameGrowth; });
  merged.is_useful = !merged.is_too_large && (has_one_signature(family, merged) || shares_work(family, function.body));
  if (!fills_result) calls.add_passenger(0);
  calls.initialise_passengers();
  if (prepared.has_unlike_types()) preset_addresses(function);
  return merged;
}

}  // namespace polyc::middle::merge
