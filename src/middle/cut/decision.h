// What `cut_kernels` tells `polyc explain` and the editor about each kernel.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace polyc::ir {
struct Kernel;
}

namespace polyc::middle::cut {

struct Sites;

/// Why a kernel isn't cut, or has no pool.
enum class Obstacle : std::uint8_t { None, TooLong, Waits, NoSites, LittleGain, TooManyPhases, FrameTooLarge };

/// Completes "it isn't cut into phases, because …".
std::string_view describe(Obstacle obstacle);

/// A value that outlasts a step.
struct Kept {
  enum class Way : std::uint8_t {
    InFrame,
    Recomputed,
    SeldomUsed,  ///< It stays in its slot of a pool.
    Large,       ///< It is pinned, as is the next.
    ReferredTo,
  };

  Way way = Way::InFrame;
  std::string name;  ///< A local's, and then those of fields after spaces. A temporary has none.
};

/// All that it refers to lasts only while it is observed.
struct Decision {
  const ir::Kernel& kernel;  ///< If it is cut, its function is the flat one.
  Obstacle obstacle = Obstacle::None;
  const Sites* sites = nullptr;  ///< Null if it isn't cut.
  std::span<const Kept> kept = {};
};

/// Is called once for each kernel, in order.
using Observer = std::function<void(const Decision&)>;

}  // namespace polyc::middle::cut
