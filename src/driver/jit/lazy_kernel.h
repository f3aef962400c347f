#pragma once

#include <sys/types.h>

#include <atomic>
#include <chrono>
#include <cstddef>
#include <future>
#include <map>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "back/emit/loadable.h"
#include "driver/jit/description.h"
#include "poly/entry/table.h"

namespace polyc::jit {

/// The runtime's view of a program's texts, which must outlast it.
class RuntimeTables : public poly::device::Tables {
 public:
  explicit RuntimeTables(const emit::MessageTables& tables);
  RuntimeTables(const RuntimeTables&) = delete;
  RuntimeTables& operator=(const RuntimeTables&) = delete;

 private:
  std::vector<String> strings_;
};

/// A kernel's table, whose code is made for each device and layout when that is first launched.
class LazyKernel : public poly::Kernel {
 public:
  /// `entry` is an index of `code.entries`.
  LazyKernel(const Overload& overload, const Plan& plan, std::size_t entry, const emit::Loadable& code,
             const RuntimeTables& messages);

  void* code_for(int device, poly::device::Layout layout) const;
  /// As `load_ahead`, for a GPU. A failure is left for `code_for` to meet.
  bool prepare_code(int device, poly::device::Layout layout, std::chrono::milliseconds patience) const;
  /// The C++ name of one instance of its entry.
  std::string instance(poly::device::Layout layout) const;

 private:
  struct Loaded {
    int device;
    poly::device::Layout layout;
    void* code;
    const Loaded* next;
  };

  void* find(int device, poly::device::Layout layout) const;
  void* load_once(int device, poly::device::Layout layout) const;

  const std::string& entry_;
  const emit::Loadable& code_;
  std::vector<poly::Param> params_;
  /// A launch follows the links from here, and takes no lock. They last as long as the process, as the code does.
  mutable std::atomic<const Loaded*> newest_ = nullptr;
  mutable std::atomic<pid_t> loader_ = 0;
  mutable std::mutex ahead_mutex_;
  mutable std::map<std::pair<int, poly::device::Layout>, std::shared_future<void>> ahead_;
};

}  // namespace polyc::jit
