// The grid of a kernel that combines its atomic updates, and the copies that each of its blocks keeps.
#pragma once

#include <algorithm>
#include <cstddef>

#include "poly/entry/table.h"

namespace poly::entry {

class CombinedGrid {
 public:
  /// Changes `grid` from what the launch would have otherwise.
  CombinedGrid(const Kernel& kernel, const AtomicBuffer* buffers, std::size_t cells, unsigned multiprocessors,
               Grid& grid)
      : combining_(kernel.combining), buffers_(buffers), grid_(grid) {
    const bool lasts = combining_.neighbours != 0;
    // Clearing and reading a copy must not take longer than the updates that it saves.
    choose_buffers(lasts || kernel.is_cut ? cells / 2 : 2 * cells / grid.blocks);
    if (lasts && is_on_chip())
      combining_.may_widen ? fill_once(cells, multiprocessors) : lengthen_blocks(cells, multiprocessors);
    if (copies_.longest != 0) choose_count(cells / grid.blocks);
    grid.shared_bytes = static_cast<unsigned>(size_of(copies_).bytes);
  }

  bool is_on_chip() const { return copies_.longest != 0 || combining_.has_registers; }
  device::Copies copies() const { return copies_; }

 private:
  // Measured on Hopper.
  static constexpr std::size_t kResidentThreads = 2048;
  /// With fewer rounds for each thread, half of those keep the memory busy.
  static constexpr std::size_t kRoundsForAll = 8;
  /// That a block should have for each element of which it keeps copies: in a long launch, and in a short one.
  static constexpr std::size_t kCellsPerElement = 32;
  static constexpr std::size_t kLeastCellsPerElement = 8;

  struct Size {
    std::size_t elements = 0;
    std::size_t bytes = 0;
  };

  bool may_be_copied(const AtomicBuffer& buffer) const {
    return buffer.param < 64 && (combining_.copied >> buffer.param & 1) != 0;
  }

  Size size_of(device::Copies copies) const {
    Size size;
    for (const AtomicBuffer* buffer = buffers_; buffer != nullptr; buffer = buffer->next) {
      if (!may_be_copied(*buffer) || !copies.include(buffer->length)) continue;
      const auto length = static_cast<device::u32>(buffer->length);
      size.elements += std::size_t{length} * copies.count;
      size.bytes += copies.bytes(length, static_cast<device::u32>(buffer->element_size));
    }
    return size;
  }

  /// As many of the shortest as fit.
  void choose_buffers(std::size_t most_elements) {
    for (const AtomicBuffer* buffer = buffers_; buffer != nullptr; buffer = buffer->next) {
      if (!may_be_copied(*buffer) || buffer->length <= copies_.longest || buffer->length > combining_.room) continue;
      const device::Copies wider = {static_cast<device::u16>(buffer->length), 1};
      const Size size = size_of(wider);
      if (size.bytes <= combining_.room && size.elements <= most_elements) copies_ = wider;
    }
  }

  std::size_t packs_in(std::size_t cells) const { return (cells - 1) / combining_.neighbours + 1; }

  void set_blocks(std::size_t wanted, std::size_t cells) {
    grid_.blocks = static_cast<unsigned>(std::min(wanted, (packs_in(cells) - 1) / grid_.threads + 1));
  }

  /// Light cells all take alike, and the blocks' updates of a buffer take turns. So the blocks are few and wide.
  void fill_once(std::size_t cells, std::size_t multiprocessors) {
    const std::size_t threads = packs_in(cells) / multiprocessors;
    const std::size_t for_copies = size_of(copies_).elements * kLeastCellsPerElement / combining_.neighbours;
    while (grid_.threads < std::max(threads, for_copies) && 2 * grid_.threads <= Combining::kWidest) grid_.threads *= 2;
    const bool needs_all = threads >= kRoundsForAll * kResidentThreads;
    set_blocks(multiprocessors * (needs_all ? kResidentThreads / grid_.threads : 1), cells);
  }

  /// Many blocks even out the multiprocessors' work, so there are as many as repay their updates.
  void lengthen_blocks(std::size_t cells, std::size_t multiprocessors) {
    const std::size_t wave = multiprocessors * (kResidentThreads / grid_.threads);
    const std::size_t repaying =
        std::max<std::size_t>(combining_.repaying_cells, kCellsPerElement * size_of(copies_).elements);
    set_blocks(std::min<std::size_t>(std::max(wave, cells / repaying), grid_.blocks), cells);
  }

  /// The lanes of a warp that update one element of one copy must take turns.
  void choose_count(std::size_t cells_per_block) {
    while (2U * copies_.count <= std::min(grid_.threads, combining_.most_copies)) {
      const device::Copies more = {copies_.longest, static_cast<device::u16>(2 * copies_.count)};
      const Size size = size_of(more);
      if (size.bytes > combining_.room || size.elements > cells_per_block) return;
      copies_ = more;
    }
  }

  const Combining& combining_;
  const AtomicBuffer* buffers_;
  Grid& grid_;
  device::Copies copies_{};
};

}  // namespace poly::entry
