#include "driver/jit/cuda_module.h"

#include <array>
#include <string>

#include "base/system/process.h"
#include "driver/jit/program.h"
#include "poly/host/cuda_driver.h"
#include "poly/host/device.h"

namespace polyc::jit {
namespace {

using poly::detail::cuda;
using poly::detail::DriverCall;

/// Throws if there is no such GPU.
int checked(int ordinal) { return poly::Device::cuda(ordinal).ordinal(); }

/// Zero if the driver doesn't say.
int attribute_of(void* function, int attribute) {
  static const DriverCall<int*, int, void*> get_attribute("cuFuncGetAttribute");
  int value = 0;
  get_attribute.unchecked(&value, attribute, function);
  return value;
}

bool has_clusters(void* function) {
  constexpr int kPtxVersion = 5;
  return attribute_of(function, kPtxVersion) >= poly::Grid::kFirstWithClusters;
}

int launch_with_attribute(const poly::Grid& grid, const poly::Call& call) {
  // As `CUlaunchAttribute` and `CUlaunchConfig`.
  struct Attribute {
    int id;
    alignas(8) std::array<unsigned, 16> value;
  };
  struct Config {
    std::array<unsigned, 3> blocks;
    std::array<unsigned, 3> threads;
    unsigned shared_bytes;
    void* stream;
    const Attribute* attributes;
    unsigned attribute_count;
  };
  constexpr int kClusterDimension = 4;
  constexpr int kProgrammaticSerialization = 6;
  static const DriverCall<const Config*, void*, void**, void**> launch("cuLaunchKernelEx");
  const Attribute attribute = grid.may_start_early ? Attribute{kProgrammaticSerialization, {1}}
                                                   : Attribute{kClusterDimension, {grid.blocks_in_cluster, 1, 1}};
  const Config config = {{grid.blocks * grid.blocks_in_cluster, 1, 1},
                         {grid.threads, 1, 1},
                         grid.shared_bytes,
                         grid.stream,
                         &attribute,
                         1};
  return launch.unchecked(&config, call.code, call.slots, nullptr);
}

}  // namespace

void* primary_context(int device) { return cuda().primary_context(checked(device)); }

std::vector<void*> load_on_cuda(const CudaImage& image, int device) {
  const poly::detail::OutsideCapture scope(primary_context(device));
  static const DriverCall<void**, const void*> load_module("cuModuleLoadData");
  static const DriverCall<void**, void*, const char*> get_function("cuModuleGetFunction");
  void* module = nullptr;
  load_module(&module, image.bytes.c_str());
  std::vector<void*> functions;
  for (const std::string& symbol : image.symbols) {
    get_function(&functions.emplace_back(), module, symbol.c_str());
  }
  return functions;
}

std::span<std::byte> find_variable(void* function, const char* name, int device) {
  const poly::detail::OutsideCapture scope(primary_context(device));
  static const DriverCall<void**, void*> get_module("cuFuncGetModule");
  static const DriverCall<std::byte**, std::size_t*, void*, const char*> get_global("cuModuleGetGlobal_v2");
  void* module = nullptr;
  get_module(&module, function);
  std::byte* start = nullptr;
  std::size_t size = 0;
  get_global(&start, &size, module, name);
  return {start, size};
}

const char* launch_loaded_on_cuda(poly::Grid grid, poly::Call call) {
  static const DriverCall<void*, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void*, void**,
                          void**>
      launch("cuLaunchKernel");
  static const DriverCall<int, const char**> get_error_string("cuGetErrorString");
  if (grid.multiprocessors != 0) {
    static const DriverCall<int*, void*, int, std::size_t> count_resident(
        "cuOccupancyMaxActiveBlocksPerMultiprocessor");
    int resident = 0;
    count_resident(&resident, call.code, static_cast<int>(grid.threads), grid.shared_bytes);
    grid.fit(resident, [&](unsigned bytes) {
      static const DriverCall<void*, int, int> set_attribute("cuFuncSetAttribute");
      constexpr int kMostGivenShared = 8;
      return set_attribute.unchecked(call.code, kMostGivenShared, static_cast<int>(bytes)) == 0;
    });
  }
  const int status = grid.has_attribute() && has_clusters(call.code)
                         ? launch_with_attribute(grid, call)
                         : launch.unchecked(call.code, grid.blocks, 1, 1, grid.threads, 1, 1, grid.shared_bytes,
                                            grid.stream, call.slots, nullptr);
  if (status == 0) return nullptr;
  constexpr int kLocalSize = 3;
  *grid.locals = attribute_of(call.code, kLocalSize);
  const char* reason = nullptr;
  return get_error_string.unchecked(status, &reason) == 0 ? reason : "unknown error";
}

std::optional<int> driver_major_version() {
  const auto get_version = DriverCall<int*>("cuDriverGetVersion").unchecked;
  int version = 0;
  if (get_version == nullptr || get_version(&version) != 0 || version == 0) return std::nullopt;
  return version / 1000;
}

int architecture_of(int device) {
  constexpr int kMajorAttribute = 75;
  constexpr int kMinorAttribute = 76;
  const int ordinal = checked(device);
  return 10 * cuda().attribute_of(ordinal, kMajorAttribute) + cuda().attribute_of(ordinal, kMinorAttribute);
}

int best_device() {
  const std::string chosen = environment("POLY_DEVICE");
  if (!chosen.empty()) return poly::Device::named(chosen).ordinal();
  return poly::Device::cuda_count() > 0 && has_nvrtc() ? 0 : poly::detail::Backend::kCpu;
}

}  // namespace polyc::jit
