#include "driver/jit/rust_code.h"

#include <algorithm>
#include <utility>

#include "back/rust/build.h"
#include "back/rust/toolchain.h"
#include "base/system/files.h"
#include "driver/jit/digest.h"
#include "driver/jit/program.h"
#include "driver/jit/runtime_headers.h"

namespace polyc::jit {

void add_rust_code(Translation& translation, Compilation& compilation) {
  emit::Loadable& code = translation.code;
  if (code.rust.functions.empty()) return;
  rust::Product product =
      rust::build({code.rust, runtime_headers(), {}, rust::PtxNeed::IfPossible}, compilation.diagnostics);
  for (const std::string& file : product.inputs) {
    translation.inputs.push_back({file, digest_of(read_source(file).value_or(""))});
  }
  code.cpu = emit::with_rust_library(code.cpu, product.library_prefix);
  code.rust_library = std::move(product.library);
  code.ptx = std::move(product.ptx);
  code.ptx_entries = std::move(product.entries);
  code.why_no_ptx = std::move(product.why_no_ptx);
}

bool may_gain_ptx(const emit::Loadable& code) { return !code.why_no_ptx.empty() && rust::find_cuda_toolkit(); }

CudaImage image_with_rust(const emit::Loadable& code, std::span<const std::string> entries) {
  if (code.ptx.empty()) throw poly::Error(code.why_no_ptx);
  CudaImage image = {.bytes = code.ptx};
  for (const std::string& entry : entries) {
    // A kernel has two instances, which a test doesn't.
    const std::size_t arguments = entry.find('<');
    auto index =
        static_cast<std::size_t>(std::ranges::find(code.entries, entry.substr(0, arguments)) - code.entries.begin());
    if (arguments != std::string::npos) index = 2 * index + (entry.ends_with("General>") ? 1 : 0);
    image.symbols.push_back(code.ptx_entries.at(index));
  }
  return image;
}

}  // namespace polyc::jit
