#include "driver/jit/lazy_kernel.h"

#include <unistd.h>

#include <array>
#include <chrono>
#include <thread>

#include "base/system/error.h"
#include "base/system/stop.h"
#include "driver/jit/back_ends.h"
#include "driver/jit/background.h"
#include "driver/jit/cpu_library.h"
#include "driver/jit/cuda_module.h"
#include "driver/jit/fork_delay.h"
#include "driver/jit/program.h"

namespace polyc::jit {
namespace {

using poly::device::Layout;

void* load_lazily(const poly::Kernel& kernel, int device, Layout layout) {
  return static_cast<const LazyKernel&>(kernel).code_for(device, layout);
}

bool load_in_background(const poly::Kernel& kernel, int device, Layout layout, unsigned milliseconds) {
  return static_cast<const LazyKernel&>(kernel).prepare_code(device, layout, std::chrono::milliseconds(milliseconds));
}

/// A lock that names the process that holds it. The child of a fork lacks the thread, and so takes it over.
class Turn {
 public:
  explicit Turn(std::atomic<pid_t>& holder) : holder_(holder) {
    while (holder_.exchange(getpid()) == getpid()) {
      StopScope::check();
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
  }
  ~Turn() { holder_ = 0; }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;

 private:
  std::atomic<pid_t>& holder_;
};

}  // namespace

RuntimeTables::RuntimeTables(const emit::MessageTables& tables) : Tables{} {
  for (const auto* table : {&tables.texts, &tables.files, &tables.variants}) {
    for (const std::string& text : *table) strings_.push_back({text.c_str(), text.size()});
  }
  texts = strings_.data();
  files = texts + tables.texts.size();
  variants = files + tables.files.size();
}

LazyKernel::LazyKernel(const Overload& overload, const Plan& plan, std::size_t entry, const emit::Loadable& code,
                       const RuntimeTables& messages)
    : Kernel{}, entry_(code.entries[entry]), code_(code) {
  for (const Parameter& param : overload.params) {
    params_.push_back(runtime_param(param.name.c_str(), param.kind, param.type.size, param.type.align));
    params_.back().own_size = param.own_size;
    params_.back().axes = param.axes;
  }
  name = overload.name.c_str();
  params = params_.data();
  param_count = params_.size();
  block = plan.block;
  cells_per_block = plan.cells_per_block();
  regroups = plan.tile != 0;
  is_cut = plan.phases != Phases::None;
  may_join_blocks = plan.may_join_blocks();
  pool_bytes = plan.phases == Phases::Pool ? overload.pool_bytes : 0;
  sort = plan.sort;
  combining = code.combining[entry];
  walking = code.walking[entry];
  prints = code.prints;
  tables = &messages;
  spreading = overload.spreading;
  run_on_cpu = run_loaded_on_cpu;
  launch_on_cuda = launch_loaded_on_cuda;
  joins_in_block = code.joins_in_block[entry];
  column_axis = code.column_axes[entry];
  tuned_for = overload.tuned_for.empty() ? nullptr : overload.tuned_for.c_str();
  needs_many_cells = overload.needs_many_cells;
  load = load_lazily;
  load_ahead = load_in_background;
  const std::string& lacking = code.device_only[entry];
  if (!lacking.empty()) device_only = lacking.c_str();
}

std::string LazyKernel::instance(Layout layout) const {
  constexpr std::array kNames = {"Compact", "General", "Even", "Narrow", "Wide"};
  return entry_ + "<poly::device::Layout::" + kNames.at(static_cast<std::size_t>(layout)) + ">";
}

void* LazyKernel::find(int device, Layout layout) const {
  for (const Loaded* each = newest_.load(std::memory_order_acquire); each != nullptr; each = each->next) {
    if (each->device == device && each->layout == layout) return each->code;
  }
  return nullptr;
}

void* LazyKernel::code_for(int device, Layout layout) const {
  if (void* code = find(device, layout)) return code;
  return compute_in_background([this, device, layout] { return load_once(device, layout); });
}

bool LazyKernel::prepare_code(int device, Layout layout, std::chrono::milliseconds patience) const {
  if (find(device, layout) != nullptr) return true;
  std::unique_lock lock(ahead_mutex_);
  std::shared_future<void>& begun = ahead_[{device, layout}];
  if (!begun.valid()) begun = begin_unawaited([this, device, layout] { load_once(device, layout); });
  const std::shared_future<void> done = begun;
  lock.unlock();
  done.wait_for(patience);
  return find(device, layout) != nullptr;
}

void* LazyKernel::load_once(int device, Layout layout) const try {
  const Turn turn(loader_);
  if (void* code = find(device, layout)) return code;

  const std::array entries = {instance(layout)};
  const auto make_image = [&] {
    const ForkDelay delay;  // This may be in the background of a host that knows of no thread.
    return compile_for_cuda(code_, entries, architecture_of(device));
  };
  void* const code =
      device < 0 ? load_on_cpu(compile_for_cpu(code_, entries[0])) : load_on_cuda(make_image(), device)[0];
  newest_ = new Loaded{device, layout, code, newest_};
  return code;
} catch (const SystemError& failure) {
  throw poly::Error(failure.what());
}

}  // namespace polyc::jit
