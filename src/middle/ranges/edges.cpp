#include "middle/ranges/edges.h"

#include <algorithm>
#include <optional>
#include <string_view>

#include "poly/device/interior.h"

namespace polyc::middle::ranges {
namespace {

constexpr Wide kLongestWithInterior = poly::device::Interior::kLongest;
/// What lies further from a cell is no neighbour.
constexpr Wide kMostReach = 64;

Object* field_named(Object* record, std::string_view name, Objects& objects) {
  const std::vector<RecordField>& fields = record->type->record->cases[0].fields;
  const auto position = std::ranges::find(fields, name, &RecordField::name) - fields.begin();
  return objects.part(record, {.field = static_cast<std::uint64_t>(position)});
}

/// The first of `symbols` that `form` has with that scale.
std::optional<std::uint32_t> find_term(std::span<const Form> symbols, const Form& form, std::int64_t scale) {
  for (std::uint32_t i = 0; i < symbols.size(); ++i) {
    if (form.scale_of(symbols[i].single()->product) == scale) return i;
  }
  return std::nullopt;
}

bool is_near(Interval offsets) { return Interval{-kMostReach, kMostReach}.holds(offsets); }

}  // namespace

Edges::Edges(const ir::Kernel& kernel, std::span<Object* const> arguments, Objects& objects, Constraints& known)
    : known_(known), extents_(ir::Interior::kSpaceAxes) {
  for (std::size_t i = 0; i < kernel.params.size(); ++i) add_extents(kernel.params[i], arguments[i], objects);
}

void Edges::add_extents(const ir::KernelParam& param, Object* argument, Objects& objects) {
  if (!param.is_record()) return;
  Object* const record = argument->type->is(TypeKind::Ref) ? objects.pointee(argument) : argument;
  if (param.kind == ParamKind::Space) {
    std::size_t axis = 0;
    for (const auto& [coordinate, extent] : {std::pair("x", "width"), {"y", "height"}, {"z", "depth"}}) {
      coordinates_[axis] = field_named(record, coordinate, objects)->number;
      extents_[axis++] = field_named(record, extent, objects)->number;
    }
  }
  for (std::uint32_t axis = 0; axis < param.axes; ++axis) {
    extents_.push_back(objects.element(field_named(record, "shape", objects), axis)->number);
  }
  for (std::size_t i = 0; i < param.fields.size(); ++i) {
    if (param.fields[i].is_record()) add_extents(param.fields[i], objects.part(record, {.field = i}), objects);
  }
}

void Edges::assume_grids_at_most(Wide longest) {
  for (const Form& extent : std::span(extents_).subspan(ir::Interior::kSpaceAxes)) {
    known_.assume(at_most(extent, longest));
  }
}

void Edges::assume_inside(const ir::Interior& interior) {
  for (std::size_t axis = 0; axis < coordinates_.size(); ++axis) {
    known_.assume(within(coordinates_[axis], {interior.from[axis], kLongestWithInterior - 1}));
  }
  for (const auto& [axis, extent, margin] : interior.bounds) {
    known_.assume({at_most(extents_[extent], kLongestWithInterior),
                   below((axis ? coordinates_[*axis] : Form()) + margin, extents_[extent])});
  }
}

void Edges::begin_survey() {
  for (const Form& coordinate : coordinates_) {
    known_.assume(within(coordinate, {kMostReach + 1, kLongestWithInterior - 1}));
  }
  for (const Form& extent : extents_) known_.assume(within(extent, {1, kLongestWithInterior}));
}

void Edges::note_comparison(ir::Op op, const Form& left, const Form& right) {
  // Whichever side has the extent should be the greater.
  want_below(left, op == ir::Op::Le || op == ir::Op::Gt ? right + 1 : right, false);
  want_below(right, op == ir::Op::Ge || op == ir::Op::Lt ? left + 1 : left, false);
}

void Edges::note_index(const Form& index, const Form& length) { want_below(index, length, true); }

ir::Interior Edges::surveyed() const {
  ir::Interior interior = surveyed_;
  std::erase_if(interior.bounds, [&](const ir::InteriorBound& bound) {
    return !bound.axis && std::ranges::any_of(surveyed_.bounds, [&](const ir::InteriorBound& other) {
      return other.axis && other.extent == bound.extent && other.margin >= bound.margin;
    });
  });
  return interior;
}

void Edges::want_below(const Form& index, const Form& limit, bool may_be_fixed) {
  const Form excess = index - limit;
  const std::optional<std::uint32_t> extent = find_term(extents_, excess, -1);
  const std::optional<std::uint32_t> axis = find_term(coordinates_, excess, 1);
  if (excess.is_lost() || !extent || (!axis && !may_be_fixed)) return;
  const Form coordinate = axis ? coordinates_[*axis] : Form();
  const Interval offsets = known_.range(excess + extents_[*extent] - coordinate);
  if (!is_near(offsets)) return;

  const auto is_same = [&](const ir::InteriorBound& bound) { return bound.axis == axis && bound.extent == *extent; };
  auto bound = std::ranges::find_if(surveyed_.bounds, is_same);
  if (bound == surveyed_.bounds.end()) bound = surveyed_.bounds.insert(bound, {axis, *extent});
  bound->margin = static_cast<std::uint32_t>(std::max<Wide>(bound->margin, offsets.high));
  if (const Interval own = known_.range(index - coordinate); axis && is_near(own)) {
    surveyed_.from[*axis] = static_cast<std::uint32_t>(std::max<Wide>(surveyed_.from[*axis], -own.low));
  }
}

}  // namespace polyc::middle::ranges
