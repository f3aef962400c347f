#include "driver/compile/compile.h"

#include <algorithm>
#include <exception>
#include <new>
#include <utility>

#include "back/headers/links.h"
#include "driver/compile/large_stack.h"
#include "driver/compile/reported.h"
#include "driver/compile/stages.h"
#include "front/expand/expand.h"
#include "front/syntax/print.h"
#include "middle/pipeline/pipeline.h"

namespace polyc {
namespace {

using middle::PassGroup;

std::optional<PassGroup> group_dumped_for(Goal goal) {
  switch (goal) {
    case Goal::ConcreteIr: return PassGroup::Instantiate;
    case Goal::ScheduledIr: return PassGroup::Schedule;
    case Goal::Ir: return PassGroup::Finish;
    default: return std::nullopt;
  }
}

class Pipeline {
 public:
  Pipeline(const CompileOptions& options, Diagnostics& diagnostics, Compilation& result)
      : options_(options), diagnostics_(diagnostics), result_(result) {}

  void run(const std::string& path, std::string text, const FileReader& read, const ModulePrinter& printer) {
    const auto program = parse_program(path, std::move(text), read, result_.sources, diagnostics_);
    if (options_.goal == Goal::Ast) {
      result_.dump = ast::dump(*program->root);
      return;
    }

    // Up to here an error stops only the item that has it, so that one run reports every mistake.
    Stages stages(*program, options_, diagnostics_);
    result_.linked_files = headers::resolve_links(stages.items.defs(), result_.sources, read, diagnostics_);
    stages.check_items(result_.dump);
    if (diagnostics_.has_errors() || options_.goal == Goal::GenericIr) return;
    if (options_.goal == Goal::UncheckedRust) return expand(*program, stages);

    stages.instantiator.check_instances();
    if (diagnostics_.has_errors()) return;
    if (options_.goal == Goal::Diagnostics) return stages.check_plans(result_.sources);
    if (options_.goal == Goal::Rust) return expand(*program, stages);
    if (options_.goal == Goal::Divergence || options_.goal == Goal::Explanation) {
      result_.divergence = stages.find_divergence(result_.sources);
    }
    if (options_.goal == Goal::Divergence) return;

    const auto roots = options_.with_tests ? Instantiator::Roots::Tests : Instantiator::Roots::Kernels;
    ir::Module module = stages.instantiator.build_module(roots, options_.defaults);
    module.counts_lanes = options_.counts_lanes;

    const std::map<std::string, Plan> plans = stages.forced_plans(module, result_.sources);
    if (options_.goal == Goal::Explanation)
      result_.kernels = begin_reports(module, stages.fingerprints(module, result_.sources));

    const bool has_exports = !options_.with_tests && !printer && !diagnostics_.has_errors();
    ir::Module exports;
    if (has_exports) exports = stages.instantiator.build_module(Instantiator::Roots::Exports, options_.defaults);
    stages.forget_bodies();

    const bool is_finished = optimise(module, plans, stages.types);
    if (has_exports) optimise(exports, {}, stages.types);
    if (!is_finished) return;
    if (options_.goal == Goal::Explanation) return finish_reports(result_.kernels, module, result_.sources);

    result_.test_count = module.tests.size();
    if (printer) return printer(module, result_.sources);
    result_.files = emit::print(module, exports, result_.sources, options_.output);
  }

 private:
  /// False if it stopped early.
  bool optimise(ir::Module& module, const std::map<std::string, Plan>& plans, Types& types) {
    if (diagnostics_.has_errors()) return false;
    const std::optional<PassGroup> dumped = group_dumped_for(options_.goal);
    middle::PassContext context = {types, diagnostics_, plans, dumped ? &result_.dump : nullptr};
    if (options_.goal == Goal::Explanation) context.observe_cut = observer_for(result_.kernels);
    middle::run_passes(module, context, PassGroup::Instantiate, dumped.value_or(PassGroup::Finish));
    return !dumped;
  }

  void expand(const ast::Program& program, Stages& stages) {
    std::string rust = expand_to_rust(program, result_.sources, stages.checker, options_.variant);
    if (!diagnostics_.has_errors()) result_.dump = std::move(rust);
  }

  const CompileOptions& options_;
  Diagnostics& diagnostics_;
  Compilation& result_;
};

}  // namespace

std::size_t Compilation::error_count() const {
  return static_cast<std::size_t>(std::ranges::count(diagnostics, Severity::Error, &Diagnostic::severity));
}

Compilation compile(const std::string& path, std::string text, const FileReader& read, const CompileOptions& options,
                    const ModulePrinter& printer) {
  Compilation result;
  Diagnostics diagnostics;
  try {
    run_on_large_stack([&] { Pipeline(options, diagnostics, result).run(path, std::move(text), read, printer); });
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& failure) {
    result.internal_error = failure.what();
  }
  result.diagnostics = reported(diagnostics, result.sources, options);
  return result;
}

}  // namespace polyc
