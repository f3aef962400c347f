// A build seldom knows its card, so it is a launch that finds a kernel tuned for another.
#pragma once

#include <cstdio>
#include <mutex>
#include <set>
#include <string>

#include "poly/entry/table.h"

namespace poly::detail {

/// Once for each kernel.
inline void warn_if_tuned_elsewhere(const Kernel& kernel, const std::string& card) {
  if (card == kernel.tuned_for) return;
  // Never destroyed, since another static object's destructor may launch.
  static auto* const warned = new std::set<const Kernel*>;
  static std::mutex mutex;
  const std::lock_guard<std::mutex> lock(mutex);
  if (!warned->insert(&kernel).second) return;
  std::fprintf(stderr,
               "poly: warning: kernel `%s` was tuned for `%s`, not `%s`, so it may be slower than it could be\n",
               kernel.name, kernel.tuned_for, card.c_str());
}

}  // namespace poly::detail
