// Builds the crates that a program calls: into its kernels for the GPU, and as a library for the CPU.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "back/emit/rust_program.h"
#include "base/support/diagnostics.h"
#include "base/support/embedded.h"

namespace polyc::rust {

enum class PtxNeed : std::uint8_t {
  None,
  IfPossible,  ///< Any failure to make it is left in `Product::why_no_ptx`.
  Wanted,      ///< Only the lack of a CUDA toolkit is.
};

struct Request {
  const emit::RustProgram& program;
  std::span<const EmbeddedFile> runtime_headers;
  /// Where cargo may keep its work for the next time. If empty, nothing is kept.
  std::filesystem::path folder;
  PtxNeed ptx = PtxNeed::Wanted;
};

struct Product {
  std::string library;
  std::string library_prefix;  ///< For `emit::with_rust_library`.
  std::string ptx;
  std::vector<std::string> entries;  ///< Those of `emit::RustProgram::kernels`, by their names in the PTX.
  std::string why_no_ptx;
  std::vector<std::string> inputs;  ///< The crates' files.
};

/// A declaration that doesn't match its crate is added to `errors`, and then there is no product. For a tool that is
/// missing or fails, throws `SystemError`.
Product build(const Request& request, std::vector<Diagnostic>& errors);

}  // namespace polyc::rust
