// Walks forwards from each borrow, for as long as its region lasts.
#include "front/borrow/loans.h"

#include <algorithm>
#include <set>
#include <unordered_set>
#include <utility>

#include "front/borrow/liveness.h"
#include "front/borrow/loan_errors.h"
#include "front/borrow/walker.h"

namespace polyc::borrow {
namespace {

/// Up to this many accesses, asking the region about each is cheaper than a walk.
constexpr std::size_t kFewAccesses = 8;

bool conflicts(const Access& loan, const Access& access) {
  if (access.kind == AccessKind::Mention) return false;
  if (access.kind == AccessKind::Length) {
    // An index goes on to use the element, which answers for both. A borrowed element leaves the length free to read.
    const bool is_tested = access.stmt->operands.back().is_tested();
    if (!is_tested || loan.place.steps.size() > access.place.steps.size()) return false;
  }
  if (access.kind == AccessKind::Activate && access.borrow == loan.borrow) return false;
  const bool is_shared = loan.kind == AccessKind::Borrow;
  const bool is_reserved = loan.point <= access.point && access.point <= loan.reserved_until;
  if (!access.is_exclusive() && (is_shared || is_reserved)) return false;
  if (access.kind == AccessKind::Reserve && is_shared) return false;
  // These touch a reference, and not what it refers to.
  const bool is_shallow = access.kind == AccessKind::Write || access.is_storage() || access.kind == AccessKind::Tag;
  if (is_shallow && loan.place.derefs(access.place.steps.size()) != 0) return false;
  return overlap(loan.place, access.place);
}

/// After it, the loan's path leads somewhere else.
bool ends(const Access& loan, const Access& access) {
  return access.is_storage() || (access.kind == AccessKind::Write && covers(access.place, loan.place));
}

struct Conflict {
  AccessId access = 0;
  AccessId loan = 0;

  auto operator<=>(const Conflict&) const = default;
};

class LoanChecker {
 public:
  LoanChecker(const Subject& subject, const FlowGraph& graph, const Typing& typing, const Reported& reported)
      : subject_(subject),
        graph_(graph),
        typing_(typing),
        reported_(reported),
        liveness_(graph, typing),
        walker_(graph),
        errors_(subject, graph, typing, liveness_) {}

  void run() {
    for (AccessId id = 0; id < graph_.accesses.size(); ++id) {
      const Access& access = graph_.accesses[id];
      // What is behind a shared reference can't be changed through this path anyway.
      if (access.is_borrow() && access.place.is_local() && !access.place.is_behind_shared_reference()) follow(id);
    }
    report_conflicts();
  }

 private:
  /// In Rust, `&mut s[a..b]` borrows `s` before it evaluates the bounds, which the IR computes first.
  void check_bounds_of_range(AccessId id) {
    const Access& loan = graph_.accesses[id];
    const std::optional<std::size_t> step = loan.place.range_step();
    if (!step) return;
    const ir::Expr& range = *loan.place.steps[*step];
    const std::vector<AccessId>& all = graph_.by_local[loan.place.local()];
    for (auto earlier = std::ranges::lower_bound(all, id); earlier != all.begin();) {
      const Access& access = graph_.accesses[*--earlier];
      if (access.kind == AccessKind::Length) continue;
      if (access.span.begin < range.base().span.end || access.span.end > range.span.end) return;
      if (conflicts(loan, access)) conflicts_.push_back({*earlier, id});
    }
  }

  void follow(AccessId id) {
    const Access& loan = graph_.accesses[id];
    const auto region = typing_.borrows.find(loan.borrow);
    if (region == typing_.borrows.end()) return;
    check_bounds_of_range(id);
    const RegionValue& value = liveness_.value_of(region->second);
    const std::span<const AccessId> watched =
        (loan.kind == AccessKind::Borrow ? graph_.exclusive_by_local : graph_.by_local)[loan.place.local()];
    const auto is_inside = [&](AccessId other) { return value.contains(graph_.accesses[other].point); };
    if (!value.is_everywhere && watched.size() <= kFewAccesses && std::ranges::none_of(watched, is_inside)) return;

    const Access* death = nullptr;
    walker_.reset();
    const auto visit = [&](AccessId next) {
      const Access& access = graph_.accesses[next];
      const bool is_same_statement = access.point == loan.point && next > id;
      if (!is_same_statement && conflicts(loan, access)) {
        if (!access.is_storage()) conflicts_.push_back({next, id});
        if (access.is_storage() && death == nullptr) death = &access;
      }
      return !ends(loan, access);
    };
    const auto extent = [&](const BasicBlock& /*block*/, Point point, Point limit) {
      return value.run_end(point == loan.point ? point + 1 : point, limit);
    };
    const bool has_left = walker_.walk(id, watched, visit, extent);
    if (reported_[id] || (death != nullptr && !reported_deaths_.insert(death).second)) return;
    if (death != nullptr || (has_left && value.is_everywhere && dies_on_return(loan.place))) {
      errors_.report_dangling(loan, death);
    }
  }

  /// The temporaries that a constant refers to become part of it.
  bool dies_on_return(const Place& place) const {
    const bool is_constant = subject_.function.source.def->kind == DefKind::Const;
    return place.derefs() == 0 && !(is_constant && subject_.is_temporary(place.local()));
  }

  /// One error for each statement and variable, and one for both phases of a borrow.
  void report_conflicts() {
    std::ranges::sort(conflicts_);
    std::set<std::pair<Span, ir::LocalId>> statements;
    std::unordered_set<const ir::Expr*> borrows;
    for (const Conflict conflict : conflicts_) {
      const Access& access = graph_.accesses[conflict.access];
      if (access.kind == AccessKind::Activate && borrows.contains(graph_.accesses[conflict.loan].borrow)) continue;
      if (access.borrow != nullptr && !borrows.insert(access.borrow).second) continue;
      if (!statements.emplace(access.stmt->span, access.place.local()).second || reported_[conflict.access]) continue;
      errors_.report_conflict(graph_.accesses[conflict.loan], access);
    }
  }

  const Subject& subject_;
  const FlowGraph& graph_;
  const Typing& typing_;
  const Reported& reported_;
  Liveness liveness_;
  Walker walker_;
  LoanErrors errors_;
  std::vector<Conflict> conflicts_;
  /// A variable that dies too early is one mistake, however many borrows it leaves.
  std::unordered_set<const Access*> reported_deaths_;
};

}  // namespace

void check_loans(const Subject& subject, const FlowGraph& graph, const Typing& typing, const Reported& reported) {
  if (!typing.borrows.empty()) LoanChecker(subject, graph, typing, reported).run();
}

}  // namespace polyc::borrow
