// From the crates' LLVM IR to machine code. Files on the way are left in the `folder`.
#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "back/rust/toolchain.h"
#include "base/support/embedded.h"

namespace polyc::rust {

struct Workbench {
  Toolchain tools;
  std::filesystem::path folder;

  /// Runs `passes` on a module's text.
  std::string optimised(const std::string& module, const std::string& passes) const;
  /// Gives a module's text with functions renamed. Each rule is a regular expression for whole names, and the new
  /// name, in which `\1` is the first group.
  std::string renamed(const std::string& module, const std::map<std::string, std::string>& rules) const;

 private:
  std::string run_opt(const std::string& module, const CommandLine& options) const;
};

/// Leaves what the entries reach, with no debug information and no unwinding.
std::string trimmed(const std::string& module, const Workbench& bench);

/// A static library, whose only symbols are the entries, under `prefix`.
std::string make_library(const std::string& module, const std::string& prefix, const Workbench& bench);

struct Ptx {
  std::string text;
  std::vector<std::string> entries;  ///< In the order of `poly_entries`.
};

/// Compiles `kernels`, which include the runtime's `headers`, and inlines the module into them.
Ptx make_ptx(const std::string& module, const std::string& kernels, std::span<const EmbeddedFile> headers,
             const std::filesystem::path& toolkit, const Workbench& bench);

}  // namespace polyc::rust
