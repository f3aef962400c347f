#include "middle/merge/calls.h"

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "base/ir/build.h"
#include "base/ir/derive.h"
#include "base/ir/queries.h"
#include "base/ir/usage.h"
#include "middle/merge/frame.h"
#include "middle/merge/structure.h"

namespace polyc::middle::merge {
namespace {

using ir::Expr;
using ir::Op;

const Expr& call_at(const Site& site) { return site.stmt->value(); }

/// An argument's own type may be another: a mutable reference may stand for a shared one.
Type param_type(const Site& site, std::uint32_t position) { return call_at(site).function->locals[position + 1].type; }

std::optional<Sort> sort_of_call(const ir::Stmt& stmt) {
  const Expr* call = call_in(stmt);
  if (call == nullptr) return std::nullopt;
  return Sort{source_of(*call->function), call->function->param_count};
}

Family family_at(const Sites& sites) {
  Family family;
  for (const Site& site : sites) family.push_back({site.variant->name, call_at(site).function});
  return family;
}

std::vector<Sites> by_callee(const Sites& sites) {
  std::vector<Sites> groups;
  std::unordered_map<const ir::Function*, std::size_t> group_of;
  for (const Site& site : sites) {
    const auto [group, is_new] = group_of.try_emplace(call_at(site).function, groups.size());
    if (is_new) groups.emplace_back();
    groups[group->second].push_back(site);
  }
  return groups;
}

/// Whether each variant returns its part of a `result` that the caller's own has the form of, for want of one type.
bool passes_result_on(const Sites& sites, const Expr& whole, Type result) {
  const auto is_own_part = [&](const Site& site) {
    const Expr& target = site.stmt->target();
    return target.op == Op::Field && ir::are_alike(target.base(), whole) &&
           call_at(site).function->result_type() == target.type;
  };
  return whole.type == result && std::ranges::all_of(sites, is_own_part);
}

}  // namespace

CallReconciler::Definitions CallReconciler::find_definitions(const ir::Block& body) {
  Definitions definitions;
  ir::for_each_stmt(body, [&](const ir::Stmt& stmt) {
    if (!ir::stores(stmt)) return;
    const Expr& value = stmt.operands[1];
    if (const auto lent = value.op == Op::Ref ? ir::owner_of(value.operand()) : std::nullopt)
      definitions[*lent] = nullptr;
    if (const auto owner = ir::owner_of(stmt.target())) {
      const auto [known, is_first] = definitions.try_emplace(*owner);
      const bool is_whole = stmt.kind == ir::StmtKind::Assign && stmt.target().op == Op::Local;
      known->second = is_first && is_whole && value.op != Op::Call ? &value : nullptr;
    }
  });
  return definitions;
}

void CallReconciler::reconcile_all(std::span<VariantBody> variants, const Expr& tag) {
  for (const VariantBody& variant : variants) definitions_[&variant] = find_definitions(variant.body);
  for (const Sites& sites : find_sites(variants, sort_of_call)) reconcile(sites, tag);
  edits_.apply(variants);
  definitions_.clear();
}

void CallReconciler::reconcile_arms(std::span<VariantBody> variants, const Expr& tag) {
  Sites sites;
  for (VariantBody& variant : variants) sites.push_back({&variant, variant.body.data()});
  const Merged& merged = merger_.merge(family_at(sites));
  if (merged.is_too_large) return;
  call_merged(sites, merged, tag);
  edits_.apply(variants);
}

void CallReconciler::reconcile(const Sites& sites, const Expr& tag) {
  const std::vector<Sites> groups = by_callee(sites);
  if (const Merged* merged = groups.size() > 1 ? merger_.merge_if_useful(family_at(sites)) : nullptr) {
    call_merged(sites, *merged, tag);
  } else {
    for (const Sites& group : groups) call_same(group);
  }
}

void CallReconciler::call_merged(const Sites& sites, const Merged& merged, const Expr& tag) {
  std::vector<Expr> args = {tag};
  for (const Param& param : merged.params) {
    args.push_back(argument(sites, param, static_cast<std::uint32_t>(args.size())));
  }
  replace_calls(sites, *merged.function, std::move(args));
}

void CallReconciler::call_same(const Sites& sites) {
  const Expr& first = call_at(sites[0]);
  std::vector<Expr> args;
  for (std::uint32_t i = 0; i < first.operands.size(); ++i)
    args.push_back(argument(sites, {i, param_type(sites[0], i)}, i));
  replace_calls(sites, *first.function, std::move(args));
}

void CallReconciler::replace_calls(const Sites& sites, const ir::Function& callee, std::vector<Expr> args) {
  const ir::Stmt& first = *sites[0].stmt;
  Expr call = ir::make(Op::Call, callee.result_type(), std::move(args));
  call.function = &callee;
  call.span = call_at(sites[0]).span;

  const Expr& target = first.target();
  if (const Expr whole = ir::local(edits_.function(), 0); passes_result_on(sites, whole, call.type)) {
    for (const Site& site : sites) site.stmt->target() = whole;
  } else if (target.type != call.type || !std::ranges::all_of(sites, [&](const Site& site) {
               return ir::are_alike(site.stmt->target(), target);
             })) {
    const ir::Origin origin = ir::derive(first.origin, ir::Addition::Result);
    const Expr result = edits_.temporary(call.type, origin, first.span);
    for (const Site& site : sites) {
      Expr own_target = std::exchange(site.stmt->target(), result);
      const std::optional<Expr> own = own_result(result, call_at(site).function->result_type());
      if (own && size_of(own->type) != 0) {
        edits_.insert_after(site, ir::assignment(origin, first.span, std::move(own_target), *own));
      }
    }
  }
  for (const Site& site : sites) site.stmt->value() = call;
}

Expr CallReconciler::argument(const Sites& sites, const Param& param, std::uint32_t position) {
  Sites users;
  std::vector<Expr> values;
  for (const Site& site : sites) {
    if (param_type(site, param.position) != param.type) continue;
    users.push_back(site);
    values.push_back(call_at(site).operands[param.position]);
  }
  if (users.size() == sites.size()) return edits_.common_operand(users, values, param.type, position);
  if (users.empty()) return ir::make(Op::Zeroed, param.type);

  // The other variants pass it too, so it must be something that they can evaluate.
  const ir::Stmt& first = *sites[0].stmt;
  const ir::Origin origin = ir::derive(first.origin, ir::Addition::Operand, position);
  const Expr& value = values[0];
  if (std::optional<Expr> fixed = common_fixed_value(users, values)) {
    if (fixed->op != Op::Ref) return std::move(*fixed);
    // A pointer that might be null would keep what it points to out of registers.
    Expr reference = edits_.temporary(param.type, origin, first.span);
    for (const Site& site : sites) edits_.insert_before(site, ir::assignment(origin, first.span, reference, *fixed));
    return reference;
  }
  if (all_same(values) && value.op == Op::Local) {
    add_passenger(value.local_id());
    return value;
  }

  Expr common = edits_.temporary(param.type, origin, first.span);
  for (const Site& site : sites) {
    const Expr& own = call_at(site).operands[param.position];
    edits_.insert_before(
        site, ir::assignment(origin, first.span, common,
                             param_type(site, param.position) == param.type ? own : ir::make(Op::Zeroed, param.type)));
  }
  return common;
}

/// What `value` always is in `variant`, if any variant can evaluate that: a constant, a parameter that doesn't change,
/// or the address of a part of a local.
std::optional<Expr> CallReconciler::fixed_value(const VariantBody& variant, const Expr& value) {
  if (value.op == Op::Constant || value.op == Op::Zeroed) return value;
  if (value.op == Op::Ref) {
    const Expr& place = value.operand();
    if (place.op == Op::Deref) return fixed_value(variant, place.operand());
    return has_fixed_address(place) ? std::optional(value) : std::nullopt;
  }

  // The arms of a `Dispatch` show too little of their function to tell.
  const auto known = definitions_.find(&variant);
  if (value.op != Op::Local || known == definitions_.end()) return std::nullopt;
  const ir::Function& function = edits_.function();
  const auto definition = known->second.find(value.local_id());
  const bool is_written = definition != known->second.end();
  if (ir::is_parameter(function, value.local_id())) return is_written ? std::nullopt : std::optional(value);
  if (!is_written || definition->second == nullptr || !function.locals[value.local_id()].name.empty())
    return std::nullopt;
  return fixed_value(variant, *definition->second);
}

std::optional<Expr> CallReconciler::common_fixed_value(const Sites& sites, const std::vector<Expr>& values) {
  std::optional<Expr> common = fixed_value(*sites[0].variant, values[0]);
  for (std::size_t i = 1; common && i < sites.size(); ++i) {
    const std::optional<Expr> own = fixed_value(*sites[i].variant, values[i]);
    if (!own || !ir::are_alike(*own, *common)) return std::nullopt;
  }
  return common;
}

void CallReconciler::initialise_passengers() {
  ir::Function& function = edits_.function();
  ir::Block zeroings;
  for (const ir::LocalId id : std::exchange(passengers_, {})) {
    if (id != 0 && id <= function.param_count) continue;
    ir::Local& local = function.locals[id];
    local.is_mutable = true;
    zeroings.push_back(ir::assignment(ir::derive(local.origin, ir::Addition::Operand), local.span,
                                      ir::local(function, id), ir::make(Op::Zeroed, local.type)));
  }
  function.body.insert(function.body.begin(), zeroings.begin(), zeroings.end());
}

}  // namespace polyc::middle::merge
