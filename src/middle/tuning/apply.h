#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>

#include "base/ir/module.h"
#include "base/support/diagnostics.h"
#include "middle/tuning/file.h"

namespace polyc::tuning {

/// Whether `plan` keeps all that `asked` names.
bool respects(const Plan& plan, const KernelOptions& asked);

/// What entries call the program whose main file is `path`.
std::string source_name(const std::string& path);

/// The plans that `file` has for the kernels of a concrete module, by overload. Sets their `tuned_for`, and warns of
/// what was tuned for another source or card. With no `card`, the first entry for any GPU serves, or else the CPU's.
/// `fingerprints` has one for each kernel.
std::map<std::string, Plan> find_plans(ir::Module& module, std::span<const std::string> fingerprints, const File& file,
                                       std::string_view source, std::string_view card, Diagnostics& diagnostics);

}  // namespace polyc::tuning
