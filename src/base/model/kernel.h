#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "poly/entry/sort.h"
#include "poly/entry/spreading.h"

namespace polyc {

enum class Schedule : std::uint8_t { Merged, Split, Regroup, Refill, Pool, Auto };
inline constexpr auto kScheduleNames =
    std::to_array<std::string_view>({"merged", "split", "regroup", "refill", "pool", "auto"});

/// How the phases of a kernel are scheduled, if it is cut into any.
enum class Phases : std::uint8_t { None, Refill, Pool };
inline constexpr auto kPhasesNames = std::to_array<std::string_view>({"none", "refill", "pool"});

using poly::Sort;
inline constexpr auto kSortNames = std::to_array<std::string_view>({"tile", "adaptive", "launch"});

enum class FloatMode : std::uint8_t { Strict, Contract, Fast };
inline constexpr auto kFloatModeNames = std::to_array<std::string_view>({"strict", "contract", "fast"});

std::string_view name_of(Schedule schedule);
std::string_view name_of(Phases phases);
std::string_view name_of(FloatMode mode);

/// All that changes a kernel's speed and none of its results. Only `bodies` matters on the CPU.
/// Each field, and each of `KernelOptions`, has a row in settings.cpp.
struct Plan {
  static constexpr std::uint32_t kWarp = 32;
  static constexpr std::uint32_t kMaxBlock = 1024;
  static constexpr std::uint32_t kMaxTile = 16384;
  static constexpr std::uint32_t kMaxRounds =
      32;  ///< Of a tile's cells for each thread, which keeps them in registers.
  static constexpr std::uint32_t kMaxCells = 16;
  static constexpr std::uint32_t kMaxGrain = 16384;
  static constexpr std::uint32_t kMaxSlots = 2048;
  static constexpr std::uint32_t kMaxItems = 1024;

  Schedule bodies = Schedule::Merged;  ///< `Merged` or `Split`.
  std::uint32_t tile = 0;              ///< The cells that a block sorts by variant; 0 if it doesn't regroup.
  std::uint32_t block = 256;           ///< Threads.
  /// Neighbours that one thread runs, through vector loads and stores. With `phases`, how many cells each thread must
  /// have before a launch takes more threads than keep the card busy; 1 leaves that open.
  std::uint32_t cells = 1;
  Phases phases = Phases::None;
  std::uint32_t grain = 0;  ///< With `phases`: the fewest instructions that are worth a cut. 0 leaves it open.
  std::uint32_t slots = 0;  ///< The cells in a block's pool. 0 leaves it open.
  Sort sort = Sort::Tile;   ///< Any other needs a hint, and a `tile` or `phases`.
  std::uint32_t items = 0;  ///< Of a parallel loop, for each of a cell's lanes. With 0, a cell has one thread.

  std::uint32_t cells_per_block() const { return tile != 0 ? tile : block * cells; }
  /// Whether a launch may give a block several times as many threads.
  bool may_join_blocks() const { return phases == Phases::Refill && block == Plan().block; }
  /// The nearest plan to this one that has `items`.
  Plan spread(std::uint32_t for_each_lane) const;
  bool operator==(const Plan&) const = default;
};

/// Why no kernel can have `plan`, if that is so.
std::optional<std::string> flaw_of(const Plan& plan);
/// Such as "regroup, tile 1024, split bodies, block 256".
std::string to_string(const Plan& plan);

/// What `#[kernel(…)]` or the command line asks for. The compiler chooses the rest.
struct KernelOptions {
  std::optional<Schedule> schedule;
  std::optional<FloatMode> fp;
  std::optional<Schedule> bodies;     ///< Where the schedule doesn't name them.
  std::optional<std::uint32_t> tile;  ///< Where it regroups. It is rounded to suit the block.
  std::optional<std::uint32_t> block;
  std::optional<std::uint32_t> cells;  ///< Where it doesn't regroup.
  std::optional<std::uint32_t> grain;  ///< Where it is cut into phases.
  std::optional<std::uint32_t> slots;  ///< Where it has a pool.
  std::optional<Sort> sort;            ///< Where it has a hint.
  std::optional<std::uint32_t> items;  ///< Where it has parallel loops.

  /// These options, and those of `defaults` that these leave open.
  KernelOptions over(const KernelOptions& defaults) const;
};

}  // namespace polyc
