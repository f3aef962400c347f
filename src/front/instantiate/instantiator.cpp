#include "front/instantiate/instantiator.h"

#include <algorithm>

#include "base/support/internal_error.h"
#include "front/declare/attributes.h"
#include "front/instantiate/certain_faults.h"
#include "front/instantiate/context.h"
#include "front/instantiate/footprint.h"
#include "front/instantiate/interop.h"
#include "front/instantiate/joins.h"
#include "front/instantiate/module_builder.h"
#include "front/syntax/items.h"

namespace polyc {

struct Instantiator::State : instantiate::Context {
  using Context::Context;
};

Instantiator::Instantiator(Lowering& lowering) : state_(std::make_unique<State>(lowering)) {}

Instantiator::~Instantiator() = default;

std::optional<Value> Instantiator::evaluate(const Instance& constant, Span used_at) {
  if (std::ranges::any_of(constant.args, &TypeNode::has_error)) return std::nullopt;
  const ir::Global* result = state_->constants.evaluate(state_->traits().resolve(constant), nullptr, used_at);
  if (result == nullptr) return std::nullopt;
  return result->value;
}

void Instantiator::check_instances() {
  State& state = *state_;
  bool is_sound = true;
  for (const Def* def : state.items().defs()) {
    if (def->is_library || !def->generics.params.empty()) continue;
    // As in Rust, an associated constant may panic to say that it must not be used.
    const auto* constant = def->as<ConstDef>();
    if (constant != nullptr && constant->value != nullptr && def->parent->kind != DefKind::Impl) {
      is_sound &= state.constants.evaluate({def}, nullptr, def->span) != nullptr;
    }
    const auto* function = def->as<FnDef>();
    if (function == nullptr || function->syntax == nullptr || function->syntax->body == nullptr) continue;
    for (VariantIndex variant = 0; variant < function->body_count(); ++variant) {
      is_sound &= state.call_graph.complete(state.instances.declare({def, {}, variant}));
    }
  }

  for (const KernelDecl& kernel : state.items().kernels()) {
    for (const TypeList& args : kernel.overloads) {
      const ir::Function& function = state.instances.declare({kernel.function, args});
      if (state.call_graph.complete(function)) {
        // A value that is too large to pass may be too large a local as well, which is the same mistake.
        const std::vector<ir::KernelParam> params = instantiate::kernel_params(state, kernel, args);
        if (instantiate::check_kernel_arguments(function, params, state.diagnostics())) {
          state.call_graph.check_kernel_locals(function);
        }
        is_sound &= instantiate::check_joins(state, kernel, args);
      } else {
        is_sound = false;
      }
    }
  }
  ensure(is_sound || state.diagnostics().has_errors(), "an instance was given up with no error reported");
  if (state.diagnostics().has_errors()) return;
  instantiate::report_certain_faults(state);

  for (const Def* def : state.items().defs()) {
    const auto* function = def->as<FnDef>();
    if (function != nullptr && def->item != nullptr && declare::is_exported(*def->item)) check_export(state, *function);
    if (function == nullptr || def->generics.params.empty()) continue;
    for (VariantIndex variant = 0; variant < function->body_count(); ++variant) {
      state.call_graph.check_generic({def, {}, variant});
    }
  }
}

ir::Module Instantiator::build_module(Roots roots, const KernelOptions& defaults) {
  return instantiate::build_module(*state_, roots, defaults);
}

void Instantiator::forget_bodies() { state_->instances.forget_bodies(); }

}  // namespace polyc
