#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <unordered_map>
#include <vector>

#include "middle/merge/merger.h"
#include "middle/merge/sites.h"

namespace polyc::middle::merge {

/// Rewrites the calls in the variants of one function, keeping their meaning, so that a call that several variants make
/// is one statement in all of them. What differs moves into assignments before and after it.
class CallReconciler {
 public:
  /// `function` has the variants' locals.
  CallReconciler(Merger& merger, ir::Function& function) : merger_(merger), edits_(function) {}

  /// For whole bodies. A call stays apart where merging its callees would gain nothing.
  void reconcile_all(std::span<VariantBody> variants, const ir::Expr& tag);
  /// For the arms of a `Dispatch` in the function's body, each of which is one call.
  void reconcile_arms(std::span<VariantBody> variants, const ir::Expr& tag);

  /// A passenger is a local that some variants pass or return without having assigned all of it.
  void add_passenger(ir::LocalId id) { passengers_.insert(id); }
  /// Zeroes them at the start of the function.
  void initialise_passengers();

 private:
  /// What a variant assigns to a local, if it does so once and lends it to nobody; null if it may change otherwise.
  using Definitions = std::unordered_map<std::uint64_t, const ir::Expr*>;

  static Definitions find_definitions(const ir::Block& body);
  void reconcile(const Sites& sites, const ir::Expr& tag);
  void call_merged(const Sites& sites, const Merged& merged, const ir::Expr& tag);
  void call_same(const Sites& sites);
  void replace_calls(const Sites& sites, const ir::Function& callee, std::vector<ir::Expr> args);
  ir::Expr argument(const Sites& sites, const Param& param, std::uint32_t position);
  std::optional<ir::Expr> fixed_value(const VariantBody& variant, const ir::Expr& value);
  std::optional<ir::Expr> common_fixed_value(const Sites& sites, const std::vector<ir::Expr>& values);

  Merger& merger_;
  Edits edits_;
  std::set<ir::LocalId> passengers_;
  std::unordered_map<const VariantBody*, Definitions> definitions_;
};

}  // namespace polyc::middle::merge
