#pragma once

#include <dlfcn.h>

namespace poly::detail {

/// Keeps the shared library that holds `address`, if one does, from being unloaded.
inline void keep_loaded(const void* address) {
  Dl_info library{};
  if (dladdr(address, &library) != 0) dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

}  // namespace poly::detail
