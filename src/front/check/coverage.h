// Finds a value that a list of patterns misses, by Maranget's algorithm. It knows nothing of the AST.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "front/check/traits.h"

namespace polyc::check {

/// A pattern, reduced to what it matches.
struct ReducedPattern {
  enum class Kind : std::uint8_t {
    Any,
    Nothing,   ///< Covers nothing for certain, and may match anything: a float, say.
    Either,    ///< parts: the alternatives.
    Case,      ///< low: the case's number; 0 for a tuple or reference. parts: all the fields.
    Range,     ///< low, high: an integer's or `bool`'s bits, as `ordered` gives them, inclusive.
    Sequence,  ///< parts: the elements. If `has_rest`, any number stand between the first `low` and the others.
  };
  Kind kind = Kind::Any;
  std::uint64_t low = 0;
  std::uint64_t high = 0;
  bool has_rest = false;
  std::vector<ReducedPattern> parts = {};
  bool is_open_below = false;  ///< A range with no start.
  bool is_open_above = false;  ///< A range with no end.
};

/// The bits of an integer, shifted so that they compare as unsigned numbers.
std::uint64_t ordered(std::uint64_t bits, Type type);

struct Coverage {
  /// Patterns for a few of the values that are missed.
  std::vector<std::string> missing;
  bool is_too_complex = false;
};

/// What patterns are matched against.
struct Column {
  Type type = nullptr;
  bool is_behind_reference = false;
};

Coverage find_missing(Traits& traits, Environment environment, Column matched,
                      const std::vector<ReducedPattern>& patterns);

/// One pattern of an arm.
struct Alternative {
  ReducedPattern pattern;
  bool is_guarded = false;
  bool is_reached = false;
};

/// Sets `is_reached` on each one that some value may get to and match; on all, if that is too costly to decide.
void mark_reached(Traits& traits, Environment environment, Type type, std::vector<Alternative>& alternatives);

}  // namespace polyc::check
