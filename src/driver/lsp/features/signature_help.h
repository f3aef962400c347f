#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "driver/lsp/analysis/workspace.h"

namespace polyc::lsp {

struct CallHelp {
  std::string label;
  std::vector<std::pair<std::size_t, std::size_t>> params;  ///< Their bytes in `label`. A receiver is left out.
  std::uint32_t active = 0;
  std::string doc;
};

/// For the call around the cursor: one for each variant that it may run.
std::vector<CallHelp> signature_help(Workspace& workspace, const std::string& path, std::string_view text,
                                     std::uint32_t offset);

}  // namespace polyc::lsp
