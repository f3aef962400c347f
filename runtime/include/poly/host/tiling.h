// How the host divides a stencil's space among the blocks of `run_tiled`.
#pragma once

#include <algorithm>

#include "poly/device/interior.h"
#include "poly/device/launch.h"
#include "poly/host/divisor.h"

namespace poly::detail {

/// Sets the launch's `tiling`, for blocks of `threads` that take columns of `cells`. Returns how many blocks that
/// takes, or 0 if the space is too thin or too long for it.
inline unsigned tile(device::Launch& launch, unsigned threads, unsigned cells, bool is_along_z) {
  using device::u32;
  using device::usize;
  // As powers of two.
  constexpr u32 kWidestAlongY = 7;
  constexpr u32 kWidestAlongZ = 6;
  const auto log2_of = [](unsigned power) { return static_cast<u32>(__builtin_ctz(power)); };
  const auto boxes_in = [](usize extent, u32 shift) { return ((extent - 1) >> shift) + 1; };
  const usize depth = (launch.end - 1) / launch.width / launch.height + 1;
  const u32 x_shift = std::min({launch.by_width.shift, log2_of(threads), is_along_z ? kWidestAlongZ : kWidestAlongY});
  const u32 y_shift = log2_of(threads) - x_shift + (is_along_z ? 0 : log2_of(cells));
  const usize across = boxes_in(launch.width, x_shift);
  const usize down = boxes_in(launch.height, y_shift);
  const u32 z_shift = is_along_z ? log2_of(cells) : 0;
  const usize blocks = across * down * boxes_in(depth, z_shift);
  // Most threads would have no column.
  const bool is_thin =
      2 * launch.height < usize{1} << y_shift || (is_along_z ? depth : launch.height) < usize{2} * cells;
  if (is_thin || std::max({launch.width, launch.height, launch.depth, blocks}) > device::Interior::kLongest) return 0;
  launch.tiling = {
      make_divisor(across), make_divisor(down), static_cast<u32>(across), static_cast<u32>(down), x_shift, y_shift};
  return static_cast<unsigned>(blocks);
}

}  // namespace poly::detail
