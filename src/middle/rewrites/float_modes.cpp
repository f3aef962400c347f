// Writes into the IR what a kernel's `FloatMode` allows, in copies of the functions that the kernel reaches.
// A `Div` or an `Intrinsic` that may be approximate gets its `flag`.
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "base/ir/build.h"
#include "base/ir/calls.h"
#include "base/ir/rewrite.h"
#include "base/ir/usage.h"
#include "middle/passes.h"
#include "middle/simplify/passes.h"

namespace polyc::middle {
namespace {

using ir::Expr;
using ir::Intrinsic;
using ir::Op;
using ir::Stmt;
using ir::StmtKind;

/// Above the parts that lowering numbers, so that what is added here has origins of its own.
constexpr std::uint32_t kAddedPart = 1U << 28;

bool allow_approximation(Expr& expr) {
  const bool has_rough_form =
      expr.op == Op::Div || (expr.op == Op::Intrinsic && ir::info_of(expr.intrinsic()).has_approximation);
  if (!has_rough_form || !expr.type->is(TypeKind::F32)) return false;
  expr.mark_approximate();
  return true;
}

/// In generic code an operator is a call of the library's `impl`. For floats, this makes it an operator again.
void restore_operator(Stmt& stmt) {
  static constexpr std::array<std::pair<std::string_view, Op>, 3> kOperators = {
      {{"add", Op::Add}, {"sub", Op::Sub}, {"mul", Op::Mul}}};
  if (stmt.operands.empty() || stmt.operands.back().op != Op::Call) return;
  Expr& call = stmt.operands.back();
  const Def* def = call.function->source.def;
  if (def == nullptr || !def->is_library || call.operands.size() != 2 || !call.operands[1].type->is_float()) return;
  const Type type = call.operands[1].type;
  const Type first = call.operands[0].type;
  for (const auto& [name, op] : kOperators) {
    if (def->name == name && first == type) {
      if (stmt.kind == StmtKind::Assign) call = ir::make(op, type, std::move(call.operands));
      return;
    }
    if (def->name == std::string(name) + "_assign" && first->is(TypeKind::Ref) && first->pointee() == type) {
      const Expr target = ir::deref(std::move(call.operands[0]));
      stmt = stmt_like(stmt, StmtKind::Assign,
                       list_of(target, ir::make(op, type, list_of(target, std::move(call.operands[1])))));
      return;
    }
  }
}

/// A product in a temporary is part of the source expression that uses it. One in a variable is not.
class Contractor {
 public:
  explicit Contractor(ir::Function& function) : function_(function), usage_(ir::count_usage(function)) {}

  void contract(ir::Block& block) {
    std::unordered_map<std::uint64_t, std::size_t> products;  // From a temporary to the statement that fills it.
    std::vector<ir::Block> replacements;
    for (Stmt& stmt : block) {
      for (ir::Arm& arm : stmt.arms) contract(arm.body);
      ir::Block& here = replacements.emplace_back();
      if (is_product(stmt)) products.emplace(stmt.target().local_id(), replacements.size() - 1);
      for (std::size_t side = 0; side < 2 && is_sum(stmt); ++side) {
        const Expr& term = stmt.value().operands[side];
        const auto product = term.op == Op::Local ? products.find(term.local_id()) : products.end();
        if (product != products.end()) fuse(stmt, side, replacements[product->second], here);
      }
      here.push_back(std::move(stmt));
    }
    block.clear();
    for (ir::Block& replacement : replacements) append(block, std::move(replacement));
  }

  bool changed() const { return changed_; }

 private:
  static bool computes_float(const Stmt& stmt, Op op) {
    return stmt.kind == StmtKind::Assign && stmt.value().op == op && stmt.value().type->is_float();
  }

  static bool is_sum(const Stmt& stmt) { return computes_float(stmt, Op::Add) || computes_float(stmt, Op::Sub); }

  bool is_product(const Stmt& stmt) const {
    if (!computes_float(stmt, Op::Mul) || stmt.target().op != Op::Local) return false;
    const ir::LocalId id = stmt.target().local_id();
    return function_.locals[id].name.empty() && !ir::is_parameter(function_, id) && usage_[id].reads == 1 &&
           usage_[id].writes == 1;
  }

  /// Adds to `out` a statement that saves `value`, or its negation, and gives the temporary that holds it.
  Expr save(Expr value, bool negates, const Stmt& model, std::uint32_t which, ir::Block& out) {
    const Type type = value.type;
    const ir::Origin origin = {model.origin.node, model.origin.part + (which * kAddedPart)};
    const Expr saved =
        ir::local(function_, ir::add_local(function_, {.type = type, .origin = origin, .span = model.span}));
    if (negates) value = ir::make(Op::Neg, type, list_of(std::move(value)));
    out.push_back(stmt_like(model, StmtKind::Assign, list_of(saved, std::move(value))));
    out.back().origin = origin;
    return saved;
  }

  /// The factors are still read where the product stood, since they may change before the sum.
  void fuse(Stmt& sum, std::size_t side, ir::Block& at_product, ir::Block& before_sum) {
    Stmt product = std::move(at_product.back());
    at_product.clear();
    Expr& value = sum.value();
    const bool subtracts = value.op == Op::Sub;
    Expr left = save(std::move(product.value().left()), subtracts && side == 1, product, 1, at_product);
    Expr right = save(std::move(product.value().right()), false, product, 2, at_product);
    Expr addend = std::move(value.operands[1 - side]);
    if (subtracts && side == 0) addend = save(std::move(addend), true, sum, 3, before_sum);
    value =
        ir::intrinsic(Intrinsic::mul_add, value.type, list_of(std::move(left), std::move(right), std::move(addend)));
    changed_ = true;
  }

  ir::Function& function_;
  std::vector<ir::LocalUsage> usage_;
  bool changed_ = false;
};

/// Gives each function its form under one mode. A function that the mode doesn't touch serves every mode.
class Specialiser {
 public:
  Specialiser(FloatMode mode, ir::Module& module) : mode_(mode), module_(module) {}

  const ir::Function* specialise(const ir::Function& root) {
    for (const ir::Function* function : ir::callees_first(root, visited_)) {
      auto copy = std::make_unique<ir::Function>(*function);
      forms_[function] = rewrite(*copy) ? module_.functions.emplace_back(std::move(copy)).get() : function;
    }
    return forms_.at(&root);
  }

 private:
  bool rewrite(ir::Function& function) const {
    ir::for_each_stmt(function.body, restore_operator);
    // First, so that no constant is fused or approximated.
    bool changed = fold_floats(function);
    Contractor contractor(function);
    contractor.contract(function.body);
    changed |= contractor.changed();
    ir::for_each_expr_in(function.body, [&](Expr& expr) {
      if (mode_ == FloatMode::Fast) changed |= allow_approximation(expr);
      if (expr.op != Op::Call) return;
      const ir::Function* callee = forms_.at(expr.function);
      changed |= std::exchange(expr.function, callee) != callee;
    });
    return changed;
  }

  FloatMode mode_;
  ir::Module& module_;
  std::unordered_set<const ir::Function*> visited_;
  std::unordered_map<const ir::Function*, const ir::Function*> forms_;
};

}  // namespace

void apply_float_modes(ir::Module& module) {
  Specialiser contract(FloatMode::Contract, module);
  Specialiser fast(FloatMode::Fast, module);
  const auto apply = [&](const ir::Function*& root, FloatMode fp) {
    if (fp != FloatMode::Strict) root = (fp == FloatMode::Fast ? fast : contract).specialise(*root);
  };
  for (ir::Kernel& kernel : module.kernels) {
    apply(kernel.function, kernel.fp);
    for (const ir::Function** function : kernel.join_functions()) apply(*function, kernel.fp);
  }
  for (ir::Test& test : module.tests) apply(test.function, test.fp);
  for (ir::Export& exported : module.exports) apply(exported.function, exported.fp);
}

}  // namespace polyc::middle
