// The regions of a body, and which must outlive which.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <unordered_set>
#include <utility>
#include <vector>

#include "base/model/type.h"
#include "base/support/span.h"

namespace polyc::borrow {

using RegionId = std::uint32_t;
using Regions = std::vector<RegionId>;

inline constexpr RegionId kStaticRegion = 0;

inline bool contains(const Regions& regions, RegionId region) {
  return std::ranges::find(regions, region) != regions.end();
}

/// Why a constraint exists. An error is blamed on the most telling one along its path.
struct Cause {
  enum class Kind : std::uint8_t { Internal, Argument, Assignment, Annotation, Return };
  Kind kind = Kind::Internal;
  Span span;
};

struct Constraint {
  RegionId longer = 0;
  RegionId shorter = 0;
  Cause cause;
};

/// An erased type with a region in each of its slots: first its own, then those of its parts in order. Two values of
/// one type therefore relate slot by slot.
struct Typed {
  Type type = nullptr;
  Regions regions;
};

struct Opaque;

/// What decides how long a value of some type can last.
struct Components {
  Regions regions;
  std::vector<Opaque> opaque;
};

/// A type parameter or a projection, which may hold any region.
struct Opaque {
  Typed typed;
  /// For a projection: the regions that its trait says it outlives. It also outlives whatever all of `inputs` do.
  Regions bounds;
  Components inputs;
};

/// `type` must outlive `region`. That can be tested, but tells nothing about any region.
struct TypeTest {
  Opaque type;
  RegionId region = 0;
  Span span;
};

/// A bound must hold for every lifetime, and holds only for some.
struct Leak {
  Type subject = nullptr;
  /// Null if the bound is a lifetime.
  const Def* trait = nullptr;
  Span span;
};

/// The regions that the caller chooses are universal: they come first, and hold every point of the body.
class Constraints {
 public:
  RegionId add_region();
  Regions add_regions(std::size_t count);
  /// Makes all regions so far universal.
  void seal_universals() { universal_count_ = region_count(); }
  void add(RegionId longer, RegionId shorter, Cause cause);
  void add(TypeTest test) { type_tests_.push_back(std::move(test)); }

  /// Runs `prove` with `count` regions that stand for any lifetimes at all. If it needs one of them to outlive another,
  /// or an older region, then `leak` is all that is kept.
  void for_all(std::size_t count, const Leak& leak, const std::function<void(const Regions&)>& prove);
  /// Whether `relate` would make the innermost `for_all` fail. None of its constraints is kept.
  bool would_leak(const std::function<void()>& relate);

  std::span<const TypeTest> type_tests() const { return type_tests_; }
  std::span<const Leak> leaks() const { return leaks_; }
  RegionId region_count() const { return static_cast<RegionId>(outlived_.size()); }
  RegionId universal_count() const { return universal_count_; }
  bool is_universal(RegionId region) const { return region < universal_count_; }
  bool is_placeholder(RegionId region) const { return placeholders_.contains(region); }
  /// Whether `for_all` is running.
  bool is_quantifying() const { return !open_binders_.empty(); }
  std::span<const Constraint> outlived_by(RegionId longer) const { return outlived_[longer]; }

  /// What `visit` wants of a search.
  enum class Step : std::uint8_t { Continue, Prune, Stop };
  /// Visits the regions that `start` outlives, itself first and then the nearest, each with the cause to blame for it.
  void search(RegionId start, const std::function<Step(RegionId, Cause)>& visit) const;
  bool reaches(RegionId longer, RegionId shorter) const;
  /// The universal regions and placeholders that `region` outlives by way of no other.
  Regions nearest_universals(RegionId region) const;

 private:
  struct Mark {
    std::size_t constraints = 0;
    std::size_t type_tests = 0;
  };

  Mark mark() const { return {history_.size(), type_tests_.size()}; }
  void go_back(Mark to);
  bool has_leaked(const Regions& placeholders) const;

  std::vector<std::vector<Constraint>> outlived_;
  /// The longer region of each constraint, in the order in which they came.
  Regions history_;
  std::vector<TypeTest> type_tests_;
  std::vector<Leak> leaks_;
  std::unordered_set<RegionId> placeholders_;
  std::vector<Regions> open_binders_;
  RegionId universal_count_ = 0;
};

}  // namespace polyc::borrow
