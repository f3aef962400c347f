#include "driver/jit/cpu_library.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <stdexcept>
#include <string>

#include "base/system/descriptor.h"
#include "driver/jit/back_ends.h"
#include "driver/jit/fork_delay.h"
#include "poly/host/error.h"

namespace polyc::jit {
namespace {

/// `dlopen` takes a path that it has seen for the library that it found there, and descriptors' numbers come round
/// again. So each call spells the path anew, with a count in binary.
std::string unseen_path(const Descriptor& file) {
  static std::atomic<std::uint64_t> count = 0;
  std::string path;
  do {
    path = "/proc/self/fd/";
    for (std::uint64_t bits = ++count; bits != 0; bits /= 2) path += bits % 2 == 0 ? "/" : "./";
    path += std::to_string(file.get());
  } while (dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD) != nullptr);  // The process may hold a second polyc.
  return path;
}

}  // namespace

void* load_on_cpu(std::string_view library) {
  const ForkDelay delay;
  // From memory, so that what runs is what was checked, and no folder has to allow running code.
  const Descriptor file = memory_file();
  if (!file.write_all(library)) throw poly::Error("there is no room to load a kernel's code");
  void* const handle = dlopen(unseen_path(file).c_str(), RTLD_NOW | RTLD_LOCAL);
  void* const function = handle == nullptr ? nullptr : dlsym(handle, kCpuSymbol);
  if (function == nullptr) throw poly::Error(fmt::format("can't load a kernel's code: {}", dlerror()));
  return function;
}

void run_loaded_on_cpu(const poly::device::Launch& launch, poly::Call call) {
  const auto run = reinterpret_cast<bool (*)(const poly::device::Launch&, poly::Call, char**)>(call.code);
  char* thrown = nullptr;
  if (run(launch, call, &thrown)) return;
  if (thrown == nullptr) throw poly::device::Faulted{};
  const std::unique_ptr<char, decltype(&std::free)> text(thrown, &std::free);
  throw std::runtime_error(text.get());
}

}  // namespace polyc::jit
