#pragma once

#include <atomic>

namespace poly::detail {

/// Apart, so that `made_once` is small enough to be inlined.
template <class T, class Make>
[[gnu::cold, gnu::noinline]] T& race_to_make(std::atomic<T*>& place, const Make& make) {
  T* first = nullptr;
  auto fresh = make();
  return place.compare_exchange_strong(first, fresh.get()) ? *fresh.release() : *first;
}

/// Fills `place` with what `make` gives, unless it is full. A static variable would hold a lock meanwhile, which the
/// child of a fork could inherit. Here, threads that race each make one, and all but the first are dropped.
template <class T, class Make>
T& made_once(std::atomic<T*>& place, const Make& make) {
  T* const made = place.load(std::memory_order_acquire);
  return made != nullptr ? *made : race_to_make(place, make);
}

}  // namespace poly::detail
