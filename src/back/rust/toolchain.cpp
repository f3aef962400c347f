#include "back/rust/toolchain.h"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <system_error>
#include <utility>

#include "base/system/cuda_toolkits.h"
#include "base/system/files.h"
#include "base/system/process.h"

namespace polyc::rust {
namespace {

namespace fs = std::filesystem;

std::string chosen_or(const char* variable, const char* usual) {
  const std::string chosen = environment(variable);
  return chosen.empty() ? usual : chosen;
}

/// The dotted number after `words` in `text`; empty if there is none.
std::string version_after(std::string_view text, std::string_view words) {
  const std::size_t start = text.find(words);
  if (start == std::string_view::npos) return "";
  text.remove_prefix(start + words.size());
  return std::string(text.substr(0, text.find_first_not_of("0123456789.")));
}

int major_of(std::string_view version) {
  int major = 0;
  std::from_chars(version.data(), version.data() + version.size(), major);
  return major;
}

std::optional<std::string> find_llvm_tool(const std::string& name, int version) {
  if (const std::string folder = environment("POLYC_LLVM_DIR"); !folder.empty()) {
    return find_program((fs::absolute(folder) / name).string());
  }
  for (const std::string& candidate :
       {fmt::format("{}-{}", name, version), fmt::format("/usr/lib/llvm-{}/bin/{}", version, name), name}) {
    if (auto found = find_program(candidate)) return found;
  }
  return std::nullopt;
}

}  // namespace

Toolchain Toolchain::find() {
  Toolchain tools = {.cargo = chosen_or("CARGO", "cargo")};
  const std::string rustc = chosen_or("RUSTC", "rustc");
  for (const std::string& program : {rustc, tools.cargo}) {
    if (find_program(program)) continue;
    throw SystemError(fmt::format("the program calls Rust, and there is no `{}`; install Rust, with rustup", program));
  }
  const std::string about_rustc = run_tool({rustc, "-vV"}, "give its version");
  const std::string wanted = version_after(about_rustc, "LLVM version: ");
  tools.llvm_version = major_of(wanted);

  std::string table =
      fmt::format("  {:<10} {:<8} in Rust {}\n", "rustc", wanted, version_after(about_rustc, "release: "));
  bool all_match = true;
  for (const auto& [name, path] : std::to_array<std::pair<const char*, std::string*>>({{"clang", &tools.clang},
                                                                                       {"llvm-link", &tools.llvm_link},
                                                                                       {"opt", &tools.opt},
                                                                                       {"llc", &tools.llc},
                                                                                       {"llvm-ar", &tools.llvm_ar}})) {
    *path = find_llvm_tool(name, tools.llvm_version).value_or("");
    const std::string version =
        path->empty() ? "" : version_after(capture_process({*path, "--version"}).text, " version ");
    all_match = all_match && !version.empty() && major_of(version) == tools.llvm_version;
    table += path->empty() ? fmt::format("  {:<10} not found\n", name)
                           : fmt::format("  {:<10} {:<8} {}\n", name, version.empty() ? "unknown" : version, *path);
  }
  if (all_match) return tools;
  throw SystemError(
      fmt::format("calling Rust needs clang and LLVM's tools of the version that rustc has, which is {0}:\n{1}"
                  "Install them, as with `apt install clang-{0} llvm-{0}`, or name their folder in POLYC_LLVM_DIR.",
                  tools.llvm_version, table));
}

fs::path libdevice_of(const fs::path& toolkit) { return toolkit / "nvvm" / "libdevice" / "libdevice.10.bc"; }

std::optional<fs::path> find_cuda_toolkit() {
  std::error_code ignored;
  for (const fs::path& folder : cuda_toolkit_folders()) {
    if (fs::exists(libdevice_of(folder), ignored)) return fs::absolute(folder);
  }
  return std::nullopt;
}

std::string run_tool(const CommandLine& command, std::string_view task) {
  ProcessOutput output = capture_process(command);
  if (output.end.succeeded()) return std::move(output.text);
  output.text.erase(output.text.find_last_not_of('\n') + 1);
  throw SystemError(fmt::format("`{}` could not {}\n{}", fs::path(command[0]).filename().string(), task, output.text));
}

std::string read_product(const fs::path& file) {
  std::optional<std::string> text = read_file(file.string());
  if (!text) throw SystemError(fmt::format("building the Rust code left no `{}`", file.string()));
  return std::move(*text);
}

void write_input(const fs::path& file, std::string_view text) { write_files(std::array{OutputFile{file, text}}); }

}  // namespace polyc::rust
