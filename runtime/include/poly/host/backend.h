// What a kind of device must do. `Device` and `Stream` are handles to these.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "poly/entry/table.h"
#include "poly/host/error.h"
#include "poly/host/history.h"

namespace poly::detail {

class Backend;
struct Memory;

/// One stream of work. It lasts as long as the process does. On a GPU, each call first throws a `Fault` that it could
/// depend on, and then does nothing.
class Queue {
 public:
  Queue(Backend& backend, void* handle) : backend_(backend), handle_(handle) {}
  virtual ~Queue() = default;
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;

  /// `launch` is the first of `call`'s slots, and covers the whole space.
  virtual void launch(const Kernel& kernel, device::Launch& launch, Call call, const Use* uses) = 0;
  /// Writes a few bytes in stream order, without waiting.
  virtual void store(const Memory& target, const void* source, std::size_t size) = 0;
  /// Waits, and prints what the cells printed.
  virtual void synchronize() = 0;
  /// The same, and then copies.
  virtual void read(void* target, const Memory& source, std::size_t size) = 0;
  /// Whether its work would go into a CUDA graph, or ruin the capture of one.
  virtual bool is_captured() const = 0;

  Backend& backend() const { return backend_; }
  void* handle() const { return handle_; }

  /// Whether the user's code has the handle, and so may order the stream after another, or replay a graph on it.
  bool is_exposed() const { return is_exposed_.load(std::memory_order_relaxed); }
  void set_exposed(bool is_exposed) { is_exposed_.store(is_exposed, std::memory_order_relaxed); }

 private:
  Backend& backend_;
  void* handle_;
  std::atomic<bool> is_exposed_{true};
};

/// No call disturbs a capture.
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
  /// Waits for whatever may still use it.
  virtual void release(void* memory) noexcept = 0;
  /// Whether this device's kernels can use `pointer`.
  virtual bool can_reach(const void* pointer) = 0;

  // These copy at once, whatever is running.
  virtual void upload(void* target, const void* source, std::size_t size) = 0;
  virtual void download(void* target, const void* source, std::size_t size) = 0;

  // These follow the work that uses the memory, and throw a `Fault` that they could depend on.
  virtual void read(void* target, const Memory& source, std::size_t size) = 0;
  virtual void write(const Memory& target, const void* source, std::size_t size) = 0;
  /// A `write` of a few bytes, which waits only if no one stream can put it in order.
  virtual void store(const Memory& target, const void* source, std::size_t size) = 0;

  /// Waits for all work on the device, and throws any `Fault`.
  virtual void synchronize() = 0;

  virtual Queue& default_queue() = 0;
  /// The same queue each time for one handle.
  virtual Queue& borrow(void* handle) = 0;
  /// A queue on a stream of its own, until it is given back.
  virtual Queue& lease() = 0;
  virtual void give_back(Queue& queue) noexcept = 0;

  int ordinal() const { return ordinal_; }
  std::string name() const { return ordinal_ == kCpu ? "cpu" : "cuda:" + std::to_string(ordinal_); }

 protected:
  [[noreturn]] void throw_out_of_memory(std::size_t size) const {
    throw Error("out of memory on " + name() + ": can't allocate " + std::to_string(size) + " bytes");
  }

 private:
  int ordinal_;
};

/// The bytes of a `Buffer`, which shares them with each CUDA graph that uses them.
class Allocation : public std::enable_shared_from_this<Allocation> {
 public:
  Allocation(Backend& backend, std::size_t size)
      : backend_(backend), data_(size == 0 ? nullptr : backend.allocate(size)) {}
  ~Allocation() {
    if (data_ != nullptr) backend_.release(data_);
  }
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;

  void* data() const { return data_; }

  /// Whether the user's code has an address through which it can write, unseen by the runtime.
  bool is_exposed() const { return is_exposed_.load(std::memory_order_relaxed); }
  void expose() { is_exposed_.store(true, std::memory_order_relaxed); }

  History history;

 private:
  Backend& backend_;
  void* data_;
  std::atomic<bool> is_exposed_{false};
};

/// A run of elements, without their type.
struct Memory {
  Backend* backend = nullptr;
  void* data = nullptr;
  std::size_t length = 0;
  Allocation* allocation = nullptr;  ///< Null for memory that the user owns.
  bool is_reachable = true;          ///< False if the user's pointer isn't one of `backend`'s.

  /// Of its first `size` bytes.
  Use use(std::size_t size, Use::Kind kind) const {
    const auto start = reinterpret_cast<std::uintptr_t>(data);
    return {allocation, start, start + size, kind};
  }
};

}  // namespace poly::detail
