// The part of an entry that gives its cells stand-ins for the buffers whose atomic updates are combined.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "back/emit/device_code.h"
#include "back/emit/writer.h"
#include "base/ir/module.h"

namespace polyc::emit {

struct CombinedScope {
  const ir::Kernel& kernel;
  Target target;
  std::string launch;
  std::string part;  ///< On the CPU, the name under which the body gets some of those cells.
  /// For each of the kernel's parameters, the name of its pointer, which the stand-in takes, and of its length.
  std::vector<std::pair<std::string, std::string>> slots;
};

/// Prints a call of `combine_updates` around what `print_body` does.
void print_combined(Writer& out, const DeviceCode& code, const CombinedScope& scope,
                    const std::function<void()>& print_body);

}  // namespace polyc::emit
