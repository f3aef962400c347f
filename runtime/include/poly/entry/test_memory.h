// Where a `#[test]` on the GPU leaves its fault and what it printed.
#pragma once

#include <cstddef>
#include <cstdio>

#include "poly/entry/table.h"

namespace poly::entry {

struct TestMemory {
  device::u32 alarm;  ///< Nobody looks at it.
  device::Report report;
  device::Log log;
};

inline void replay(const TestMemory& memory, device::Listener& listener) {
  for (device::u64 i = 0; i < memory.log.count && i < device::Log::kCapacity; ++i) {
    listener.write(memory.log.entries[i].token);
  }
  if (memory.log.count > device::Log::kCapacity) {
    listener.write({0, device::Token::Kind::Cut});
    listener.write({0, device::Token::Kind::EndOfLine});
    std::putchar('\n');
  }
  if (memory.report.head.ticket != 0) device::replay_fault(memory.report, listener);
}

/// All but the log's entries.
inline constexpr std::size_t kTestHeadSize = offsetof(TestMemory, log) + offsetof(device::Log, entries);

/// Clears the head of `local`, which is then to be copied to `remote`.
inline device::Launch prepare_test(TestMemory* remote, TestMemory& local) {
  local.report.head = {};
  local.report.head.log = &remote->log;
  local.report.head.alarm = local.log.alarm = &remote->alarm;
  local.log.count = local.log.printed = 0;
  device::Launch launch{};
  launch.messages = &remote->report;
  launch.ticket = 1;
  return launch;
}

}  // namespace poly::entry
