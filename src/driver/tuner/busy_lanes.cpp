#include "driver/tuner/busy_lanes.h"

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "driver/jit/cuda_module.h"

namespace polyc::jit {

std::optional<double> measure_busy_lanes(const poly::Kernel& counting, poly::Device device, poly::device::Layout layout,
                                         Workload& workload) {
  // runtime/include/poly/device/lane_counts.h defines it.
  const std::span<std::byte> on_device =
      find_variable(counting.load(counting, device.ordinal(), layout), "poly_lane_counts", device.ordinal());
  std::vector<std::uint64_t> counts(on_device.size() / sizeof(std::uint64_t));
  device.backend().upload(on_device.data(), counts.data(), on_device.size());
  workload.run(counting);
  device.backend().download(counts.data(), on_device.data(), on_device.size());

  double all = 0;
  double busy = 0;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    all += static_cast<double>(counts[i]) * Plan::kWarp;
    busy += static_cast<double>(counts[i]) * static_cast<double>((i % Plan::kWarp) + 1);
  }
  return all == 0 ? std::nullopt : std::optional(busy / all);
}

}  // namespace polyc::jit
