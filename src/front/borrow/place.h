// Places as paths from a local, and how two of them relate.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "front/borrow/subject.h"

namespace polyc::borrow {

struct Place {
  /// A `Local`, or else a `static` or a constant.
  const ir::Expr* root = nullptr;
  /// The projections, from the root outwards.
  std::vector<const ir::Expr*> steps;

  Place() = default;
  explicit Place(const ir::Expr& expr);

  bool is_local() const { return root->op == ir::Op::Local; }
  bool is_static() const;
  ir::LocalId local() const { return root->local_id(); }
  Type type() const { return (steps.empty() ? root : steps.back())->type; }
  /// The number of dereferences from step `first` on.
  std::size_t derefs(std::size_t first = 0) const;
  bool is_behind_shared_reference() const;
  /// Whether an index or range that is known only at run time is on the path.
  bool is_indexed() const;
  /// The first step that indexes by a range.
  std::optional<std::size_t> range_step() const;
  Place prefix(std::size_t length) const;
  /// The expression, without the steps that a pattern added.
  Span written_span() const;
};

/// Whether the step's position is known only at run time.
bool is_dynamic(const ir::Expr& step);
bool is_shared_deref(const ir::Expr& step);

/// For two places with one root: whether one may be, or be reached through, the other.
bool overlap(const Place& a, const Place& b);
/// For two places with one root: whether `inner` surely is, or is reached through, `outer`.
bool covers(const Place& outer, const Place& inner);

/// If the place is in a closure's capture: the step that selects it.
std::optional<std::size_t> capture_step(const Subject& subject, const Place& place);

/// As the user would write it, in backquotes; or `fallback` for a place in a temporary.
std::string describe(const Subject& subject, const Place& place, const std::string& fallback = "a value");

}  // namespace polyc::borrow
