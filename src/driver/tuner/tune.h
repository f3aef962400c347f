// Finds a kernel's fastest plan on the caller's own data. Failures are `poly::Error`s.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "driver/compile/compile.h"
#include "driver/tuner/time_limit.h"
#include "middle/tuning/file.h"
#include "poly/host/argument.h"
#include "poly/host/device.h"
#include "poly/host/pairs.h"

namespace polyc::jit {

/// One launch of one kernel, which is tried under many plans.
struct TuneRequest {
  std::string path;  ///< These three are as `Program::from_text` takes them. The options' tuning is ignored.
  std::string text;
  CompileOptions options;
  std::size_t overload = 0;
  poly::Stream stream;
  poly::Cells space;
  std::vector<poly::Argument> arguments;  ///< What the kernel writes is put back, after a failure too.
  TimeLimit time_limit = {};
};

struct Trial {
  enum class Verdict : std::uint8_t {
    Same,     ///< Its output has the untuned plan's bits, but for padding and the payloads of NaNs.
    Allowed,  ///< It differs only where `fp = "fast"` or the order of atomics lets it.
    Differs,  ///< It is left out, as are the next.
    Failed,
    TooSlow,  ///< It would have run past the time limit.
  };

  Plan plan;
  Verdict verdict = Verdict::Same;
  std::string remark;       ///< What differs, or what failed.
  double milliseconds = 0;  ///< The median; zero if it is left out.
  /// The share of a warp's lanes that run its average instruction. It is measured for a few plans, on a GPU.
  std::optional<double> busy_lanes = {};

  bool is_sound() const { return verdict == Verdict::Same || verdict == Verdict::Allowed; }
};

struct TuneResult {
  tuning::Entry winner;  ///< If the time limit came before any trial, it has the untuned plan and no times.
  Plan untuned;
  std::vector<Trial> trials;  ///< The fastest first, and those that are left out last.
  bool is_complete = true;    ///< Or else the time limit left plans untried.
};

struct TuneProgress {
  std::size_t planned = 0;  ///< It grows as the search goes on.
  TuneResult so_far;
};

inline constexpr const char* kNoTuningUnderCapture =
    "a kernel can't be tuned while a CUDA graph is being captured; tune it before the capture";

/// Calls `report` often, on the calling thread; what that throws ends the search. Throws `poly::Fault` if the kernel
/// faults on these arguments under the untuned plan.
TuneResult tune(const TuneRequest& request, const std::function<void(const TuneProgress&)>& report = {});

/// The table of all the trials, for people.
std::string results_table(const TuneResult& result, bool has_color);

}  // namespace polyc::jit
