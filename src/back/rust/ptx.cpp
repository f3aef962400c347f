// The kernels, with the Rust code inlined, as PTX.
#include <fmt/format.h>

#include <array>
#include <regex>
#include <string_view>
#include <utility>

#include "back/rust/back_ends.h"
#include "back/rust/llvm_text.h"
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
  Command command = {bench.tools.clang, "-x", "cuda", "--cuda-device-only", "--cuda-path=" + toolkit.string()};
  const auto add = [&](const Command& more) { command.insert(command.end(), more.begin(), more.end()); };
  add({fmt::format("--cuda-gpu-arch={}", kArchitecture), fmt::format("--cuda-feature={}", kPtxVersion)});
  add({"-std=c++20", "-ffp-contract=off", "-fno-strict-aliasing", "-w", "-I", bench.folder / "include"});
  // The passes wait until the Rust code is there too.
  add({"-O3", "-Xclang", "-disable-llvm-passes", "-c", "-emit-llvm"});
  add({bench.folder / "kernels.cu", "-o", bench.folder / "kernels.bc"});
  run_tool(command, "compile the kernels");
}

/// Respells the instructions that ptxas gets wrong, which the prelude's `opaque` can't keep out of a crate's code.
/// Each `selp` is untyped, as nvcc's are: ptxas would make a `max` of a signed one again.
void avoid_ptxas_faults(std::string& line) {
  static const std::array<std::pair<std::regex, const char*>, 4> spellings = {{
      {std::regex(R"(\tneg\.s16\s+(\S+), (\S+);)"), "mul.lo.s16 $1, $2, -1;"},
      {std::regex(R"(\tabs\.s(\d+)\s+(\S+), (\S+);)"),
       "{ .reg .pred p; .reg .b$1 m; setp.lt.s$1 p, $3, 0; mul.lo.s$1 m, $3, -1; selp.b$1 $2, m, $3, p; }"},
      {std::regex(R"(\tmax\.s32\s+(\S+), (\S+), (\S+);)"),
       "{ .reg .pred p; setp.lt.s32 p, $2, $3; selp.b32 $1, $3, $2, p; }"},
      {std::regex(R"(\tmin\.s32\s+(\S+), (\S+), (\S+);)"),
       "{ .reg .pred p; setp.lt.s32 p, $2, $3; selp.b32 $1, $2, $3, p; }"},
  }};
  for (const auto& [faulty, safe] : spellings) {
    if (std::regex_match(line, faulty)) line = std::regex_replace(line, faulty, safe);
  }
}

Ptx read_ptx(std::string text) {
  Ptx ptx;
  for (const char* remark : {"\t// begin inline asm\n", "\t// end inline asm\n"}) replace_all(text, remark, "");
  ptx.text = edit_lines(text, [&](std::string& line) {
    avoid_ptxas_faults(line);
    if (line.starts_with(".extern .func") && has(line, kDevicePrefix)) {
      throw SystemError(fmt::format("the Rust code calls `{}`, which a GPU lacks",
                                    line.substr(line.find(kDevicePrefix) + kDevicePrefix.size())));
    }
    if (!line.starts_with(".visible .global") || !has(line, " poly_entries[")) return;
    for (const std::string_view name : split_outside_brackets(enclosed(line, line.find('{')), ','))
      ptx.entries.emplace_back(name);
    line.clear();
  });
  return ptx;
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
  Command optimise = {tools.opt, "-O3", processor, folder / "linked.bc", "-o", folder / "optimised.bc"};
  // As nvcc has them, for the `sqrtf` of a user's header. An older LLVM has no way to ask.
  if (tools.llvm_version >= 21) {
    optimise.insert(optimise.end(), {"-nvvm-reflect-add=__CUDA_PREC_SQRT=1", "-nvvm-reflect-add=__CUDA_PREC_DIV=1"});
  }
  run_tool(optimise, "optimise the kernels");
  run_tool({tools.llc, "-O3", processor, fmt::format("-mattr={}", kPtxVersion), "-nvptx-fma-level=0",
            "-asm-verbose=false", folder / "optimised.bc", "-o", folder / "kernels.ptx"},
           "make PTX of the kernels");
  return read_ptx(read_product(folder / "kernels.ptx"));
}

}  // namespace polyc::rust
