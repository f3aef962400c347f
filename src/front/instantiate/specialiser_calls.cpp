// Calls become direct, or become the operation that they stand for.
#include <algorithm>
#include <array>
#include <utility>

#include "base/ir/build.h"
#include "base/model/foreign.h"
#include "base/support/internal_error.h"
#include "front/instantiate/abandoned.h"
#include "front/instantiate/context.h"
#include "front/instantiate/specialiser.h"
#include "front/syntax/items.h"

namespace polyc::instantiate {
namespace {

using ir::Expr;
using ir::Op;

constexpr auto kOperators = std::to_array<std::pair<std::string_view, Op>>({
    {"wrapping_add", Op::Add},
    {"wrapping_sub", Op::Sub},
    {"wrapping_mul", Op::Mul},
    {"wrapping_neg", Op::Neg},
    {"wrapping_shl", Op::Shl},
    {"wrapping_shr", Op::Shr},
    {"unchecked_div", Op::Div},
    {"unchecked_rem", Op::Rem},
});

/// The two kinds of type that are `Clone` by a built-in rule, and so have no method to call.
bool clones_by_copying(const Instance& callee, const Items& items) {
  if (callee.def->parent != &items.lang_trait(Lang::Clone) || callee.def->name != "clone") return false;
  return callee.args[0]->is(TypeKind::Closure) || callee.args[0]->is(TypeKind::FnItem);
}

}  // namespace

Expr Specialiser::call(const Instance& callee, Exprs args, Type result) {
  const auto* function = callee.def->as<FnDef>();
  if (function != nullptr && function->is_intrinsic) return intrinsic(callee, std::move(args), result);
  if (clones_by_copying(callee, context_.items())) return ir::deref(place(std::move(args[0])));
  // An `impl` that lacks a method is reported where it stands.
  const bool lacks_body = function != nullptr && function->syntax != nullptr && function->syntax->body == nullptr;
  if (lacks_body && as_foreign(function) == nullptr) throw Abandoned();
  Expr direct = ir::make(Op::Call, result, std::move(args));
  direct.function = &context_.instances.declare(callee);
  return direct;
}

Expr Specialiser::invoke(const Expr& generic) {
  const Type result = machine_type(generic.type);
  Type callable = source_type(generic.operands[0].type);
  Expr receiver = place(expr(generic.operands[0]));
  for (; callable->is(TypeKind::Ref); callable = callable->pointee()) receiver = ir::deref(std::move(receiver));
  Exprs args = operands(generic, 1);

  if (callable->is(TypeKind::FnItem)) {
    const auto* constructor = callable->def->as<CaseDef>();
    if (constructor == nullptr) return call(resolve({callable->def, callable->args}), std::move(args), result);
    return ir::aggregate(result, std::move(args), constructor->number);
  }

  if (!callable->is(TypeKind::Closure)) throw Abandoned();
  const ClosureDef& closure = *callable->def->as<ClosureDef>();
  if (closure.mode != CallMode::FnOnce) {
    const Type reference = context_.types().ref(receiver.type, closure.mode == CallMode::FnMut);
    const bool has_reference = receiver.op == Op::Deref && receiver.operand().type == reference;
    receiver = has_reference ? Expr(receiver.operand()) : temporary(ir::make(Op::Ref, reference, {receiver}));
  }
  args.insert(args.begin(), std::move(receiver));
  return call({&closure, callable->args, closure.variant}, std::move(args), result);
}

Expr Specialiser::intrinsic(const Instance& callee, Exprs args, Type result) {
  const std::string_view name = callee.def->name;
  if (const auto known = ir::intrinsic_named(name)) {
    return ir::intrinsic(*known, result, std::move(args));
  }
  if (const auto* known = std::ranges::find(kOperators, name, &std::pair<std::string_view, Op>::first);
      known != kOperators.end()) {
    return ir::make(known->second, result, std::move(args));
  }
  if (name == "zeroed") return ir::make(Op::Zeroed, result);
  if (name == "size_of") return ir::constant(result, size_of(machine_type(callee.args[0])));
  if (name == "align_of") return ir::constant(result, align_of(machine_type(callee.args[0])));

  const auto pointee = [&] { return ir::deref(place(std::move(args[0]))); };
  const auto borrow = [&](Op part, Exprs operands) {
    return ir::make(Op::Ref, result, {ir::make(part, result->pointee(), std::move(operands))});
  };
  if (name == "read") return pointee();
  if (name == "slice_len") return ir::make(Op::Length, result, {pointee()});
  if (name == "element" || name == "element_mut") return borrow(Op::Index, {pointee(), atom(args[1])});
  if (name.starts_with("subslice") || name.starts_with("subarray")) {
    return borrow(Op::Subslice, {pointee(), atom(args[1]), atom(args[2])});
  }
  return statement_intrinsic(name, std::move(args), result);
}

Expr Specialiser::statement_intrinsic(std::string_view name, Exprs args, Type result) {
  if (name == "write") {
    insert(ir::StmtKind::Write, std::move(args));
  } else if (name == "check_index") {
    insert(ir::StmtKind::Check, std::move(args)).check = ir::CheckKind::Index;
  } else if (name == "check_range") {
    insert(ir::StmtKind::Check, std::move(args)).check = ir::CheckKind::Range;
  } else {
    internal_error(fmt::format("the library declares the unknown intrinsic `{}`", name));
  }
  return ir::make(Op::Zeroed, result);
}

}  // namespace polyc::instantiate
