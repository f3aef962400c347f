#include "back/emit/grids.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <string_view>

namespace polyc::emit {
namespace {

std::string_view field_with_elements(const ir::KernelParam& param) {
  return properties_of(param.kind).is_unchecked() ? "unique" : "shared";
}

}  // namespace

Type elements_of_grid(const ir::KernelParam& param, const Record& grid) {
  return std::ranges::find(grid.cases[0].fields, field_with_elements(param), &RecordField::name)->type;
}

unsigned column_axis_of(const ir::Kernel& kernel) {
  return kernel.entry.value().shape == ir::EntryShape::Tiled ? kernel.interior.value().column_axis().value() : 0;
}

std::vector<std::string> GridPrinter::add(const ir::KernelParam& param, const Record& grid, const GridSlots& slots,
                                          const std::string& layout) {
  for (std::uint32_t axis = 0; axis < param.axes; ++axis) {
    extents_.push_back(fmt::format("Index({}.shape[{}])", slots.axes, axis));
  }
  std::map<std::string_view, std::string> by_name = {
      {"shared", "{}"},
      {"unique", "{}"},
      {"is_unique", fmt::to_string(properties_of(param.kind).is_unchecked())},
      {"origin", fmt::format("origin_of<{}>({})", layout, slots.axes)},
      {"shape", fmt::format("shape_of<{}, {}>({})", layout, param.axes, slots.axes)},
      {"strides", fmt::format("strides_of<{}, {}>({})", layout, param.axes, slots.axes)}};
  by_name[field_with_elements(param)] = fmt::format("{{{}, Index({})}}", slots.pointer, slots.length);
  std::vector<std::string> values;
  for (const RecordField& field : grid.cases[0].fields) values.push_back(by_name.at(field.name));
  return values;
}

void GridPrinter::print_interior(Writer& out, const ir::Interior& interior, const std::string& name,
                                 const std::string& launch) const {
  std::vector<std::string> extents;
  for (const char* side : {"width", "height", "depth"}) extents.push_back(fmt::format("Index({}.{})", launch, side));
  extents.insert(extents.end(), extents_.begin(), extents_.end());
  out.line(fmt::format("Interior {}{{/*from=*/{{{}}}}};", name, fmt::join(interior.from, ", ")));
  for (const auto& [axis, extent, margin] : interior.bounds) {
    out.line(axis ? fmt::format("{}.keep_below(/*axis=*/{}, /*margin=*/{}, {});", name, *axis, margin, extents[extent])
                  : fmt::format("{}.require(/*index=*/{}, {});", name, margin, extents[extent]));
  }
}

}  // namespace polyc::emit
