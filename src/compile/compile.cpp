#include "compile/compile.h"

#include <algorithm>
#include <array>
#include <exception>
#include <set>
#include <utility>

#include "borrow/borrow.h"
#include "check/checker.h"
#include "check/codes.h"
#include "check/well_formed.h"
#include "compile/large_stack.h"
#include "declare/codes.h"
#include "declare/items.h"
#include "expand/expand.h"
#include "explain/families.h"
#include "instantiate/instantiator.h"
#include "ir/print.h"
#include "ir/verify.h"
#include "lower/lowering.h"
#include "opt/passes.h"
#include "syntax/codes.h"
#include "syntax/print.h"

namespace polyc {
namespace {

/// The stages that answer on demand. They form a ring: a type may hold a constant, which the last of them evaluates.
struct Stages final : ConstEvaluator {
  Stages(const ast::Program& program, const CompileOptions& options, Diagnostics& diagnostics)
      : items(program, options.with_tests, types, diagnostics, *this),
        checker(items),
        lowering(checker, options.overflow_checks),
        instantiator(lowering) {}

  std::optional<Value> evaluate(const Instance& constant, Span used_at) override {
    return instantiator.evaluate(constant, used_at);
  }

  Types types;
  Items items;
  Checker checker;
  Lowering lowering;
  Instantiator instantiator;
};

/// How many bodies the source gives `def`: one for each variant.
VariantIndex written_bodies(const Def& def) {
  if (const auto* constant = def.as<ConstDef>()) return constant->value != nullptr ? 1 : 0;
  const auto* function = def.as<FnDef>();
  const bool has_body = function != nullptr && function->syntax != nullptr && function->syntax->body != nullptr;
  return has_body ? function->body_count() : 0;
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
    check_declarations(stages.checker.traits(), options_.check_library);
    for (const Def* def : stages.items.defs()) check_bodies(stages, *def);
    if (diagnostics_.has_errors() || options_.goal == Goal::GenericIr) return;
    if (options_.goal == Goal::UncheckedRust) return expand(*program, stages);

    stages.instantiator.check_instances();
    if (diagnostics_.has_errors()) return;
    if (options_.goal == Goal::Diagnostics) return check_regrouping(stages);
    if (options_.goal == Goal::Rust) return expand(*program, stages);
    if (options_.goal == Goal::Divergence || options_.goal == Goal::Explanation) find_divergence(stages);
    if (options_.goal == Goal::Divergence) return;

    const auto roots = options_.with_tests ? Instantiator::Roots::Tests : Instantiator::Roots::Kernels;
    ir::Module module = stages.instantiator.build_module(roots, options_.defaults);
    if (stops_after("instantiate", module, ir::Form::Concrete, Goal::ConcreteIr)) return;

    opt::apply_float_modes(module);
    ir::verify(module, ir::Form::Concrete, "float modes");

    // While each `Dispatch` still shows where threads would part.
    opt::plan_kernels(module, options_.plans, stages.types, diagnostics_);

    // Before `simplify`, because variants are merged where their bodies still have one shape.
    opt::apply_schedules(module, stages.types);
    if (stops_after("schedule", module, ir::Form::Scheduled, Goal::ScheduledIr)) return;

    opt::simplify(module, stages.types);
    ir::verify(module, ir::Form::Folded, "simplify");

    // After `simplify`, because inlining leaves fewer locals whose address is taken.
    opt::share_slots(module);
    ir::verify(module, ir::Form::Folded, "share_slots");

    // Last, because other passes learn more from a branch than from a table.
    opt::tabulate_switches(module, stages.types);
    if (stops_after("tabulate_switches", module, ir::Form::Folded, Goal::Ir)) return;

    result_.test_count = module.tests.size();
    if (printer) return printer(module, result_.sources);
    result_.files = emit::print(module, result_.sources, options_.output);
  }

 private:
  /// Types, moves and borrows, whether anything uses `def` or not.
  void check_bodies(Stages& stages, const Def& def) {
    const VariantIndex body_count = written_bodies(def);
    if (body_count == 0 || (def.is_library && !options_.check_library)) return;

    stages.checker.check_all_variants(def);
    if (options_.goal == Goal::UncheckedRust) return;
    for (VariantIndex variant = 0; variant < body_count; ++variant) {
      const Diagnostics::VariantScope scope(diagnostics_, stages.items.variant_context(def, variant));
      const Lowered* lowered = stages.lowering.lower(def, variant);
      if (lowered == nullptr) continue;
      after_lowering(lowered->function);
      for (const auto& closure : lowered->closures) after_lowering(*closure);
      for (const auto& promoted : lowered->promoted) after_lowering(*promoted);
      check_borrows(stages.checker.traits(), lowered->function, lowered->closures);
    }
  }

  void expand(const ast::Program& program, Stages& stages) {
    std::string rust = expand_to_rust(program, result_.sources, stages.checker, options_.variant);
    if (!diagnostics_.has_errors()) result_.dump = std::move(rust);
  }

  void find_divergence(Stages& stages) {
    ir::Module module = stages.instantiator.build_module(Instantiator::Roots::Functions, {.fp = options_.defaults.fp});
    result_.divergence =
        explain::find_divergence(std::move(module), stages.items.defs(), stages.types, result_.sources);
  }

  /// Only planning shows whether a kernel can be regrouped.
  void check_regrouping(Stages& stages) {
    const auto asks = [&](const KernelDecl& kernel) {
      return kernel.options.over(options_.defaults).schedule == Schedule::Regroup;
    };
    if (std::ranges::none_of(stages.items.kernels(), asks)) return;
    ir::Module module = stages.instantiator.build_module(Instantiator::Roots::Kernels, options_.defaults);
    if (!diagnostics_.has_errors()) opt::plan_kernels(module, options_.plans, stages.types, diagnostics_);
  }

  void after_lowering(const ir::Function& function) {
    if (options_.goal == Goal::GenericIr) result_.dump += ir::print(function) + "\n";
    if (!diagnostics_.has_errors()) ir::verify(function, ir::Form::Generic, "lower");
  }

  /// The dump comes first, so that it shows what the verifier rejects.
  bool stops_after(std::string_view pass, const ir::Module& module, ir::Form form, Goal reached) {
    if (diagnostics_.has_errors()) return true;
    if (options_.goal == reached) result_.dump = ir::print(module);
    ir::verify(module, form, pass);
    return options_.goal == reached;
  }

  const CompileOptions& options_;
  Diagnostics& diagnostics_;
  Compilation& result_;
};

bool is_refusal(const Diagnostic& diagnostic) {
  constexpr std::array kRefusals{syntax::codes::kUnsupported, syntax::codes::kUnknownMacro, declare::codes::kRefused,
                                 check::codes::kStringOutsideMessage};
  return std::ranges::find(kRefusals, diagnostic.code.id, &Code::id) != kRefusals.end();
}

/// `let all: Vec<u8> = Vec::new()` is one mistake, so a line's first refusal stands for the others.
void drop_repeated_refusals(std::vector<Diagnostic>& list, const Sources& sources) {
  std::set<std::pair<FileId, std::uint32_t>> refused_lines;
  std::vector<Diagnostic> kept;
  for (Diagnostic& diagnostic : list) {
    const Span span = diagnostic.span;
    if (!is_refusal(diagnostic) || refused_lines.emplace(span.file, sources.locate(span).line).second) {
      kept.push_back(std::move(diagnostic));
    }
  }
  list = std::move(kept);
}

std::vector<Diagnostic> reported(const Diagnostics& diagnostics, const Sources& sources,
                                 const CompileOptions& options) {
  std::vector<Diagnostic> list = diagnostics.merged();
  std::erase_if(list, [&](const Diagnostic& diagnostic) {
    return diagnostic.severity == Severity::Warning && sources.file(diagnostic.span.file).is_library &&
           !options.check_library;
  });
  drop_repeated_refusals(list, sources);
  if (!options.warnings_are_errors) return list;
  for (Diagnostic& diagnostic : list) {
    if (std::exchange(diagnostic.severity, Severity::Error) == Severity::Warning) {
      diagnostic.note("`-Werror` makes this warning an error");
    }
  }
  return list;
}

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
  } catch (const std::exception& failure) {
    result.internal_error = failure.what();
  }
  result.diagnostics = reported(diagnostics, result.sources, options);
  return result;
}

}  // namespace polyc
