// The one list of passes. Every goal runs a stretch of it.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "base/ir/module.h"
#include "base/support/diagnostics.h"
#include "middle/cut/decision.h"

namespace polyc::middle {

/// Neighbouring passes, between which no goal stops. They run in this order.
enum class PassGroup : std::uint8_t { Instantiate, Plan, Schedule, Simplify, Finish };

struct PassContext {
  Types& types;
  Diagnostics& diagnostics;                ///< Passes only warn.
  std::map<std::string, Plan> plans = {};  ///< By `ir::Kernel::overload_name`. They override what is asked for.
  /// Gets the module's text after the last pass. That is before it is verified, to show what the verifier rejects.
  std::string* dump = nullptr;
  cut::Observer observe_cut = {};
};

/// Runs the groups from `first` to `last`, both included, and verifies the module after each pass.
void run_passes(ir::Module& module, const PassContext& context, PassGroup first, PassGroup last);

}  // namespace polyc::middle
