#pragma once

#include <cstdint>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "base/ir/ir.h"

namespace polyc {
class Diagnostics;
}

namespace polyc::instantiate {

struct Context;

/// Instantiates all that a function calls, and reports recursion and the limits that follow calls.
class CallGraph {
 public:
  explicit CallGraph(Context& context) : context_(context) {}

  /// Whether `root` and everything below it has a body and no cycle.
  bool complete(const ir::Function& root);
  /// Reports the recursion that every instance of a generic body would have, whether there is an instance or not.
  void check_generic(const Instance& root);
  /// Reports a complete kernel whose locals, with those of its callees, take too much room.
  void check_kernel_locals(const ir::Function& kernel) const;

 private:
  struct Call {
    const ir::Function* callee = nullptr;
    Span span;
  };
  struct Node {
    bool is_sound = false;
    std::uint64_t stack_size = 0;  ///< Its own locals, and those of `heaviest_callee`.
    const ir::Function* heaviest_callee = nullptr;
  };
  struct Visit;
  struct Path;

  void walk(const ir::Function& root, Path& path);
  /// False if `callee` is where a chain of ever larger instances meets a limit.
  bool descend(const ir::Function& callee, Path& path);
  void enter(const ir::Function& function, Path& path);
  /// Null if it depends on the generic arguments, or is in the library.
  const ir::Function* generic_callee(const Instance& callee) const;
  void leave(Path& path);
  void report_recursion(const ir::Function& repeated, const Path& path);

  Context& context_;
  std::unordered_map<const ir::Function*, Node> finished_;
  std::unordered_map<const Def*, std::uint32_t> instance_totals_;
  std::unordered_set<const Def*> reported_;
};

void report_too_deep(Diagnostics& diagnostics, const ir::Function& instance, Span used_at);

}  // namespace polyc::instantiate
