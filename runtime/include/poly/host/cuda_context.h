// A GPU's primary context: the one that CUDA's runtime, Thrust and the frameworks use, so that memory and streams
// pass freely between them and Poly. No call here disturbs a capture, or knows of faults.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <memory>
#include <string>

#include "poly/host/cuda_driver.h"
#include "poly/host/cuda_stream.h"
#include "poly/host/deputy.h"
#include "poly/host/interrupt.h"

namespace poly::detail {

class CudaContext {
 public:
  explicit CudaContext(int ordinal)
      : ordinal_(ordinal),
        handle_(cuda().primary_context(ordinal)),
        multiprocessors_(cuda().count_multiprocessors(ordinal)),
        service_(create_stream()) {
    std::array<char, 256> text{};
    cuda().get_device_name(text.data(), static_cast<int>(text.size()) - 1, cuda().device_at(ordinal));
    model_ = text.data();
    // Never freed. CUDA then has a block from which `wait` can take its byte, which makes that a hundred times as
    // quick.
    try_allocate(1);
  }

  int ordinal() const { return ordinal_; }
  void* handle() const { return handle_; }
  unsigned multiprocessors() const { return multiprocessors_; }
  const std::string& model() const { return model_; }

  struct MemorySizes {
    std::size_t free = 0;
    std::size_t total = 0;
  };

  /// In bytes.
  MemorySizes memory() const {
    const OutsideCapture scope(handle_);
    MemorySizes sizes;
    cuda().get_free_memory(&sizes.free, &sizes.total);
    return sizes;
  }

  /// One that is ordered with no other.
  void* create_stream() const {
    constexpr unsigned kNonBlocking = 1;
    const OutsideCapture scope(handle_);
    void* stream = nullptr;
    cuda().create_stream(&stream, kNonBlocking);
    return stream;
  }

  /// Zeroed. Null if there is no room.
  void* try_allocate(std::size_t size) const {
    const OutsideCapture scope(handle_);
    void* const memory = try_reserve(size);
    if (memory == nullptr) return nullptr;
    cuda().fill_bytes(memory, 0, size, service_);
    cuda().synchronize_stream(service_);
    return memory;
  }

  /// For the runtime's own records.
  template <class T>
  T* allocate() const {
    if (void* const memory = try_allocate(sizeof(T))) return static_cast<T*>(memory);
    throw Error("out of memory on cuda:" + std::to_string(ordinal_) + ": no room for faults and printed lines");
  }

  void release(void* memory) const {
    const OutsideCapture scope(handle_);
    cuda().release(memory);
  }

  void upload(void* target, const void* source, std::size_t size) const {
    if (size == 0) return;
    const OutsideCapture scope(handle_);
    cuda().upload(target, source, size, service_);
    cuda().synchronize_stream(service_);
  }

  void download(void* target, const void* source, std::size_t size) const {
    if (size == 0) return;
    const OutsideCapture scope(handle_);
    cuda().download(target, source, size, service_);
    cuda().synchronize_stream(service_);
  }

  template <class T>
  T get(const T* remote) const {
    T value{};
    download(&value, remote, sizeof value);
    return value;
  }

  template <class T>
  void set(T* remote, T value) const {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the value may be a pointer.
    upload(static_cast<void*>(remote), static_cast<const void*>(&value), sizeof(T));
  }

  /// For all work, that of green contexts too.
  void wait() const { InterruptScope::is_active() ? wait_on_another_thread() : block(); }

 private:
  void* try_reserve(std::size_t size) const {
    void* memory = nullptr;
    const CudaDriver::Status status = cuda().allocate.unchecked(&memory, size);
    if (status == CudaDriver::kOutOfMemory) return nullptr;
    cuda().check(status, cuda().allocate.name);
    return memory;
  }

  /// `cuCtxSynchronize` ruins any capture in the context, and nothing tells whether there is one. To free memory waits
  /// for the same work, and leaves captures alone.
  void block() const {
    const OutsideCapture scope(handle_);
    void* const byte = try_reserve(1);
    byte != nullptr ? cuda().release(byte) : cuda().synchronize_context();
  }

  /// CUDA has no way to poll a whole device.
  void wait_on_another_thread() const {
    std::unique_ptr<Deputy> deputy(idle_deputy_.exchange(nullptr));
    if (deputy == nullptr) deputy = std::make_unique<Deputy>();
    deputy->run([this] { block(); });
    deputy.reset(idle_deputy_.exchange(deputy.release()));
  }

  int ordinal_;
  void* handle_;
  unsigned multiprocessors_;
  void* service_;  ///< The stream of the copies.
  std::string model_;
  mutable std::atomic<Deputy*> idle_deputy_{nullptr};  ///< To start a thread takes longer than most waits.
};

}  // namespace poly::detail
