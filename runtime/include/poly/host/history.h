// What a launch tells a GPU's `Strands` about its memory, and what they note there.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace poly::detail {

class Allocation;
class Queue;
struct Strand;

/// One argument of a launch, or the memory of a copy.
struct Use {
  enum class Kind : unsigned char {
    Read,
    Store,  ///< Of a value from the host, which no fault can spoil.
    Write,
  };

  Allocation* allocation = nullptr;  ///< Null for memory that the user owns.
  std::uintptr_t start = 0;
  std::uintptr_t end = 0;
  Kind kind = Kind::Read;
  const Use* next = nullptr;  ///< A list needs no room of its own.
};

/// One launch or store. They are numbered from 1 on each device.
struct Mark {
  Strand* strand = nullptr;
  std::uint64_t number = 0;
};

/// The uses of some memory that the host may have to wait for.
struct Trail {
  Mark last;
  Queue* queue = nullptr;
  /// The number of the last use at which that queue stopped being all that there is to wait for.
  std::uint64_t scattered = 0;
};

struct History {
  static constexpr std::size_t kUsualWriters = 4;

  struct Graph {
    Strand* strand;
    bool writes;
  };

  History() { writers.reserve(kUsualWriters); }

  /// What a copy of that kind must wait for.
  const Trail& ahead_of(Use::Kind kind) const { return kind == Use::Kind::Read ? changes : uses; }

  Trail uses;
  Trail changes;
  std::vector<Mark> writers;  ///< The latest launch of each strand. They may run side by side, and end in any order.
  /// The last store for which the runtime chose the stream, so that the user can't order a launch after it.
  Mark loose_store;
  std::vector<Graph> graphs;
};

}  // namespace poly::detail
