#include "front/borrow/borrow.h"

#include <utility>

#include "front/borrow/closure_regions.h"
#include "front/borrow/loans.h"
#include "front/borrow/mutability.h"
#include "front/borrow/universal.h"
#include "front/declare/survey.h"

namespace polyc {
namespace {

void survey_moves(const borrow::Subject& subject, const borrow::FlowGraph& graph, Survey& survey) {
  for (const borrow::Access& access : graph.accesses) {
    if (access.kind != borrow::AccessKind::Move || !access.place.is_local()) continue;
    const ir::Local& local = subject.local(access.place.local());
    if (!local.name.empty()) survey.moves.push_back({access.span, local.span, subject.environment.variant});
  }
}

void check_body(const borrow::Subject& subject, borrow::RegionShapes& shapes, borrow::Summaries& closures) {
  const borrow::FlowGraph graph = borrow::build_flow_graph(subject);
  if (Survey* survey = subject.items().survey()) survey_moves(subject, graph, *survey);
  borrow::Reported reported(graph.accesses.size());
  borrow::check_moves(subject, graph, reported);
  std::vector<borrow::CaptureMutations> mutations = borrow::check_mutability(subject, graph, closures, reported);
  // What a function promotes has no variables, and the types that it names are checked with the function.
  if (subject.is_promoted && subject.function.source.def->kind != DefKind::Const) return;
  borrow::Typing typing;
  const borrow::Assumptions assumptions = borrow::infer_regions(subject, graph, shapes, closures, typing);
  borrow::check_loans(subject, graph, typing, reported);
  if (const ClosureDef* closure = subject.closure()) {
    borrow::ClosureSummary& summary = closures[closure] = borrow::summarize_regions(subject, typing, assumptions);
    summary.mutations = std::move(mutations);
  } else if (!subject.is_promoted) {
    borrow::check_universal_regions(subject, typing, assumptions);
  }
}

}  // namespace

void check_borrows(Traits& traits, const ir::Function& function,
                   std::span<const std::unique_ptr<ir::Function>> closures) {
  const Environment environment = {function.source.def, function.source.variant};
  borrow::RegionShapes shapes(traits.items());
  borrow::Summaries summaries;
  for (const std::unique_ptr<ir::Function>& closure : closures) {
    check_body({traits, *closure, environment}, shapes, summaries);
  }
  check_body({traits, function, environment}, shapes, summaries);
}

void check_promoted(Traits& traits, const ir::Function& promoted) {
  borrow::RegionShapes shapes(traits.items());
  borrow::Summaries summaries;
  check_body({traits, promoted, {promoted.source.def, promoted.source.variant}, true}, shapes, summaries);
}

}  // namespace polyc
