#include "front/borrow/mutability.h"

#include <algorithm>
#include <map>
#include <string>
#include <utility>

#include "front/borrow/codes.h"

namespace polyc::borrow {
namespace {

class MutabilityChecker {
 public:
  MutabilityChecker(const Subject& subject, const Summaries& closures) : subject_(subject), closures_(closures) {
    if (subject.closure() != nullptr) mutations_.resize(subject.closure()->capture_types.size());
  }

  /// Whether the access is allowed.
  bool check(const Access& access) {
    if (access.capture.closure != nullptr) return check_capture(access);
    if (access.kind == AccessKind::Write)
      return (access.is_definition() && access.place.is_local()) || require(access.place, 0, {access.span, true});
    if (access.kind != AccessKind::BorrowMut && access.kind != AccessKind::Reserve) return true;
    return require(access.place, 0, {access.span, false});
  }

  /// One `mut` mends all the borrows of a variable, so several are one mistake, in its declaration.
  std::vector<CaptureMutations> finish() {
    for (const auto& [local, borrows] : immutable_borrows_) {
      const auto& [place, first] = borrows.front();
      const bool is_alone = borrows.size() == 1;
      Diagnostic& diagnostic =
          error(place, is_alone ? first : Mutation{subject_.local(local).span}, immutability_of(place));
      if (!is_alone) {
        for (const auto& borrow : borrows) diagnostic.label(borrow.second.span, "borrowed as mutable here");
      }
      propose_mut(diagnostic, place);
    }
    return std::move(mutations_);
  }

 private:
  bool check_capture(const Access& access) {
    const auto summary = closures_.find(access.capture.closure);
    if (summary == closures_.end()) return true;
    const CaptureMutations& mutations = summary->second.mutations[access.capture.index];
    if (mutations[0] && !require_mutable_original(access.place, *mutations[0])) return false;
    if (!access.is_borrow()) return true;
    if (mutations[1] && !require(access.place, 0, *mutations[1])) return false;
    return !mutations[2] || require(access.place, 1, *mutations[2]);
  }

  /// A closure changes its own copy, which is as mutable as the variable, however the closures between them hold it.
  bool require_mutable_original(const Place& place, Mutation mutation) {
    const auto step = capture_step(subject_, place);
    if (!step) return require(place.derefs() == 0 ? place : place.prefix(0), 0, mutation);
    std::optional<Mutation>& first = mutations_[place.steps[*step]->field()][0];
    if (!first) first = mutation;
    return true;
  }

  /// Checks a mutation of what lies `further_derefs` mutable references beyond `place`.
  bool require(const Place& place, std::size_t further_derefs, Mutation mutation) {
    if (place.is_behind_shared_reference()) return report_behind_reference(place, mutation);
    if (const auto step = capture_step(subject_, place)) {
      CaptureMutations& mutations = mutations_[place.steps[*step]->field()];
      std::optional<Mutation>& first = mutations[std::min(place.derefs(*step) + further_derefs, mutations.size() - 1)];
      if (!first) first = mutation;
      return true;
    }
    if (place.derefs() + further_derefs != 0 || (!place.is_local() && !place.is_static())) return true;
    if (!place.is_local()) {
      // Only what has no size, as in `&mut []`, is promoted for a mutable borrow.
      if (place.root->function != nullptr) return true;
      error(place, mutation, fmt::format("as {} is an immutable static item", describe(subject_, place.prefix(0))));
      return false;
    }
    return subject_.local(place.local()).is_mutable || report_immutable_variable(place, mutation);
  }

  bool report_behind_reference(const Place& place, Mutation mutation) {
    std::size_t step = place.steps.size() - 1;
    while (!is_shared_deref(*place.steps[step])) --step;
    const Place reference = place.prefix(step);
    Diagnostic& diagnostic = error(place, mutation, "as it is behind a `&` reference");
    if (const std::string name = describe(subject_, reference, ""); !name.empty()) {
      diagnostic.caret(fmt::format("{} is a `&` reference, so what it refers to cannot be changed", name));
      if (step == 0 && place.is_local())
        diagnostic.label(subject_.local(place.local()).span, "consider making this a `&mut` reference");
    }
    return false;
  }

  bool report_immutable_variable(const Place& place, Mutation mutation) {
    if (mutation.is_assignment) {
      propose_mut(error(place, mutation, immutability_of(place)), place);
    } else {
      immutable_borrows_[place.local()].emplace_back(place, mutation);
    }
    return false;
  }

  std::string immutability_of(const Place& place) const {
    const std::string variable = place.steps.empty() ? "it" : describe(subject_, place.prefix(0));
    return fmt::format("as {} is not declared as mutable", variable);
  }

  void propose_mut(Diagnostic& diagnostic, const Place& place) const {
    const Span span = subject_.local(place.local()).span;
    diagnostic.fix("make this binding mutable", {span.file, span.begin, span.begin}, "mut ");
  }

  Diagnostic& error(const Place& place, Mutation mutation, const std::string& reason) {
    const std::string name = describe(subject_, place, "this data");
    Diagnostics& diagnostics = subject_.diagnostics();
    if (mutation.is_assignment) {
      return diagnostics.error(codes::kAssignToImmutable, mutation.span, "cannot assign to {}, {}", name, reason);
    }
    return diagnostics.error(codes::kBorrowImmutable, mutation.span, "cannot borrow {} as mutable, {}", name, reason);
  }

  const Subject& subject_;
  const Summaries& closures_;
  std::vector<CaptureMutations> mutations_;
  std::map<ir::LocalId, std::vector<std::pair<Place, Mutation>>> immutable_borrows_;
};

}  // namespace

std::vector<CaptureMutations> check_mutability(const Subject& subject, const FlowGraph& graph,
                                               const Summaries& closures, Reported& reported) {
  MutabilityChecker checker(subject, closures);
  for (AccessId id = 0; id < graph.accesses.size(); ++id) {
    if (!reported[id]) reported[id] = !checker.check(graph.accesses[id]);
  }
  return checker.finish();
}

}  // namespace polyc::borrow
