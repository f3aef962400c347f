// Tells the calls that a helper makes for one of its callers from those that it makes for another.
#pragma once

#include <map>
#include <memory>

#include "base/ir/ir.h"

namespace polyc::middle::plan {

class InlinedCall;

/// A call in a user's function, under the calls that lead to it from the kernel. The root stands for the launch.
class CallSite {
 public:
  explicit CallSite(CallSite* caller = nullptr) : caller_(caller) {}

  /// The call at `span` in what this one calls.
  CallSite& inner(Span span);

  void pass_over();
  bool is_passed_over() const { return is_passed_over_; }
  bool leads_to_passed_over() const { return leads_to_passed_over_; }

 private:
  CallSite* caller_;
  std::map<Span, std::unique_ptr<CallSite>> inner_;
  bool is_passed_over_ = false;
  bool leads_to_passed_over_ = false;
};

/// How a kernel comes to run some code.
struct CallContext {
  CallSite* caller = nullptr;  ///< Null for any caller, with nothing passed over.
  /// The library's calls lose their spans when they are expanded, so they go by the user's call around them.
  bool is_in_library = false;
  double times = 1;  ///< How often the loops around the code run it.
  bool is_in_costly_variant = false;
  const InlinedCall* inlined = nullptr;  ///< In a trace: the copy that holds the code.

  /// Of a `Dispatch`, or a statement that is a call.
  CallSite* site_of(const ir::Stmt& call) const;
  CallContext in_callee_of(const ir::Stmt& call) const;
};

}  // namespace polyc::middle::plan
