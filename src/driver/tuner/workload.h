#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "driver/jit/description.h"
#include "driver/jit/program.h"
#include "driver/tuner/timeline.h"
#include "driver/tuner/tune.h"

namespace polyc::jit {

/// One launch that can be made again and again, always from the buffers as they first were. They end so too.
class Workload {
 public:
  /// The request's arguments have been checked.
  Workload(const TuneRequest& request, const Overload& overload);
  ~Workload();
  Workload(const Workload&) = delete;
  Workload& operator=(const Workload&) = delete;

  /// Gives milliseconds. Throws the kernel's fault.
  double run(const poly::Kernel& kernel, std::size_t most_cells = SIZE_MAX);
  /// Whether a run would end within the request's time limit. It runs ever more of the first cells to find out.
  bool is_quick_enough(const poly::Kernel& kernel);

  /// Takes what the last run wrote for right.
  void keep_as_reference();

  struct Difference {
    const Parameter* param = nullptr;
    std::size_t element = 0;  ///< The first.
  };
  /// One for each buffer in which the last run differs from the reference.
  std::vector<Difference> differences();

 private:
  /// All its memory is on the device.
  struct Written {
    const Parameter* param = nullptr;
    const DataType* type = nullptr;  ///< The parameter's, or that of its count.
    poly::detail::Footprint footprint;
    std::size_t size = 0;  ///< Of its elements, in bytes. The copies have them end to end.
    std::shared_ptr<void> first_contents;
    std::shared_ptr<void> reference;

    void* start() const { return std::bit_cast<void*>(footprint.start); }
    /// What lies between a view's elements is someone else's.
    bool has_gaps() const { return footprint.last() - footprint.start + 1 != size; }
  };

  enum class Direction : bool { Restore, Save };

  void keep(const Parameter& param, const poly::detail::Footprint& footprint, const DataType& type);
  std::shared_ptr<void> copy_of(const Written& buffer);
  void restore();
  void transfer(const Written& buffer, void* copy, Direction direction);
  poly::Argument words_at(void* data, std::size_t count);
  bool has_reference_bytes(const Written& buffer, void* found);
  std::optional<std::size_t> first_difference(const Written& buffer, const void* elements);

  const TuneRequest& request_;
  poly::detail::Backend& backend_;
  std::unique_ptr<Timeline> timeline_;
  std::vector<Written> written_;
  std::optional<Program> transfer_;
  std::optional<Program> comparison_;
};

}  // namespace polyc::jit
