// What an entry prints for the grids among its arguments, and for a stencil's interior.
#pragma once

#include <string>
#include <vector>

#include "back/emit/writer.h"
#include "base/ir/module.h"

namespace polyc::emit {

/// The names of a grid's slots in an entry.
struct GridSlots {
  std::string pointer;
  std::string length;
  std::string axes;
};

/// The type of the slice in `grid` that holds its elements.
Type elements_of_grid(const ir::KernelParam& param, const Record& grid);

/// As `poly::Kernel` has it.
unsigned column_axis_of(const ir::Kernel& kernel);

class GridPrinter {
 public:
  /// Returns the values of the fields of the library's `Grid`. Each of the kernel's grids is added, in order.
  std::vector<std::string> add(const ir::KernelParam& param, const Record& grid, const GridSlots& slots,
                               const std::string& layout);

  /// Declares the prelude's `Interior`.
  void print_interior(Writer& out, const ir::Interior& interior, const std::string& name,
                      const std::string& launch) const;

 private:
  std::vector<std::string> extents_;
};

}  // namespace polyc::emit
