#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <memory>
#include <stop_token>
#include <string_view>
#include <utility>

#include "back/rust/toolchain.h"
#include "base/system/stop.h"
#include "driver/compile/large_stack.h"
#include "driver/jit/back_ends.h"
#include "driver/jit/cache.h"
#include "driver/jit/cache_key.h"
#include "driver/jit/encoding.h"
#include "driver/jit/nvrtc_headers.h"
#include "driver/jit/nvrtc_search.h"
#include "driver/jit/program.h"
#include "driver/jit/runtime_headers.h"
#include "driver/jit/rust_code.h"
#include "driver/jit/translation.h"

namespace polyc::jit {
namespace {

namespace fs = std::filesystem;

/// NVRTC's functions, by name, so that polyc builds and starts without it.
class Nvrtc {
 public:
  static constexpr int kCompilationFailed = 6;

  explicit Nvrtc(const fs::path& file) : library_(dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL)) {
    if (library_ == nullptr) throw poly::Error(fmt::format("can't load NVRTC: {}", dlerror()));
    call("nvrtcVersion", &version_.first, &version_.second);
    // NVRTC asks for this by name alone, which finds it in a wheel's folder only once it is loaded.
    const fs::path builtins = fmt::format("libnvrtc-builtins.so.{}.{}", version_.first, version_.second);
    dlopen((file.parent_path() / builtins).c_str(), RTLD_NOW | RTLD_LOCAL);
  }

  std::pair<int, int> version() const { return version_; }

  template <typename Result = int, typename... Args>
  Result unchecked(const char* name, Args... args) const {
    void* const function = dlsym(library_, name);
    if (function == nullptr) throw poly::Error(fmt::format("this NVRTC has no {}", name));
    return reinterpret_cast<Result (*)(Args...)>(function)(args...);
  }

  template <typename... Args>
  void call(const char* name, Args... args) const {
    if (const int status = unchecked(name, args...)) {
      throw poly::Error(fmt::format("{} failed: {}", name, unchecked<const char*>("nvrtcGetErrorString", status)));
    }
  }

  /// What the function `name` copies out, of the size that `nameSize` gives.
  std::string fetch(const std::string& name, void* program) const {
    std::size_t size = 0;
    call((name + "Size").c_str(), program, &size);
    std::string bytes(size, '\0');
    call(name.c_str(), program, bytes.data());
    return bytes;
  }

  std::vector<int> architectures() const {
    int count = 0;
    call("nvrtcGetNumSupportedArchs", &count);
    std::vector<int> all(static_cast<std::size_t>(count));
    call("nvrtcGetSupportedArchs", all.data());
    return all;
  }

 private:
  void* library_;
  std::pair<int, int> version_;
};

/// `architecture` if NVRTC knows it, or else the nearest before it, whose PTX the driver can finish.
int nearest_architecture(const Nvrtc& nvrtc, int architecture) {
  int nearest = 0;
  for (const int known : nvrtc.architectures()) {
    if (known <= architecture) nearest = std::max(nearest, known);
  }
  if (nearest != 0) return nearest;
  throw poly::Error(fmt::format("NVRTC {}.{} can't compile for sm_{}; name an older one in POLY_NVRTC",
                                nvrtc.version().first, nvrtc.version().second, architecture));
}

std::shared_ptr<void> create_program(const Nvrtc& nvrtc, const emit::Loadable& code) {
  std::vector<const char*> names;
  std::vector<const char*> texts;
  for (const EmbeddedFile& header : runtime_headers()) {
    names.push_back(header.stem.data());
    texts.push_back(header.text.data());
  }
  for (const EmbeddedFile& header : code.includes_headers ? stand_in_headers() : std::span<const EmbeddedFile>()) {
    names.push_back(header.stem.data());
    texts.push_back(header.text.data());
  }
  void* program = nullptr;
  nvrtc.call("nvrtcCreateProgram", &program, code.cuda.c_str(), "kernel.poly.cu", static_cast<int>(names.size()),
             texts.data(), names.data());
  return {program, [&nvrtc](void* used) { nvrtc.unchecked("nvrtcDestroyProgram", &used); }};
}

/// Gives NVRTC's status. Throws `Interrupted` if this thread is asked to stop.
int compile_program(const Nvrtc& nvrtc, void* program, const std::vector<const char*>& flags) {
  std::stop_token stop = StopScope::token();
  const auto should_stop = +[](void* token, void* /*unused*/) {
    return static_cast<int>(static_cast<std::stop_token*>(token)->stop_requested());
  };
  if (nvrtc.version() >= std::pair(12, 9)) nvrtc.call("nvrtcSetFlowCallback", program, should_stop, &stop);
  int status = 0;
  // It recurses deeply, and a thread's usual stack can't grow.
  run_on_large_stack(
      [&] { status = nvrtc.unchecked("nvrtcCompileProgram", program, static_cast<int>(flags.size()), flags.data()); });
  if (status != 0) StopScope::check();
  return status;
}

CudaImage run_nvrtc(const Nvrtc& nvrtc, const emit::Loadable& code, std::span<const std::string> entries,
                    int architecture) {
  const std::shared_ptr<void> program = create_program(nvrtc, code);
  for (const std::string& entry : entries) nvrtc.call("nvrtcAddNameExpression", program.get(), entry.c_str());

  const int nearest = nearest_architecture(nvrtc, architecture);
  const std::string target = fmt::format("-arch={}_{}", nearest == architecture ? "sm" : "compute", nearest);
  // The floating-point flags are nvcc's defaults, which CMake's package keeps.
  std::vector<const char*> flags = {target.c_str(),       "-std=c++20",  "-default-device", "-w",
                                    "--ptxas-options=-v", "--ftz=false", "--prec-div=true", "--prec-sqrt=true",
                                    "--fmad=true"};
  // A hit in NVRTC's own cache would lack ptxas's counts.
  if (nvrtc.version() >= std::pair(12, 9)) flags.push_back("--no-cache");
  const std::optional<fs::path> toolkit = code.includes_headers ? rust::find_cuda_toolkit() : std::nullopt;
  const std::string include = "-I" + (toolkit.value_or("") / "include").string();
  const std::string library_include = include + "/cccl";
  if (toolkit) flags.insert(flags.end(), {include.c_str(), library_include.c_str()});
  const int status = compile_program(nvrtc, program.get(), flags);

  CudaImage image = {.log = nvrtc.fetch("nvrtcGetProgramLog", program.get())};
  std::erase(image.log, '\0');
  if (status == Nvrtc::kCompilationFailed && code.includes_headers) {
    throw poly::Error("NVRTC could not build the generated code with the headers that it includes\n" + image.log);
  }
  if (status == Nvrtc::kCompilationFailed)
    throw InternalError("NVRTC could not build the generated code\n" + image.log);
  if (status != 0) {
    const char* reason = nvrtc.unchecked<const char*>("nvrtcGetErrorString", status);
    throw poly::Error(fmt::format("NVRTC failed: {}\n{}", reason, image.log));
  }
  image.bytes = nvrtc.fetch(nearest == architecture ? "nvrtcGetCUBIN" : "nvrtcGetPTX", program.get());
  for (const std::string& entry : entries) {
    const char* symbol = nullptr;
    nvrtc.call("nvrtcGetLoweredName", program.get(), entry.c_str(), &symbol);
    image.symbols.emplace_back(symbol);
  }
  return image;
}

/// The number before the first `words` in `text`. ptxas leaves out some that are zero.
std::uint64_t count_before(std::string_view text, std::string_view words) {
  const std::size_t end = text.find(words);
  if (end == std::string_view::npos) return 0;
  std::uint64_t count = 0;
  std::from_chars(text.data() + text.find_last_not_of("0123456789", end - 1) + 1, text.data() + end, count);
  return count;
}

}  // namespace

CudaImage compile_for_cuda(const emit::Loadable& code, std::span<const std::string> entries, int architecture) {
  if (!code.rust_library.empty()) return image_with_rust(code, entries);
  const std::optional<fs::path> library = find_nvrtc();
  if (!library) {
    throw poly::Error(
        "kernels need NVRTC to run on a GPU, of CUDA 12 or later but no later than the driver's, and none "
        "was found; install the CUDA toolkit or pip's nvidia-cuda-nvrtc, or name libnvrtc in POLY_NVRTC");
  }
  Key key = key_for("cuda").add(code.cuda).add(static_cast<std::uint64_t>(architecture));
  for (const std::string& entry : entries) key.add(entry);
  add_tool(key, *library);

  const Cache cache = code.has_unknown_headers ? Cache({}, 0) : Cache::of_user();
  if (const std::optional<std::string> bytes = cache.find(key.digest())) return decode_cuda_image(*bytes);
  CudaImage image = run_nvrtc(Nvrtc(*library), code, entries, architecture);
  require_same_headers(code);
  cache.keep(key.digest(), encode(image));
  return image;
}

Resources resources_of(const CudaImage& image) {
  if (image.log.empty()) throw poly::Error("the driver allots the registers of a kernel that calls Rust");
  const std::size_t start = image.log.find("Function properties for " + image.symbols.front());
  if (start == std::string::npos) throw poly::Error("this NVRTC counts no registers for that GPU");
  const std::string_view text = std::string_view(image.log).substr(start);
  // With the frames of the functions that it calls, where it has any.
  const std::uint64_t stack = count_before(text, " bytes cumulative stack size");
  return {count_before(text, " registers"), std::max(stack, count_before(text, " bytes stack frame")),
          count_before(text, " bytes spill stores"), count_before(text, " bytes spill loads"),
          count_before(text, " bytes smem")};
}

}  // namespace polyc::jit
