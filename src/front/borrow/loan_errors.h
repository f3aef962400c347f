#pragma once

#include <optional>
#include <string>

#include "front/borrow/liveness.h"

namespace polyc::borrow {

/// Words the errors about borrows, and finds out why a borrow lasts as long as it does.
class LoanErrors {
 public:
  LoanErrors(const Subject& subject, const FlowGraph& graph, const Typing& typing, Liveness& liveness)
      : subject_(subject), graph_(graph), typing_(typing), liveness_(liveness) {}

  void report_conflict(const Access& loan, const Access& access);
  /// `death` is the end of the borrowed local's storage; null if that is the end of the function.
  void report_dangling(const Access& loan, const Access* death);

 private:
  /// What keeps a borrow alive at some point.
  struct Reason {
    const Access* later_use = nullptr;
    /// Why it must outlive the whole body.
    std::optional<Cause> escape;
    bool is_static = false;
  };

  Reason explain(const Access& loan, const Access* at);
  const Access* next_use(ir::LocalId local, const Access& from) const;
  void add_reason(Diagnostic& diagnostic, const Reason& reason, const std::string& borrow) const;
  /// Whether a closure writes through a reference whose variable is immutable.
  bool is_unique(const Access& borrow) const;
  Diagnostic& start_conflict(const Access& loan, const Access& access);
  void report_returned(const Access& loan, Span returned);
  std::string name(const Place& place) const { return describe(subject_, place); }

  const Subject& subject_;
  const FlowGraph& graph_;
  const Typing& typing_;
  Liveness& liveness_;
};

}  // namespace polyc::borrow
