#include "driver/cli/rust_code.h"

#include <utility>

#include "back/rust/build.h"
#include "driver/cli/compile_file.h"
#include "driver/jit/runtime_headers.h"

namespace polyc::cli {

bool add_rust_code(Compilation& compilation, const Arguments& arguments, const std::filesystem::path& folder,
                   bool wants_ptx) {
  emit::Files& files = compilation.files;
  if (files.rust.functions.empty()) return true;
  compilation.diagnostics.clear();  // The warnings have been printed.
  const rust::PtxNeed need = wants_ptx ? rust::PtxNeed::Wanted : rust::PtxNeed::None;
  rust::Product product = rust::build({files.rust, jit::runtime_headers(), folder, need}, compilation.diagnostics);
  print_diagnostics(compilation, arguments);
  if (compilation.error_count() != 0) return false;

  files.cpu = emit::with_rust_library(files.cpu, product.library_prefix);
  files.cuda = product.ptx.empty() ? emit::without_ptx(product.why_no_ptx)
                                   : emit::with_ptx(files.cuda, product.ptx, product.entries);
  files.library = std::move(product.library);
  compilation.linked_files.insert(compilation.linked_files.end(), product.inputs.begin(), product.inputs.end());
  return true;
}

}  // namespace polyc::cli
