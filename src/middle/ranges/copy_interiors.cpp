// Nothing trusts the survey. The copy loses only what `remove_checks` proves from the bounds that the entry tests.
#include <algorithm>
#include <memory>
#include <utility>

#include "base/ir/build.h"
#include "base/ir/calls.h"
#include "base/model/foreign.h"
#include "middle/analysis/flatten.h"
#include "middle/passes.h"
#include "middle/ranges/steps.h"
#include "middle/simplify/passes.h"

namespace polyc::middle {
namespace {

/// In expressions, with every call written out. A copy of a longer kernel would gain little for its time to compile.
constexpr std::size_t kLongestStencil = 20'000;

bool may_be_stencil(const ir::Kernel& kernel) {
  const auto is_grid = [](const ir::KernelParam* param) { return param->axes != 0; };
  return std::ranges::any_of(kernel.arguments(), is_grid) && kernel.params[0].kind == ParamKind::Space &&
         kernel.plan.items == 0 && ir::fits_inlined(*kernel.function, kLongestStencil);
}

/// A check goes only if it holds in every call, so each call that may test an index needs a copy of its own.
ranges::FunctionSet testers_of_indices(const ir::Function& root) {
  const auto may_test = [](const ir::Function& function) {
    bool tests = false;
    ir::for_each_stmt(function.body, [&](const ir::Stmt& stmt) { tests |= stmt.kind == ir::StmtKind::Check; });
    ir::for_each_expr_in(function.body, [&](const ir::Expr& expr) {
      tests |= ir::is_comparison(expr.op) && expr.left().type->is_integer();
    });
    return tests;
  };
  return find_holders(root, may_test, [](const ir::Function& function) {
    return !function.variants.empty() || ir::is_only_for_cpu(function) || as_foreign(function.source.def) != nullptr;
  });
}

}  // namespace

void copy_interiors(ir::Module& module, Types& types) {
  for (ir::Kernel* kernel : module.kernels_and_twins()) {
    if (!may_be_stencil(*kernel)) continue;
    auto copy =
        std::make_unique<ir::Function>(flatten(*kernel->function, testers_of_indices(*kernel->function), types));
    copy->name += " inside";
    copy->doc = "For the cells that reach past no edge.";
    tidy_up(*copy, ir::CallEffects(), types);
    const ir::Function& function = *module.functions.emplace_back(std::move(copy));
    ir::Interior interior = ranges::survey_edges(module, types, *kernel, function);
    if (std::ranges::any_of(interior.bounds, [](const ir::InteriorBound& bound) { return bound.axis.has_value(); })) {
      interior.function = &function;
      kernel->interior = std::move(interior);
    } else {
      module.functions.pop_back();
    }
  }
}

void ranges::fold_interiors(ir::Module& module, Types& types) {
  FunctionSet interiors;
  for (const ir::Kernel* kernel : module.kernels_and_twins()) {
    if (kernel->interior) interiors.insert(kernel->interior->function);
  }
  const ir::CallEffects calls;
  for (const auto& function : module.functions) {
    // A load that has lost its check must stay after the call whose check proved it.
    if (!interiors.contains(function.get()) || calls.of(*function).has(ir::Effect::Faults)) continue;
    while (fold_expressions(*function, calls)) tidy_up(*function, calls, types);
  }
}

}  // namespace polyc::middle
