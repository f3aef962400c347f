// The scratch memory and the grids by which a GPU joins the values of a launch's cells.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>

#include "poly/device/join_scratch.h"
#include "poly/device/launch.h"
#include "poly/entry/table.h"

namespace poly::entry {

class JoinPasses {
 public:
  /// `tile` is how many cells a block joins by itself as it runs them, or 0 if each stores its values.
  JoinPasses(Join* joins, device::usize cells, unsigned block, unsigned tile)
      : joins_(joins),
        cells_(cells),
        block_(block),
        tile_(tile),
        threads_(device::joins::later_threads(block, value_bytes(joins))),
        values_(device::joins::later_values(value_bytes(joins))) {}

  /// How much scratch memory they need. One block that does everything needs none.
  std::size_t bytes() const {
    std::size_t total = 0;
    for (const Join* join = joins_; join != nullptr; join = join->next) total += values_of(*join) + spare_of(*join);
    return total;
  }

  /// Shares out `memory`, and calls `clear(start, bytes)` for what must start as zeros.
  template <class Clear>
  void place(void* memory, const Clear& clear) const {
    auto take = [next = static_cast<char*>(memory)](std::size_t size) mutable -> void* {
      return size == 0 ? nullptr : std::exchange(next, next + size);
    };
    for (Join* join = joins_; join != nullptr; join = join->next) {
      join->scratch = {take(values_of(*join)), take(spare_of(*join))};
      if (join->appends && join->scratch.spare != nullptr) clear(join->scratch.spare, spare_of(*join));
    }
  }

  /// Calls `run_cells()`, and `enqueue(blocks, threads)` for each further grid, with `launch` set for it.
  template <class RunCells, class Enqueue>
  void run(device::Launch& launch, const RunCells& run_cells, const Enqueue& enqueue) const {
    launch.pass = device::Pass::Run;
    if (cells_ != 0) run_cells();
    launch.first = 0;
    if (cells_ == 0 && tile_ != 0) enqueue(1, block_);
    if (is_one_block()) return;
    if (tile_ == 0 && has_any(/*appends=*/true)) {
      launch.pass = device::Pass::Pack;
      enqueue(blocks_for(cells_), threads_);
    }
    if (has_any(/*appends=*/false)) fold(launch, enqueue);
  }

 private:
  static device::usize parts(device::usize count, device::usize each) { return (count + each - 1) / each; }

  /// A thread loads all of its values, even where the last of them don't exist.
  std::size_t room_for(device::usize count, std::size_t size) const {
    constexpr std::size_t kAlignment = 256;
    return parts(parts(count, values_) * values_ * size, kAlignment) * kAlignment;
  }

  bool is_one_block() const { return tile_ != 0 && cells_ <= tile_; }
  /// What running the cells leaves.
  device::usize nodes() const { return tile_ != 0 ? parts(cells_, tile_) : cells_; }
  /// In a later pass.
  device::usize blocks_for(device::usize count) const {
    return std::max<device::usize>(parts(count, device::usize{threads_} * values_), 1);
  }

  std::size_t values_of(const Join& join) const {
    if (tile_ == 0) return room_for(cells_, join.size);
    return is_one_block() || join.appends ? 0 : room_for(blocks_for(nodes()), join.size);
  }

  std::size_t spare_of(const Join& join) const {
    const device::usize blocks = tile_ != 0 ? nodes() : blocks_for(cells_);
    return blocks <= 1 ? 0 : room_for(blocks, join.appends ? sizeof(device::joins::Progress) : join.size);
  }

  bool has_any(bool appends) const {
    const Join* join = joins_;
    while (join != nullptr && join->appends != appends) join = join->next;
    return join != nullptr;
  }

  template <class Enqueue>
  void fold(device::Launch& launch, const Enqueue& enqueue) const {
    const auto rise = [&](device::usize by) {
      launch.join_shift += static_cast<device::u8>(device::joins::exponent_of(by));
      for (Join* join = joins_; join != nullptr; join = join->next)
        std::swap(join->scratch.values, join->scratch.spare);
    };
    launch.pass = device::Pass::Fold;
    launch.join_shift = 0;
    if (tile_ != 0) rise(tile_);
    for (device::usize blocks = blocks_for(nodes()); blocks > 1; blocks = blocks_for(blocks)) {
      enqueue(blocks, threads_);
      rise(device::usize{threads_} * values_);
    }
    enqueue(1, threads_);
  }

  Join* joins_;
  device::usize cells_;
  unsigned block_;
  unsigned tile_;
  unsigned threads_;
  unsigned values_;
};

}  // namespace poly::entry
