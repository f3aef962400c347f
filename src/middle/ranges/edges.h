// What the range analysis knows of a stencil's edges: the extents of its space and grids, and how near a cell may come.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "base/ir/module.h"
#include "middle/ranges/constraints.h"
#include "middle/ranges/objects.h"

namespace polyc::middle::ranges {

class Edges {
 public:
  /// `arguments` are those of a walk from one of the kernel's functions.
  Edges(const ir::Kernel& kernel, std::span<Object* const> arguments, Objects& objects, Constraints& known);

  void assume_grids_at_most(Wide longest);
  void assume_inside(const ir::Interior& interior);

  /// Takes the cell to be far from the lower edges, so that its neighbours' coordinates don't wrap around.
  void begin_survey();
  /// The program compares the two. This notes what would settle that, if one is a coordinate and the other an extent.
  void note_comparison(ir::Op op, const Form& left, const Form& right);
  void note_index(const Form& index, const Form& length);
  /// All that was noted, without a function.
  ir::Interior surveyed() const;

 private:
  void add_extents(const ir::KernelParam& param, Object* argument, Objects& objects);
  /// Asks for `index < limit`.
  void want_below(const Form& index, const Form& limit, bool may_be_fixed);

  Constraints& known_;
  std::array<Form, ir::Interior::kSpaceAxes> coordinates_;
  std::vector<Form> extents_;  ///< As `InteriorBound` counts them.
  ir::Interior surveyed_;
};

}  // namespace polyc::middle::ranges
