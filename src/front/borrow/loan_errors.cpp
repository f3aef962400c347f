#include "front/borrow/loan_errors.h"

#include "front/borrow/codes.h"

namespace polyc::borrow {
namespace {

const char* mutability(const Access& borrow) { return borrow.kind == AccessKind::Borrow ? "immutable" : "mutable"; }

}  // namespace

LoanErrors::Reason LoanErrors::explain(const Access& loan, const Access* at) {
  Reason reason;
  typing_.constraints.search(typing_.borrows.at(loan.borrow), [&](RegionId region, Cause cause) {
    if (typing_.constraints.is_universal(region)) {
      reason.escape = cause;
      reason.is_static = region == kStaticRegion;
      return Constraints::Step::Stop;
    }
    const auto holder = at != nullptr ? liveness_.live_holder(region, at->point) : std::nullopt;
    if (!holder || reason.later_use != nullptr) return Constraints::Step::Continue;
    reason.later_use = next_use(*holder, *at);
    // A temporary may only be carrying the value out of the function.
    return subject_.is_temporary(*holder) ? Constraints::Step::Continue : Constraints::Step::Stop;
  });
  return reason;
}

const Access* LoanErrors::next_use(ir::LocalId local, const Access& from) const {
  const Access* in_next_iteration = nullptr;
  for (const AccessId id : graph_.by_local[local]) {
    const Access& access = graph_.accesses[id];
    if (access.is_definition()) continue;
    if (access.point >= from.point) return &access;
    if (in_next_iteration == nullptr && id >= graph_.blocks[from.block].earliest_reachable) in_next_iteration = &access;
  }
  return in_next_iteration;
}

void LoanErrors::add_reason(Diagnostic& diagnostic, const Reason& reason, const std::string& borrow) const {
  if (reason.escape && reason.escape->span.end != 0) {
    const char* what = reason.escape->kind == Cause::Kind::Return ? "returning this value" : "this";
    diagnostic.label(reason.escape->span, fmt::format("{} requires that the {} lasts {}", what, borrow,
                                                      reason.is_static ? "for `'static`" : "beyond the call"));
  } else if (reason.later_use != nullptr) {
    const bool is_temporary = subject_.is_temporary(reason.later_use->place.local());
    diagnostic.label(is_temporary ? reason.later_use->stmt->span : reason.later_use->span, borrow + " later used here");
  }
}

bool LoanErrors::is_unique(const Access& borrow) const {
  return borrow.capture.closure != nullptr && borrow.kind == AccessKind::BorrowMut &&
         !subject_.local(borrow.place.local()).is_mutable;
}

Diagnostic& LoanErrors::start_conflict(const Access& loan, const Access& access) {
  Diagnostics& diagnostics = subject_.diagnostics();
  const Span span = access.span;
  const std::string place = name(access.place);
  switch (access.kind) {
    case AccessKind::Write:
      return diagnostics.error(codes::kAssignWhileBorrowed, span, "cannot assign to {} because it is borrowed", place)
          .caret(place + " is assigned to here");
    case AccessKind::Move:
      return diagnostics.error(codes::kMoveWhileBorrowed, span, "cannot move out of {} because it is borrowed", place)
          .caret(place + " is moved here");
    case AccessKind::Copy:
    case AccessKind::Length:
    case AccessKind::Tag:
      return diagnostics.error(codes::kUseWhileBorrowed, span, "cannot use {} because it was mutably borrowed", place)
          .caret("use of borrowed " + name(loan.place));
    default: break;
  }
  if (is_unique(loan) && is_unique(access)) {
    return diagnostics.error(codes::kTwoUniqueClosures, span,
                             "two closures require unique access to {} at the same time", place);
  }
  if (is_unique(access)) {
    return diagnostics.error(codes::kClosureNeedsUniqueAccess, span,
                             "closure requires unique access to {} but it is already borrowed", place);
  }
  if (is_unique(loan)) {
    return diagnostics.error(codes::kClosureHasUniqueAccess, span,
                             "cannot borrow {} as {} because previous closure requires unique access", place,
                             mutability(access));
  }
  if (loan.kind == AccessKind::Borrow || access.kind == AccessKind::Borrow) {
    return diagnostics
        .error(codes::kMutableAndSharedBorrow, span, "cannot borrow {} as {} because it is also borrowed as {}", place,
               mutability(access), mutability(loan))
        .caret(fmt::format("{} borrow occurs here", mutability(access)));
  }
  return diagnostics
      .error(codes::kTwoMutableBorrows, span, "cannot borrow {} as mutable more than once at a time", place)
      .caret(&loan == &access ? "it is still borrowed from the previous iteration of the loop"
                              : "second mutable borrow occurs here");
}

void LoanErrors::report_conflict(const Access& loan, const Access& access) {
  Diagnostic& diagnostic = start_conflict(loan, access);
  if (loan.span != access.span) {
    diagnostic.label(loan.span, fmt::format("{} borrow of {} {}occurs here", mutability(loan), name(loan.place),
                                            loan.capture.closure != nullptr ? "by this closure " : ""));
  }
  add_reason(diagnostic, explain(loan, &access), "first borrow");
  if (loan.place.is_indexed() && access.place.is_indexed() && access.is_borrow()) {
    diagnostic.help("`split_at_mut` gives two parts that can be borrowed at once, and `swap` exchanges two elements");
  }
}

void LoanErrors::report_returned(const Access& loan, Span returned) {
  const ir::LocalId local = loan.place.local();
  std::string owner = "temporary value";
  if (!subject_.is_temporary(local)) {
    const char* kind = subject_.is_param(local) ? "function parameter" : "local variable";
    owner =
        fmt::format("{} {}", loan.place.steps.empty() ? kind : "local data", describe(subject_, loan.place, "here"));
  }
  const bool is_direct = returned == loan.span;
  Diagnostic& diagnostic = subject_.diagnostics()
                               .error(codes::kReturnsLocal, returned, "cannot return {} {}",
                                      is_direct ? "reference to" : "value referencing", owner)
                               .caret("this refers to data that the current function owns");
  if (!is_direct) diagnostic.label(loan.span, "it is borrowed here");
}

void LoanErrors::report_dangling(const Access& loan, const Access* death) {
  const Reason reason = explain(loan, death);
  const ir::LocalId local = loan.place.local();
  Diagnostics& diagnostics = subject_.diagnostics();
  const std::string place = name(loan.place);
  if (loan.capture.closure != nullptr && reason.escape && reason.escape->kind != Cause::Kind::Assignment) {
    Diagnostic& diagnostic = diagnostics
                                 .error(codes::kClosureOutlives, loan.span,
                                        "closure may outlive the current function, but it borrows {}", place)
                                 .help("write `move` before the closure, so that it owns what it captures");
    add_reason(diagnostic, reason, "borrow");
    return;
  }
  if (reason.escape && reason.escape->kind == Cause::Kind::Return) {
    report_returned(loan, reason.escape->span);
    return;
  }
  if (subject_.is_temporary(local)) {
    const Span span = subject_.local(local).span.end != 0 ? subject_.local(local).span : loan.span;
    add_reason(diagnostics.error(codes::kTemporaryDropped, span, "temporary value dropped while borrowed")
                   .caret("this temporary value is freed at the end of its statement")
                   .help("give the value a longer life with a `let` binding"),
               reason, "borrow");
    return;
  }
  Diagnostic& diagnostic =
      diagnostics
          .error(codes::kDoesNotLiveLongEnough, loan.capture.closure != nullptr ? loan.place.written_span() : loan.span,
                 "{} does not live long enough", place)
          .caret("borrowed value does not live long enough");
  if (!capture_step(subject_, loan.place)) {
    diagnostic.label(subject_.local(local).span,
                     "declared here, and dropped at the end of its scope while still borrowed");
  }
  add_reason(diagnostic, reason, "borrow");
}

}  // namespace polyc::borrow
