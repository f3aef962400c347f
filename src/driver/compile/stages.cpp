#include "driver/compile/stages.h"

#include <algorithm>
#include <utility>

#include "base/ir/print.h"
#include "base/ir/verify.h"
#include "driver/compile/fingerprints.h"
#include "front/borrow/borrow.h"
#include "front/check/well_formed.h"
#include "middle/explain/families.h"
#include "middle/pipeline/pipeline.h"
#include "middle/tuning/apply.h"

namespace polyc {
namespace {

bool asks_for_phases(const KernelOptions& asked) {
  return asked.schedule == Schedule::Refill || asked.schedule == Schedule::Pool;
}

}  // namespace

VariantIndex written_bodies(const Def& def) {
  if (const auto* constant = def.as<ConstDef>()) return constant->value != nullptr ? 1 : 0;
  const auto* function = def.as<FnDef>();
  const bool has_body = function != nullptr && function->syntax != nullptr && function->syntax->body != nullptr;
  return has_body ? function->body_count() : 0;
}

Stages::Stages(const ast::Program& program, const CompileOptions& options, Diagnostics& diagnostics, Survey* survey)
    : items(program, options.with_tests, types, diagnostics, *this, survey),
      checker(items),
      lowering(checker, options.overflow_checks),
      instantiator(lowering),
      root_(*program.root),
      options_(options) {}

std::optional<Value> Stages::evaluate(const Instance& constant, Span used_at) {
  if (is_unnamed_const(*constant.def) && !constant.def->is_library) unnamed_constants_.push_back(constant);
  return instantiator.evaluate(constant, used_at);
}

void Stages::check_items(std::string& dump) {
  check_declarations(checker.traits(), options_.check_library);
  if (options_.goal != Goal::UncheckedRust) {
    ill_formed_ = check_declared_lifetimes(checker.traits(), options_.check_library);
  }
  for (const Def* def : items.defs()) check_bodies(*def, dump);
  // They are no items, and are known only once a type has needed their value. Checking one may find more.
  while (!unnamed_constants_.empty()) {
    const Instance constant = unnamed_constants_.back();
    unnamed_constants_.pop_back();
    check_moves_and_borrows(*constant.def, constant.variant);
  }
}

const Lowered* Stages::check_moves_and_borrows(const Def& def, VariantIndex variant) {
  if (options_.goal == Goal::UncheckedRust || ill_formed_.contains(&def)) return nullptr;
  const Diagnostics::VariantScope scope(items.diagnostics(), items.variant_context(def, variant));
  const Lowered* lowered = lowering.lower(def, variant);
  if (lowered == nullptr) return nullptr;
  check_borrows(checker.traits(), lowered->function, lowered->closures);
  for (const auto& promoted : lowered->promoted) check_promoted(checker.traits(), *promoted);
  return lowered;
}

/// Types, moves and borrows.
void Stages::check_bodies(const Def& def, std::string& dump) {
  const VariantIndex body_count = written_bodies(def);
  if (body_count == 0 || (def.is_library && !options_.check_library)) return;

  checker.check_all_variants(def);
  for (VariantIndex variant = 0; variant < body_count; ++variant) {
    // First, because a wrong program may give invalid IR, as by assigning to the variable of a `for`.
    const Lowered* lowered = check_moves_and_borrows(def, variant);
    if (lowered == nullptr) continue;
    const auto finish = [&](const ir::Function& function) {
      if (options_.goal == Goal::GenericIr) dump += ir::print(function) + "\n";
      if (!items.diagnostics().has_errors()) ir::verify(function, ir::Form::Generic, "lower");
    };
    finish(lowered->function);
    for (const auto& closure : lowered->closures) finish(*closure);
    for (const auto& promoted : lowered->promoted) finish(*promoted);
  }
}

void Stages::check_plans(const Sources& sources) {
  const auto asks = [&](const KernelDecl& kernel) {
    const KernelOptions asked = kernel.options.over(options_.defaults);
    return asked.schedule == Schedule::Regroup || asks_for_phases(asked);
  };
  if (!options_.tuning && std::ranges::none_of(items.kernels(), asks)) return;
  ir::Module module = instantiator.build_module(Instantiator::Roots::Kernels, options_.defaults);
  if (items.diagnostics().has_errors()) return;
  const middle::PassContext context = {types, items.diagnostics(), forced_plans(module, sources)};
  middle::run_passes(module, context, middle::PassGroup::Instantiate, middle::PassGroup::Plan);
  std::erase_if(module.kernels, [](const ir::Kernel& kernel) { return !asks_for_phases(kernel.asked); });
  if (!module.kernels.empty())
    middle::run_passes(module, context, middle::PassGroup::Schedule, middle::PassGroup::Finish);
}

std::map<std::string, Plan> Stages::forced_plans(ir::Module& module, const Sources& sources) {
  std::map<std::string, Plan> plans = options_.plans;
  if (options_.tuning) {
    const std::string source = tuning::source_name(sources.file(0).path);
    plans.merge(tuning::find_plans(module, fingerprints(module, sources), *options_.tuning, source, options_.card,
                                   items.diagnostics()));
  }
  return plans;
}

std::vector<std::string> Stages::fingerprints(const ir::Module& module, const Sources& sources) {
  return fingerprints_of(module, root_, items, sources, options_.overflow_checks);
}

std::vector<explain::Divergence> Stages::find_divergence(const Sources& sources) {
  ir::Module module = instantiator.build_module(Instantiator::Roots::Functions, {});
  const FloatMode fp = options_.defaults.fp.value_or(FloatMode::Strict);
  return explain::find_divergence(std::move(module), items.defs(), fp, {types, items.diagnostics()}, sources);
}

std::vector<KernelReport> Stages::report_kernels(const Sources& sources) {
  ir::Module module = instantiator.build_module(Instantiator::Roots::Kernels, options_.defaults);
  if (items.diagnostics().has_errors()) return {};
  const auto source_of = [](const ir::Kernel& kernel) { return kernel.function->source.def; };
  module.kernels.erase(std::ranges::unique(module.kernels, {}, source_of).begin(), module.kernels.end());
  std::vector<KernelReport> reports = begin_reports(module, fingerprints(module, sources));
  middle::run_passes(module, {.types = types, .diagnostics = items.diagnostics(), .observe_cut = observer_for(reports)},
                     middle::PassGroup::Instantiate, middle::PassGroup::Finish);
  finish_reports(reports, module, sources);
  return reports;
}

void Stages::forget_bodies() {
  instantiator.forget_bodies();
  lowering.forget_bodies();
  checker.forget_bodies();
}

}  // namespace polyc
