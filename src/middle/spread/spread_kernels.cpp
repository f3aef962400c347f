// Gives each cell of a kernel with parallel loops a team of lanes.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <iterator>
#include <optional>
#include <string>
#include <utility>

#include "base/ir/calls.h"
#include "middle/passes.h"
#include "middle/simplify/passes.h"
#include "middle/spread/loops.h"
#include "middle/spread/team_code.h"

namespace polyc::middle {
namespace spread {
namespace {

/// In expressions, with every call written out.
constexpr std::size_t kMostSpreadSize = 400'000;
/// Each takes nvcc a good part of a second.
constexpr std::size_t kMostLoops = 64;
/// In bytes: what a block can have without asking the driver for more, less its roster of cells.
constexpr std::uint64_t kSharedBytes = (48 << 10) - 16 * poly::Spreading::kMostThreads;
/// With more for each thread, a multiprocessor would have too few warps.
constexpr std::uint64_t kCommonBytesPerLane = 128;
/// As in `team::Exchange`, with room for padding.
constexpr std::uint64_t kValuesInExchange = 42;

/// Returns why it can't be spread, if it can't.
std::optional<std::string> spread(ir::Kernel& kernel, ir::Module& module, Types& types) {
  if (!ir::fits_inlined(*kernel.function, kMostSpreadSize)) return "it is too long";
  TeamCode code = write_team_code(kernel, types);
  // `types` knows a record by its address, which must not be used again.
  const Record& common = *module.records.emplace_back(std::move(code.common));
  if (code.loop_count > kMostLoops)
    return fmt::format("it has over {} of them, with every call written out", kMostLoops);
  const std::uint64_t room = kSharedBytes - std::min(kSharedBytes, kValuesInExchange * code.exchanged_bytes);
  if (common.size >= room) {
    return fmt::format("they would share {} bytes, and a block has room for {}", common.size, room);
  }
  std::uint64_t least = std::bit_ceil((common.size + kCommonBytesPerLane - 1) / kCommonBytesPerLane);
  while (least <= Plan::kWarp && kernel.plan.block / least * common.size > room) least *= 2;
  kernel.spreading.least_lanes = static_cast<unsigned>(std::min<std::uint64_t>(least, 2 * Plan::kWarp));
  kernel.spreading.may_cluster = !code.needs_one_block && !code.may_fault_apart;
  kernel.may_fault_apart = code.may_fault_apart;
  if (common.size != 0) kernel.reason += fmt::format("; its lanes share {} bytes of locals", common.size);
  kernel.together = code.functions.back().get();
  std::ranges::move(code.functions, std::back_inserter(module.functions));
  return std::nullopt;
}

}  // namespace
}  // namespace spread

void keep_parallel_loops(ir::Module& module) {
  for (ir::Kernel& kernel : module.kernels) {
    if (kernel.plan.items == 0) continue;
    kernel.parallel_loops = spread::find_loops(*kernel.function);
    spread::share_items(kernel.parallel_loops, kernel.plan.items);
  }
}

void spread_kernels(ir::Module& module, Types& types) {
  bool has_unused_code = false;
  for (ir::Kernel& kernel : module.kernels) {
    if (kernel.plan.items == 0) continue;
    if (const std::optional<std::string> obstacle = spread::spread(kernel, module, types)) {
      kernel.reason = "its parallel loops aren't shared among lanes, because " + *obstacle;
      kernel.plan.items = 0;
      kernel.spreading = {};
      kernel.key = nullptr;
    }
    kernel.parallel_loops.clear();
    has_unused_code = true;
  }
  if (has_unused_code) remove_unused_items(module);
}

}  // namespace polyc::middle
