// The programs that build Rust into a kernel. What goes wrong is thrown as a `SystemError`.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "base/system/process.h"

namespace polyc::rust {

struct Toolchain {
  /// Finds the tools, and makes sure that they all have one version of LLVM.
  static Toolchain find();

  int llvm_version = 0;
  std::string cargo;
  std::string clang;
  std::string llvm_link;
  std::string opt;
  std::string llc;
  std::string llvm_ar;
};

/// The folder of a CUDA toolkit, whose headers and library of functions clang needs.
std::optional<std::filesystem::path> find_cuda_toolkit();
std::filesystem::path libdevice_of(const std::filesystem::path& toolkit);

/// Gives what the program wrote. If it fails, the error says that it could not `task`.
std::string run_tool(const CommandLine& command, std::string_view task);

std::string read_product(const std::filesystem::path& file);
void write_input(const std::filesystem::path& file, std::string_view text);

}  // namespace polyc::rust
