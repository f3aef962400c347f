#include <fmt/core.h>
#include <unistd.h>

#ifdef __x86_64__
#include <cpuid.h>
#endif

#include <algorithm>
#include <array>
#include <filesystem>
#include <optional>
#include <utility>

#include "base/system/files.h"
#include "base/system/process.h"
#include "driver/jit/back_ends.h"
#include "driver/jit/cache.h"
#include "driver/jit/cache_key.h"
#include "driver/jit/program.h"
#include "driver/jit/runtime_headers.h"
#include "driver/jit/translation.h"

namespace polyc::jit {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> host_command() {
  std::vector<std::string> command = environment_words("CXX");
  if (command.empty()) command = {"c++"};
  command.insert(command.end(), {"-std=c++17", "-O3", "-fPIC", "-shared", "-pipe", "-fvisibility=hidden"});
#ifdef __x86_64__
  command.insert(command.end(), {"-march=native", "-mprefer-vector-width=512"});
#endif
  for (std::string& flag : environment_words("POLYC_CXXFLAGS")) command.push_back(std::move(flag));
  // Last, as in CMake's package, so that no flag of the user's changes a result.
  command.insert(command.end(), {"-fno-fast-math", "-ffp-contract=off", "-fno-math-errno", "-fno-trapping-math",
                                 "-fexceptions", "-w", "-DPOLY_NO_CONTRACTION"});
  return command;
}

/// Tells apart processors that have different instructions.
std::string processor_name() {
#ifdef __x86_64__
  // Of the leaves that list features. The first one's EBX differs from core to core.
  std::string name;
  for (const auto& [leaf, part] : {std::pair{1U, 0U}, {7U, 0U}, {7U, 1U}, {13U, 0U}, {0x80000001U, 0U}}) {
    std::array<unsigned, 4> words{};
    __get_cpuid_count(leaf, part, words.data(), &words[1], &words[2], &words[3]);
    name += fmt::format("{:x} {:x} {:x} {:x} ", words[0], leaf == 1 ? 0 : words[1], words[2], words[3]);
  }
  return name;
#else
  return host_name();
#endif
}

/// Whether the compiler may find headers of the user's where polyc didn't look.
bool adds_include_folders(const std::vector<std::string>& command) {
  const auto adds = [](const std::string& word) { return word.starts_with("-I") || word.starts_with("-i"); };
  return std::ranges::any_of(command, adds) || !(environment("CPATH") + environment("CPLUS_INCLUDE_PATH")).empty();
}

std::string library_source(const emit::Loadable& code, const std::string& entry) {
  return code.cpu + fmt::format(R"(
#include <poly/entry/cpu.h>

#include <exception>

extern "C" POLY_EXPORT bool {}(const poly::device::Launch& launch, poly::Call call, char** thrown) {{
  try {{
    poly::entry::run_best_form<{}>(launch, call);
    return true;
  }} catch (const poly::device::Faulted&) {{
  }} catch (const std::exception& exception) {{
    *thrown = __builtin_strdup(exception.what());
  }} catch (...) {{
    *thrown = __builtin_strdup("one of an unknown type");
  }}
  return false;
}}
)",
                                kCpuSymbol, entry);
}

fs::path scratch_parent() {
  for (const std::string& folder : {environment("TMPDIR"), std::string("/tmp"), std::string("/dev/shm")}) {
    // An absolute path can't be taken for an option.
    if (access(folder.c_str(), W_OK | X_OK) == 0 && fs::is_directory(folder)) return fs::absolute(folder);
  }
  throw SystemError("the C++ compiler needs a folder to write in; set TMPDIR");
}

std::string build_library(std::vector<std::string> command, const std::string& source, const emit::Loadable& code) {
  const TemporaryFolder scratch(scratch_parent(), "polyc-jit-");
  const fs::path input = scratch.path() / "kernel.cpp";
  const fs::path output = scratch.path() / "kernel.so";
  std::vector<OutputFile> files = {{input, source}};
  for (const EmbeddedFile& header : runtime_headers()) files.push_back({scratch.path() / header.stem, header.text});
  const fs::path crates = scratch.path() / "crates.a";
  if (!code.rust_library.empty()) files.push_back({crates, code.rust_library});
  write_files(files);

  command.insert(command.end(), {"-I" + scratch.path().string(), input.string(), "-o", output.string()});
  if (!code.rust_library.empty()) command.push_back(crates.string());
  const ProcessOutput result = capture_process(command);
  std::optional<std::string> library = read_file(output);
  if (result.end.succeeded() && library) return std::move(*library);

  require_room(scratch.path().parent_path());
  const std::string message = fmt::format("`{}` could not build the generated code\n{}", command.front(), result.text);
  // The generated code is at fault only if nobody else had a say in how it was built, or ended the compiler.
  const bool is_ours = environment("POLYC_CXXFLAGS").empty() && result.text.find("error:") != std::string::npos;
  if (is_ours && !code.includes_headers) throw InternalError(message);
  throw poly::Error(message);
}

}  // namespace

std::string compile_for_cpu(const emit::Loadable& code, const std::string& entry) {
  const std::vector<std::string> command = host_command();
  const std::string source = library_source(code, entry);
  if (!find_program(command.front())) {
    throw poly::Error(
        fmt::format("kernels need a C++ compiler to run on the CPU, and there is no `{}`; install g++ or "
                    "clang++, or name one in CXX",
                    command.front()));
  }

  Key key = key_for("cpu").add(source);
  for (const std::string& word : command) {
    key.add(word);
    // Not only the first word, which may be a launcher such as ccache.
    if (const auto program = word.starts_with('-') ? std::nullopt : find_program(word)) add_tool(key, *program);
    // This flag means other instructions on each machine that shares a home folder.
    if (word.ends_with("=native")) key.add(processor_name());
  }

  const bool is_key_whole = !code.has_unknown_headers && !(code.includes_headers && adds_include_folders(command));
  const Cache cache = is_key_whole ? Cache::of_user() : Cache({}, 0);
  if (std::optional<std::string> library = cache.find(key.digest())) return std::move(*library);
  std::string library = build_library(command, source, code);
  require_same_headers(code);
  cache.keep(key.digest(), library);
  return library;
}

}  // namespace polyc::jit
