#include "middle/plan/call_site.h"

#include "middle/analysis/inliner.h"

namespace polyc::middle::plan {

CallSite& CallSite::inner(Span span) {
  std::unique_ptr<CallSite>& site = inner_[span];
  if (site == nullptr) site = std::make_unique<CallSite>(this);
  return *site;
}

void CallSite::pass_over() {
  is_passed_over_ = true;
  for (CallSite* site = caller_; site != nullptr; site = site->caller_) site->leads_to_passed_over_ = true;
}

CallSite* CallContext::site_of(const ir::Stmt& call) const {
  return caller == nullptr || is_in_library ? caller : &caller->inner(call.span);
}

CallContext CallContext::in_callee_of(const ir::Stmt& call) const {
  return {site_of(call), is_supplied(*call.value().function), times, is_in_costly_variant};
}

}  // namespace polyc::middle::plan
