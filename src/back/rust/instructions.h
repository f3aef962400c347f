// Single instructions of the host's IR, respelled for a GPU. None of LLVM's tools can do that.
#pragma once

#include <string>
#include <string_view>

namespace polyc::rust {

/// Replaces the instructions that a GPU lacks, or that LLVM would not make exact there, by calls of CUDA's library or
/// of intrinsics. Throws `SystemError` for one that nothing can replace.
std::string with_gpu_instructions(std::string_view module);

/// Gives the instruction that does, inside an entry, what this call of `poly_rust_context` does.
std::string reading_entry_context(const std::string& call);

}  // namespace polyc::rust
