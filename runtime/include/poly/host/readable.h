#pragma once

#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>

namespace poly::detail {

/// Whether the CPU is known to fault if it reads there.
inline bool is_unreadable(const void* pointer) {
  char byte = 0;
  const iovec to{&byte, 1};
  const iovec from{const_cast<void*>(pointer), 1};
  return process_vm_readv(getpid(), &to, 1, &from, 1, 0) < 0 && errno == EFAULT;
}

}  // namespace poly::detail
