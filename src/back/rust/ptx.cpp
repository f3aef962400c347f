// The kernels, with the Rust code inlined, as PTX.
#include <fmt/format.h>

#include <string_view>

#include "back/rust/back_ends.h"
#include "back/rust/ptx_text.h"
#include "back/rust/retarget.h"
#include "base/system/files.h"

namespace polyc::rust {
namespace {

/// The oldest that CUDA 13 runs. The driver finishes the PTX for the card at hand.
constexpr std::string_view kArchitecture = "sm_75";
constexpr std::string_view kPtxVersion = "+ptx81";

void compile_kernels(const std::string& kernels, std::span<const EmbeddedFile> headers,
                     const std::filesystem::path& toolkit, const Workbench& bench) {
  std::vector<OutputFile> files = {{bench.folder / "kernels.cu", kernels}};
  for (const EmbeddedFile& header : headers) files.push_back({bench.folder / "include" / header.stem, header.text});
  write_files(files);
  CommandLine command = {bench.tools.clang, "-x", "cuda", "--cuda-device-only", "--cuda-path=" + toolkit.string()};
  const auto add = [&](const CommandLine& more) { command.insert(command.end(), more.begin(), more.end()); };
  add({fmt::format("--cuda-gpu-arch={}", kArchitecture), fmt::format("--cuda-feature={}", kPtxVersion)});
  add({"-std=c++20", "-ffp-contract=off", "-fno-strict-aliasing", "-w", "-I", bench.folder / "include"});
  // The passes wait until the Rust code is there too.
  add({"-O3", "-Xclang", "-disable-llvm-passes", "-c", "-emit-llvm"});
  add({bench.folder / "kernels.cu", "-o", bench.folder / "kernels.bc"});
  run_tool(command, "compile the kernels");
}

}  // namespace

Ptx make_ptx(const std::string& module, const std::string& kernels, std::span<const EmbeddedFile> headers,
             const std::filesystem::path& toolkit, const Workbench& bench) {
  const auto& [tools, folder] = bench;
  write_input(folder / "gpu.ll", moved_to_gpu(module, bench));
  compile_kernels(kernels, headers, toolkit, bench);
  run_tool({tools.llvm_link, "--only-needed", "--internalize", "--suppress-warnings", folder / "kernels.bc",
            folder / "gpu.ll", libdevice_of(toolkit), "-o", folder / "linked.bc"},
           "link the Rust code with the kernels");

  const std::string processor = fmt::format("-mcpu={}", kArchitecture);
  CommandLine optimise = {tools.opt, "-O3", processor, folder / "linked.bc", "-o", folder / "optimised.bc"};
  // As nvcc has them, for the `sqrtf` of a user's header. An older LLVM has no way to ask.
  if (tools.llvm_version >= 21) {
    optimise.insert(optimise.end(), {"-nvvm-reflect-add=__CUDA_PREC_SQRT=1", "-nvvm-reflect-add=__CUDA_PREC_DIV=1"});
  }
  run_tool(optimise, "optimise the kernels");
  run_tool({tools.llc, "-O3", processor, fmt::format("-mattr={}", kPtxVersion), "-nvptx-fma-level=0",
            "-asm-verbose=false", folder / "optimised.bc", "-o", folder / "kernels.ptx"},
           "make PTX of the kernels");
  return finished_ptx(read_product(folder / "kernels.ptx"));
}

}  // namespace polyc::rust
