// The one way in which every kernel is launched.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "poly/entry/table.h"
#include "poly/host/argument.h"
#include "poly/host/device.h"
#include "poly/host/divisor.h"
#include "poly/host/pairs.h"
#include "poly/host/space.h"
#include "poly/host/walker.h"

namespace poly {
namespace detail {

/// As in `Call`. The arguments are bound.
inline std::size_t lanes_wanted(const Spreading& spreading, const Argument* arguments) {
  if (spreading.is_measured) return 0;
  std::size_t most = std::max<std::size_t>(spreading.fixed_lanes, spreading.least_lanes);
  for (const auto& [param, divisor] : spreading.lengths) {
    if (divisor == 0) break;
    if (arguments[param].is_ragged()) return 0;
    const std::size_t count = arguments[param].as_count();
    most = std::max(most, count / divisor + (count % divisor != 0 ? 1 : 0));
    // With fewer than four lanes, each load would take a little from each of many lines.
    if (spreading.is_light && most < 4)
      most = std::max(most, std::min<std::size_t>(4, (4 * count + divisor - 1) / divisor));
  }
  return most;
}

/// Whether each of a spread kernel's loops can be expected to go through whole runs, which start at vectors.
inline bool has_whole_runs(const Kernel& kernel, const Argument* arguments) {
  const auto is_whole = [&](const Spreading::Length& length) {
    return length.divisor == 0 ||
           arguments[length.param].as_count() * kernel.params[length.param].size % Spreading::kRunBytes == 0;
  };
  return kernel.spreading.has_whole_rows &&
         std::all_of(std::begin(kernel.spreading.lengths), std::end(kernel.spreading.lengths), is_whole) &&
         std::all_of(arguments, arguments + kernel.param_count,
                     [](const Argument& each) { return each.starts_vectors(); });
}

/// Throws `Error` if an argument is wrong. Says which instance of the kernel suits them.
inline device::Layout bind_all(const Kernel& kernel, Device where, const Space& space, Argument* arguments) {
  const std::size_t cells = space.size();
  std::size_t longest = cells;
  bool is_strided = false;
  bool is_ragged = false;
  bool is_aligned = true;
  for (std::size_t i = 0; i < kernel.param_count; ++i) {
    arguments[i].bind(kernel, kernel.params[i], where, space, cells);
    for (std::size_t earlier = 0; earlier < i; ++earlier) arguments[earlier].check_apart_from(arguments[i]);
    longest = std::max(longest, arguments[i].length());
    is_strided = is_strided || arguments[i].is_strided() || arguments[i].has_general_grid();
    is_ragged = is_ragged || arguments[i].is_ragged();
    is_aligned = is_aligned && arguments[i].is_naturally_aligned();
  }
  const bool is_spread = kernel.spreading.is_spread && where.is_cuda();
  if (is_strided || (is_ragged && !is_spread) ||
      ((longest >= device::kCompactLimit || !is_aligned) && where.is_cuda())) {
    return device::Layout::General;
  }
  const std::size_t lanes = is_spread && !is_ragged ? lanes_wanted(kernel.spreading, arguments) : 0;
  if (lanes == 0) return device::Layout::Compact;
  if (!has_whole_runs(kernel, arguments)) return device::Layout::Even;
  return lanes <= Spreading::kWarp / 2 ? device::Layout::Narrow : device::Layout::Wide;
}

/// Throws `Error` if the limit is wrong. The arguments are bound.
inline BoundMemory bind_limit(const Kernel& kernel, Device where, const IntegerMemory& limit,
                              const Argument* arguments) {
  BoundMemory bound;
  bound.bind_integers({&kernel, nullptr, "the limit"}, limit, where, false, 1, [] { return "it is one integer"; });
  for (std::size_t i = 0; i < kernel.param_count; ++i) arguments[i].check_apart_from(bound);
  return bound;
}

}  // namespace detail

constexpr std::size_t slots_for(std::size_t param_count) { return SlotList::kMax * param_count + 2; }

/// Checks one argument for each of the kernel's parameters, throws `Error` if any is wrong, and otherwise runs the
/// kernel on `wanted`. `slots` is scratch of the size that `slots_for` gives, so that nothing is allocated here.
/// On the CPU it throws the launch's `Fault`. On a GPU it throws an earlier one that it could depend on, and doesn't
/// run. With `most_cells`, only so many of the first cells run.
inline void launch(const Stream& stream, const Cells& wanted, const Kernel& kernel, Argument* arguments, void** slots,
                   std::size_t most_cells = SIZE_MAX) {
  if (kernel.device_only != nullptr && !stream.device().is_cuda()) {
    throw Error(std::string("kernel `") + kernel.name + "` can't run on the CPU: it calls `" + kernel.device_only +
                "`, which is `__device__` and not `__host__ __device__`");
  }
  const Space& space = wanted.space();
  const device::Layout layout = detail::bind_all(kernel, stream.device(), space, arguments);
  std::optional<detail::BoundMemory> limit;
  if (wanted.limit()) {
    limit = detail::bind_limit(kernel, stream.device(), *wanted.limit(), arguments);
    if (!stream.device().is_cuda()) most_cells = wanted.limit()->on_device().at_most(most_cells);
  }
  const std::size_t cells = std::min<std::size_t>(space.size(), most_cells);
  Call call{slots, layout};
  for (std::size_t i = 0; i < kernel.param_count; ++i) call.joins = arguments[i].add_join(call.joins);
  if (cells == 0 && call.joins == nullptr) return;

  device::Launch whole{};
  whole.end = whole.whole_end = cells;
  whole.width = space.width();
  whole.height = space.height();
  whole.depth = space.depth();
  whole.by_width = detail::make_divisor(whole.width);
  whole.by_height = detail::make_divisor(whole.height);

  whole.is_packable = true;
  if (limit) whole.limit = wanted.limit()->on_device();

  detail::WalkedArgument* walked = nullptr;
  if (layout == device::Layout::General) {
    for (std::size_t i = kernel.param_count; i-- > 0;) walked = arguments[i].add_walked(walked, i);
  }

  *slots++ = &whole;
  const detail::Use* uses = limit ? limit->add_use(nullptr) : nullptr;
  for (std::size_t i = 0; i < kernel.param_count; ++i) {
    slots = arguments[i].add_slots(slots);
    whole.is_strided = whole.is_strided || arguments[i].is_strided();
    whole.is_packable = whole.is_packable && arguments[i].is_packable();
    whole.writes_ragged_rows = whole.writes_ragged_rows || arguments[i].writes_ragged_rows();
    uses = arguments[i].add_use(uses);
    call.atomics = arguments[i].add_atomic(call.atomics, i);
    if (kernel.sort == Sort::Adaptive) call.table_bytes += arguments[i].table_bytes();
  }
  if (kernel.spreading.is_spread) call.lanes = detail::lanes_wanted(kernel.spreading, arguments);
  if (layout != device::Layout::General) {
    *slots = &whole;  // For an `Unstrided`.
    return stream.queue().launch(kernel, whole, call, uses);
  }
  detail::Walker walker(kernel, walked, space.size(), limit || cells != space.size());
  call.walker = &walker;
  whole.walk = &walker.walk();
  *slots = &walker.walk();
  stream.queue().launch(kernel, whole, call, uses);
}

namespace detail {

/// What a generated stub calls.
template <class... Arguments>
void run(const Stream& stream, const Cells& cells, const Kernel& kernel, const Arguments&... typed) {
  std::array<Argument, sizeof...(Arguments)> arguments{Argument(typed)...};
  std::array<void*, slots_for(sizeof...(Arguments))> slots{};
  launch(stream, cells, kernel, arguments.data(), slots.data());
}

}  // namespace detail
}  // namespace poly
