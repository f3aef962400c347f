// Launches a kernel that has a twin in whichever form has been the faster on this GPU.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <tuple>

#include "poly/entry/table.h"
#include "poly/host/cuda_context.h"
#include "poly/host/cuda_stopwatch.h"
#include "poly/host/history.h"
#include "poly/host/trials.h"

namespace poly::detail {

/// Its lock is never held while a kernel is compiled, loaded or launched.
class CudaTwins {
 public:
  explicit CudaTwins(const CudaContext& context) : context_(context) {}

  struct Work {
    const Kernel& kernel;
    device::Layout layout;
    std::size_t cells;
    bool is_small;  ///< No thread would get a second cell.
    const Use* uses;
  };

  /// Calls `launch` with the kernel or with its twin.
  template <class Launch>
  void launch(const Work& work, const CudaStream& stream, const Launch& launch) {
    const Kernel& kernel = work.kernel;
    const auto is_running = [&] { return stream.state() == CudaStream::State::Running; };
    cuda().require_usable();
    std::unique_lock<std::mutex> lock(mutex_);
    SizeClass& size = class_of(work);
    const Form best = read_times(size);
    if (!size.is_pinned && !size.has_both_forms) {
      lock.unlock();
      if (!is_running()) return launch(without_compiling(kernel, best, work.layout));
      const bool has_both_forms = load_both(kernel, best, work.layout);
      lock.lock();
      size.has_both_forms = size.has_both_forms || has_both_forms;
    }
    size.trials.note_inputs(digest_of_inputs(work.uses));
    // A part of the card, or a stand-in's stream, would give times that can't be compared.
    const bool may_be_timed =
        size.has_both_forms && stream.context() == context_.handle() && (size.trials.is_quiet() || is_running());
    const Trials::Turn turn = size.trials.next(work.cells, may_be_timed);
    lock.unlock();
    if (!turn.is_timed) return launch(form_of(kernel, turn.form));
    time(size, turn, stream, [&] { launch(form_of(kernel, turn.form)); });
  }

 private:
  /// How long a JIT's first launch waits for the other form, which is compiled beside its own, and seldom ends much
  /// later. Without it, a few launches to warm up would all be over before the trials began.
  static constexpr unsigned kGraceMilliseconds = 250;

  struct Timing {
    Trials::Turn turn;
    CudaStopwatch stopwatch;
  };

  struct SizeClass {
    Trials trials;
    bool is_pinned;
    bool has_both_forms = false;
    std::list<Timing> timings = {};
  };

  static const Kernel& form_of(const Kernel& kernel, Form form) {
    return form == Form::Planned ? kernel : *kernel.twin;
  }

  static std::optional<Form> pinned_form() {
    const char* const value = std::getenv("POLY_TWIN");
    const std::string name = value != nullptr ? value : "";
    if (name.empty()) return {};
    if (name == "never") return Form::Planned;
    if (name == "always") return Form::InOrder;
    throw Error("POLY_TWIN is `" + name + "`, but must be `never` or `always`");
  }

  /// Outputs may be new in each launch, so they count only where the kernel has nothing else to read.
  static std::uintptr_t digest_of_inputs(const Use* uses) {
    std::uintptr_t read = 0;
    std::uintptr_t written = 0;
    for (const Use* use = uses; use != nullptr; use = use->next) {
      std::uintptr_t& digest = use->kind == Use::Kind::Read ? read : written;
      digest = 31 * digest + use->start;
    }
    return read != 0 ? read : written;
  }

  /// One around each power of two.
  SizeClass& class_of(const Work& work) {
    const bool starts_in_order = work.is_small && work.kernel.needs_many_cells;
    const Key key = {&work.kernel, work.layout, __builtin_clzll(work.cells + work.cells / 2), starts_in_order};
    if (const auto found = classes_.find(key); found != classes_.end()) return found->second;
    const std::optional<Form> pinned = pinned_form();
    const Form first = pinned.value_or(starts_in_order ? Form::InOrder : Form::Planned);
    return classes_.emplace(key, SizeClass{Trials(first), pinned.has_value()}).first->second;
  }

  /// Gives the best form that is known.
  Form read_times(SizeClass& size) const {
    if (size.timings.empty()) return size.trials.best();
    const OutsideCapture scope(context_.handle());
    size.timings.remove_if([&](const Timing& timing) {
      const std::optional<LaunchTime> time = timing.stopwatch.read();
      if (time) size.trials.report(timing.turn, *time);
      return time.has_value();
    });
    return size.trials.best();
  }

  bool has_code(const Kernel& form, device::Layout layout, unsigned milliseconds = 0) const {
    return form.load_ahead == nullptr || form.load_ahead(form, context_.ordinal(), layout, milliseconds);
  }

  /// The form that is wanted, unless only the other has been compiled.
  const Kernel& without_compiling(const Kernel& kernel, Form wanted, device::Layout layout) const {
    const Kernel& own = form_of(kernel, wanted);
    const Kernel& other = form_of(kernel, other_than(wanted));
    return !has_code(own, layout) && has_code(other, layout) ? other : own;
  }

  /// Says whether both are loaded, as `needed` is. CUDA would load code at its first launch, which is timed.
  bool load_both(const Kernel& kernel, Form needed, device::Layout layout) const {
    const Kernel& own = form_of(kernel, needed);
    const Kernel& other = form_of(kernel, other_than(needed));
    if (kernel.load == nullptr) {
      const OutsideCapture scope(context_.handle());
      for (const Kernel* form : {&own, &other}) form->launch_on_cuda(Grid{}, Call{nullptr, layout});
      return true;
    }
    const bool had_own = has_code(own, layout);
    const bool had_other = has_code(other, layout);
    if (had_own) return had_other;
    own.load(own, context_.ordinal(), layout);
    return has_code(other, layout, kGraceMilliseconds);
  }

  template <class Launch>
  [[gnu::noinline]] void time(SizeClass& size, const Trials::Turn& turn, const CudaStream& stream,
                              const Launch& launch) try {
    std::list<Timing> timing;
    timing.push_back({turn, CudaStopwatch(stream)});
    launch();
    timing.back().stopwatch.stop(stream);
    const std::lock_guard<std::mutex> lock(mutex_);
    size.timings.splice(size.timings.end(), timing);
  } catch (...) {
    const std::lock_guard<std::mutex> lock(mutex_);
    size.trials.report(turn, {});
    throw;
  }

  using Key = std::tuple<const Kernel*, device::Layout, int, bool>;

  const CudaContext& context_;
  std::mutex mutex_;
  std::map<Key, SizeClass> classes_;  ///< The ledger keeps a kernel's library loaded, so its address stays its own.
};

}  // namespace poly::detail
