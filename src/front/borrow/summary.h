// What a closure's body asks of the body around it.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "base/model/defs.h"
#include "front/borrow/assumptions.h"

namespace polyc::borrow {

struct Mutation {
  Span span;
  bool is_assignment = false;
};

/// The first mutation of a captured variable through no dereference, through one, and through more. Only the body
/// around the closure knows whether the first of them belongs to the capture itself.
using CaptureMutations = std::array<std::optional<Mutation>, 3>;

/// What a closure needs of the regions that it shares with the body around it: `'static` and the function's lifetimes,
/// which have the same numbers in both, and the slots of its own type.
struct ClosureSummary {
  std::vector<CaptureMutations> mutations;
  Regions slots;
  std::vector<Constraint> requirements;
  std::vector<TypeRequirement> type_requirements;
};

using Summaries = std::unordered_map<const ClosureDef*, ClosureSummary>;

}  // namespace polyc::borrow
