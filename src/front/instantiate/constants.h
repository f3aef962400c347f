#pragma once

#include <cstddef>
#include <deque>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "base/ir/module.h"

namespace polyc::instantiate {

struct Context;

/// Evaluates each constant once, and owns the results.
class Constants {
 public:
  explicit Constants(Context& context) : context_(context) {}

  /// `instance` is a resolved `ConstDef`, or the owner of the generic body `promoted`. Null after an error.
  const ir::Global* evaluate(const Instance& instance, const ir::Function* promoted, Span used_at);

  /// Whether some instance of `constant` has been evaluated, with an error.
  bool has_failed(const Def& constant) const { return failed_.contains(&constant); }
  /// Tables with one name, type and value are one, so that the variants of a function agree on them.
  const ir::Global& intern(ir::Global global);

 private:
  struct Entry {
    const ir::Global* result = nullptr;
    bool is_running = true;
  };
  struct Use {
    const ir::Function* constant = nullptr;
    Span span;
  };

  const ir::Global* run(const ir::Function& constant, bool is_promoted, Span used_at);
  void report_cycle(const ir::Function& needed, Span used_at) const;

  Context& context_;
  std::unordered_map<const ir::Function*, Entry> entries_;
  std::vector<Use> running_;
  std::unordered_set<const Def*> failed_;
  std::unordered_map<const Def*, std::uint32_t> running_counts_;
  std::deque<ir::Global> globals_;
  std::unordered_multimap<std::size_t, const ir::Global*> globals_by_hash_;
};

}  // namespace polyc::instantiate
