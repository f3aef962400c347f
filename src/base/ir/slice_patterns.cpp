#include "base/ir/slice_patterns.h"

#include <algorithm>
#include <cstdint>

namespace polyc::ir {
namespace {

/// A position between two elements.
struct Boundary {
  std::uint64_t offset = 0;
  bool is_from_end = false;
};

Boundary begin_of(const Expr& part) {
  return part.op == Op::Subslice ? Boundary{part.start().bits()} : Boundary{part.position(), part.is_from_end()};
}

Boundary end_of(const Expr& part) {
  if (part.op == Op::Element)
    return {part.is_from_end() ? part.position() - 1 : part.position() + 1, part.is_from_end()};
  return part.is_rest() ? Boundary{part.elements_after(), true} : Boundary{part.end().bits()};
}

/// Whether `early` is before `late` at some length of at least `least`.
bool may_precede(Boundary early, Boundary late, std::uint64_t least) {
  if (early.is_from_end == late.is_from_end)
    return early.is_from_end ? early.offset > late.offset : early.offset < late.offset;
  return late.is_from_end || least < early.offset + late.offset;
}

std::uint64_t least_length(const Expr& part) {
  return part.op == Op::Element ? part.least_length() : part.start().bits() + part.elements_after();
}

}  // namespace

bool may_share_element(const Expr& first, const Expr& second) {
  const std::uint64_t least = std::max(least_length(first), least_length(second));
  return may_precede(begin_of(first), end_of(second), least) && may_precede(begin_of(second), end_of(first), least);
}

bool has_all_elements(const Expr& outer, const Expr& inner) {
  return !may_precede(begin_of(inner), begin_of(outer), 0) && !may_precede(end_of(outer), end_of(inner), 0);
}

}  // namespace polyc::ir
