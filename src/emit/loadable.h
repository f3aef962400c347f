// A module's code for a JIT, which compiles one entry of it at a time and makes the tables itself.
#pragma once

#include <string>
#include <vector>

#include "emit/device_code.h"

namespace polyc::emit {

struct Loadable {
  std::string cuda;
  std::string cpu;
  MessageTables tables;
  bool prints = false;
  /// The full C++ name of each kernel or test. A kernel's is a template over its `Layout`, so that only the instance
  /// that is named gets compiled.
  std::vector<std::string> entries;
};

Loadable print_loadable(const ir::Module& module, const Sources& sources);

}  // namespace polyc::emit
