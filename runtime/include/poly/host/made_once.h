#pragma once

#include <atomic>

namespace poly::detail {

/// Fills `place` with what `make` gives, unless it is full. A static variable would hold a lock meanwhile, which the
/// child of a fork could inherit. Here, threads that race each make one, and all but the first are dropped.
template <class T, class Make>
T& made_once(std::atomic<T*>& place, const Make& make) {
  T* first = place.load(std::memory_order_acquire);
  if (first != nullptr) return *first;
  auto fresh = make();
  return place.compare_exchange_strong(first, fresh.get()) ? *fresh.release() : *first;
}

}  // namespace poly::detail
