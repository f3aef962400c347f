// The scratch memory of a launch on the CPU that reduces or appends.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <string>
#include <utility>

#include "poly/device/join_scratch.h"
#include "poly/entry/table.h"
#include "poly/host/error.h"

namespace poly::detail {

class CpuJoins final : device::Arena {
 public:
  CpuJoins() = default;
  ~CpuJoins() {
    for (Piece* piece = newest_; piece != nullptr;) std::free(std::exchange(piece, piece->older));
  }
  CpuJoins(const CpuJoins&) = delete;
  CpuJoins& operator=(const CpuJoins&) = delete;

  /// A thread gets whole nodes, so a launch of few cells has small ones.
  void prepare(device::Launch& launch, Join* joins) {
    using namespace device::joins;
    constexpr device::usize kLeastNodes = 1024;
    const device::u32 node = power_within(launch.end / kLeastNodes, 1, cpu_stretch(value_bytes(joins)));
    launch.join_shift = static_cast<device::u8>(exponent_of(node));
    const device::usize nodes = count_nodes(launch.end, launch.join_shift);
    for (Join* join = joins; join != nullptr; join = join->next) {
      if (join->appends) {
        join->scratch = {take(nodes * sizeof(device::KeptItems)), static_cast<Arena*>(this)};
      } else {
        join->scratch = {take(nodes * join->size), take((nodes + 1) / 2 * join->size)};
      }
    }
  }

 private:
  struct alignas(device::kMostAlign) Piece {
    Piece* older;
  };

  void* take(device::usize bytes) override {
    auto* const piece =
        static_cast<Piece*>(std::aligned_alloc(alignof(Piece), (bytes / sizeof(Piece) + 2) * sizeof(Piece)));
    if (piece == nullptr) throw Error("out of memory on cpu: can't allocate " + std::to_string(bytes) + " bytes");
    piece->older = newest_.exchange(piece, std::memory_order_relaxed);
    return piece + 1;
  }

  std::atomic<Piece*> newest_{nullptr};
};

}  // namespace poly::detail
