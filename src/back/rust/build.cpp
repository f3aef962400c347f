#include "back/rust/build.h"

#include <optional>
#include <utility>

#include "back/rust/back_ends.h"
#include "back/rust/cargo.h"
#include "back/rust/entries.h"
#include "back/rust/prebuilt.h"
#include "base/system/files.h"
#include "base/system/process.h"

namespace polyc::rust {
namespace {

void add_ptx(Product& product, const std::string& module, const Request& request, const Workbench& bench) try {
  const std::optional<std::filesystem::path> toolkit = find_cuda_toolkit();
  if (request.ptx == PtxNeed::None) {
    product.why_no_ptx = "polyc was run with --no-ptx";
  } else if (!toolkit) {
    product.why_no_ptx = "kernels that call Rust need the CUDA toolkit to run on a GPU; name its folder in CUDA_HOME";
  } else {
    Ptx ptx = make_ptx(module, request.program.kernels, request.runtime_headers, *toolkit, bench);
    product.ptx = std::move(ptx.text);
    product.entries = std::move(ptx.entries);
  }
} catch (const SystemError& failure) {
  if (request.ptx == PtxNeed::Wanted) throw;
  product.why_no_ptx = failure.what();
}

Product run_tools(const Request& request, std::vector<Diagnostic>& errors) {
  const Toolchain tools = Toolchain::find();
  const std::string parent = environment("TMPDIR");
  const TemporaryFolder scratch(parent.empty() ? "/tmp" : parent, "polyc-rust-");
  // An absolute path can't be taken for an option.
  const Workbench bench = {tools, std::filesystem::absolute(scratch.path())};
  const auto wrapper = request.folder.empty() ? bench.folder / "wrapper" : std::filesystem::absolute(request.folder);

  BuiltCrates crates = build_crates(request.program.crates, wrapper, tools);
  Diagnostics diagnostics;
  const std::string whole = with_entries(crates.ir, request.program.functions, diagnostics);
  for (Diagnostic& error : diagnostics.merged()) errors.push_back(std::move(error));
  if (diagnostics.has_errors()) return {};
  const std::string module = trimmed(whole, bench);

  // The lines before the target name temporary files.
  Product product = {.library_prefix = "poly_rust_" + short_digest(module.substr(module.find("\ntarget ") + 1)),
                     .inputs = std::move(crates.inputs)};
  product.library = make_library(module, product.library_prefix, bench);
  add_ptx(product, module, request, bench);
  return product;
}

}  // namespace

Product build(const Request& request, std::vector<Diagnostic>& errors) {
  const std::string store = environment("POLYC_RUST_PREBUILT");
  if (store.empty()) return run_tools(request, errors);
  if (std::optional<Product> found = find_prebuilt(store, request)) return std::move(*found);
  Product product = run_tools(request, errors);
  if (!product.library.empty()) keep_prebuilt(store, request, product);
  return product;
}

}  // namespace polyc::rust
