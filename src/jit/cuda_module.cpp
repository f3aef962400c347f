#include "jit/cuda_module.h"

#include <dlfcn.h>

#include <string>

#include "jit/program.h"
#include "poly/host/cuda_driver.h"
#include "poly/host/device.h"
#include "system/process.h"

namespace polyc::jit {
namespace {

using poly::detail::cuda;

/// What the JIT needs beyond the runtime's calls. Any driver that has those has these.
struct ModuleCalls {
  template <typename... Args>
  using Function = poly::detail::CudaDriver::Function<Args...>;

  static const ModuleCalls& instance() {
    static const ModuleCalls calls;
    return calls;
  }

  ModuleCalls() {
    void* const library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    const auto find = [&](auto&... calls) {
      ((calls.unchecked = reinterpret_cast<decltype(calls.unchecked)>(dlsym(library, calls.name))), ...);
    };
    if (library != nullptr) find(get_version, get_attribute, get_error_string, load_module, get_function, launch);
  }

  Function<int*> get_version{"cuDriverGetVersion"};
  Function<int*, int, int> get_attribute{"cuDeviceGetAttribute"};
  Function<int, const char**> get_error_string{"cuGetErrorString"};
  Function<void**, const void*> load_module{"cuModuleLoadData"};
  Function<void**, void*, const char*> get_function{"cuModuleGetFunction"};
  Function<void*, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void*, void**, void**> launch{
      "cuLaunchKernel"};
};

/// Throws if there is no such GPU.
int driver_device(int ordinal) {
  int device = 0;
  const int checked = poly::Device::cuda(ordinal).ordinal();
  cuda().get_device(&device, checked);
  return device;
}

}  // namespace

void* primary_context(int device) {
  void* context = nullptr;
  const int handle = driver_device(device);
  cuda().retain_primary_context(&context, handle);
  return context;
}

std::vector<void*> load_on_cuda(const CudaImage& image, int device) {
  const poly::detail::OutsideCapture scope(primary_context(device));
  void* module = nullptr;
  ModuleCalls::instance().load_module(&module, image.bytes.c_str());
  std::vector<void*> functions;
  for (const std::string& symbol : image.symbols) {
    ModuleCalls::instance().get_function(&functions.emplace_back(), module, symbol.c_str());
  }
  return functions;
}

const char* launch_loaded_on_cuda(poly::Grid grid, poly::Call call) {
  const ModuleCalls& calls = ModuleCalls::instance();
  const int status =
      calls.launch.unchecked(call.code, grid.blocks, 1, 1, grid.threads, 1, 1, 0, grid.stream, call.slots, nullptr);
  if (status == 0) return nullptr;
  const char* reason = nullptr;
  return calls.get_error_string.unchecked(status, &reason) == 0 ? reason : "unknown error";
}

std::optional<int> driver_major_version() {
  const auto get_version = ModuleCalls::instance().get_version.unchecked;
  int version = 0;
  if (get_version == nullptr || get_version(&version) != 0 || version == 0) return std::nullopt;
  return version / 1000;
}

int architecture_of(int device) {
  constexpr int kMajorAttribute = 75;
  constexpr int kMinorAttribute = 76;
  const int handle = driver_device(device);
  int major = 0;
  int minor = 0;
  ModuleCalls::instance().get_attribute(&major, kMajorAttribute, handle);
  ModuleCalls::instance().get_attribute(&minor, kMinorAttribute, handle);
  return 10 * major + minor;
}

int best_device() {
  const std::string chosen = environment("POLY_DEVICE");
  if (!chosen.empty()) return poly::Device::named(chosen).ordinal();
  return poly::Device::cuda_count() > 0 && has_nvrtc() ? 0 : poly::detail::Backend::kCpu;
}

}  // namespace polyc::jit
