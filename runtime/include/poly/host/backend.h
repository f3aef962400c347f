// What a kind of device must do. `Device` and `Stream` are handles to these.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "poly/entry/table.h"
#include "poly/host/error.h"

namespace poly::detail {

class Backend;

/// Whether a stream that the user owns is known to exist still. If it isn't, waiting for it waits for the device.
enum class Handle : unsigned char { Live, Doubtful };

/// One stream of work, and the record of its first fault. It lasts as long as the process does, because a CUDA graph
/// may write to the record at any later time.
class Queue {
 public:
  Queue(Backend& backend, void* handle, bool is_borrowed)
      : backend_(backend), handle_(handle), is_borrowed_(is_borrowed) {}
  virtual ~Queue() = default;
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;

  /// `launch` is the first of `call`'s slots, and covers the whole space.
  virtual void launch(const Kernel& kernel, device::Launch& launch, Call call) = 0;
  /// Writes a few bytes in stream order, without waiting.
  virtual void store(void* target, const void* source, std::size_t size) = 0;
  virtual void wait(Handle handle) = 0;
  /// After a wait: prints what the cells printed, and hands over the fault.
  virtual std::optional<Fault> collect(Handle handle) = 0;

  /// For a stream that is going, whose fault nobody has taken yet. Returns whether it has one.
  bool keep_fault() {
    std::optional<Fault> fault = collect(Handle::Live);
    const std::lock_guard<std::mutex> lock(kept_mutex_);
    kept_ = std::move(fault);
    return kept_.has_value();
  }

  void throw_fault(Handle handle) {
    if (std::optional<Fault> fault = take_kept()) throw Fault(*fault);
    if (std::optional<Fault> fault = collect(handle)) throw Fault(*fault);
  }

  void synchronize(Handle handle) {
    wait(handle);
    throw_fault(handle);
  }

  Backend& backend() const { return backend_; }
  void* handle() const { return handle_; }
  bool is_borrowed() const { return is_borrowed_; }

 private:
  std::optional<Fault> take_kept() {
    const std::lock_guard<std::mutex> lock(kept_mutex_);
    return std::exchange(kept_, std::nullopt);
  }

  Backend& backend_;
  void* handle_;
  bool is_borrowed_;
  std::mutex kept_mutex_;
  std::optional<Fault> kept_;
};

/// The calls on memory finish before they return, and don't disturb a capture. Only `release` may wait for a stream.
class Backend {
 public:
  static constexpr int kCpu = -1;

  explicit Backend(int ordinal) : ordinal_(ordinal) {}
  virtual ~Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;

  virtual std::string model() const = 0;
  /// Zeroed, and aligned for any Poly type.
  virtual void* allocate(std::size_t size) = 0;
  virtual void release(void* memory) noexcept = 0;
  virtual void upload(void* target, const void* source, std::size_t size) = 0;
  virtual void download(void* target, const void* source, std::size_t size) = 0;
  /// Whether this device's kernels can use `pointer`.
  virtual bool can_reach(const void* pointer) = 0;
  /// Waits for all work on the device.
  virtual void wait() = 0;
  virtual Queue& default_queue() = 0;
  /// The same queue each time for one stream.
  virtual Queue& borrow(void* handle) = 0;

  /// A queue on a stream of its own, until it is given back.
  Queue& lease() {
    const std::lock_guard<std::mutex> lock(mutex_);
    if (idle_.empty()) return *queues_.emplace_back(make_owned_queue());
    Queue& queue = *idle_.back();
    idle_.pop_back();
    return queue;
  }

  /// One with a fault is not lent again, so that the fault reaches those whose buffers it wrote, and nobody else.
  void give_back(Queue& queue) noexcept {
    try {
      queue.wait(Handle::Live);
      if (queue.keep_fault()) return;
      const std::lock_guard<std::mutex> lock(mutex_);
      idle_.push_back(&queue);
    } catch (const std::exception&) {
      return;  // A broken stream isn't used again, and the device's next call reports the failure.
    }
  }

  void synchronize() {
    wait();
    default_queue().throw_fault(Handle::Doubtful);
    for (std::size_t i = 0; Queue* queue = queue_at(i); ++i) queue->throw_fault(Handle::Doubtful);
  }

  int ordinal() const { return ordinal_; }
  std::string name() const { return ordinal_ == kCpu ? "cpu" : "cuda:" + std::to_string(ordinal_); }

 protected:
  virtual std::unique_ptr<Queue> make_owned_queue() = 0;
  virtual std::unique_ptr<Queue> make_borrowed_queue(void* handle) = 0;

  Queue& queue_for(const void* key, void* handle) {
    const std::lock_guard<std::mutex> lock(mutex_);
    Queue*& queue = borrowed_[key];
    if (queue == nullptr) queue = queues_.emplace_back(make_borrowed_queue(handle)).get();
    return *queue;
  }

  [[noreturn]] void throw_out_of_memory(std::size_t size) const {
    throw Error("out of memory on " + name() + ": can't allocate " + std::to_string(size) + " bytes");
  }

 private:
  Queue* queue_at(std::size_t index) {
    const std::lock_guard<std::mutex> lock(mutex_);
    return index < queues_.size() ? queues_[index].get() : nullptr;
  }

  int ordinal_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Queue>> queues_;
  std::vector<Queue*> idle_;
  std::map<const void*, Queue*> borrowed_;
};

}  // namespace poly::detail
