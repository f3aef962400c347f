// Generated C++ to machine code: the second of the two steps that the cache keeps.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "back/emit/loadable.h"
#include "driver/jit/description.h"

namespace polyc::jit {

struct CudaImage {
  std::string bytes;                 ///< A CUBIN, or PTX for a GPU that is newer than NVRTC.
  std::vector<std::string> symbols;  ///< One for each entry that was asked for.
  std::string log;                   ///< With what ptxas counted.
};

/// An entry is named as C++ would name it, with its template arguments.
CudaImage compile_for_cuda(const emit::Loadable& code, std::span<const std::string> entries, int architecture);

/// Of the image's first entry.
Resources resources_of(const CudaImage& image);

/// What a library from `compile_for_cpu` exports: a `poly::Kernel::run_on_cpu` that returns false for a fault or an
/// exception. None crosses over, since the library may not have this program's C++ runtime: a third parameter gets
/// its text, from `malloc`.
inline constexpr const char* kCpuSymbol = "poly_run_cells";

/// Gives the bytes of a shared library.
std::string compile_for_cpu(const emit::Loadable& code, const std::string& entry);

}  // namespace polyc::jit
