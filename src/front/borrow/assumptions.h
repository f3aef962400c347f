// What may be assumed of the universal regions, and which constraints go beyond that.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "front/borrow/constraints.h"

namespace polyc::borrow {

/// `type`, a parameter or a projection, outlives `region`.
struct TypeRequirement {
  Typed type;
  RegionId region = 0;
  Span span;
};

class Assumptions {
 public:
  /// `needed` has its universal regions already. It must not move.
  explicit Assumptions(const Constraints& needed);

  /// A region that isn't equal to a universal one is one that the bound quantifies over.
  void add(RegionId longer, RegionId shorter);
  void add(Typed type, RegionId shorter);

  bool outlives(RegionId longer, RegionId shorter) const;
  bool mentions(Type type) const;
  /// Whether a projection is `'static` whatever its regions are.
  bool is_always_static(Type type) const;
  /// Whether the least value that the constraints allow `region` is `universal`.
  bool amounts_to(RegionId region, RegionId universal) const;

  /// The relations between universal regions that are needed and can't be assumed.
  std::vector<Constraint> unproven_relations() const;
  /// Each with a universal region.
  std::vector<TypeRequirement> unproven_types() const;

 private:
  RegionId as_universal(RegionId region) const;
  bool lasts(RegionId region, RegionId universal) const;
  bool lasts(const Opaque& type, RegionId universal) const;
  bool follows(const TypeRequirement& known, const Typed& type, RegionId universal) const;

  const Constraints& needed_;
  Constraints known_;
  std::vector<TypeRequirement> types_;
};

}  // namespace polyc::borrow
