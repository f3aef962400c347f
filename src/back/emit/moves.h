// The parts of an entry that move the elements of its per-cell arguments.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "back/emit/writer.h"
#include "base/ir/module.h"

namespace polyc::emit {

/// Whether a launch may need the passes of device/parts.h.
bool may_copy_parts(const ir::Kernel& kernel);
inline bool is_in_lines(const ir::EntryParam& reach) { return reach.loads_lines || reach.stores_lines; }

struct PerCellParam {
  std::size_t index;
  std::string name;
  std::string strides;
  std::string pointer_type;
};

class MovePrinter {
 public:
  MovePrinter(Writer& out, std::string layout, std::string launch)
      : out_(out), layout_(std::move(layout)), launch_(std::move(launch)) {}

  void add(PerCellParam param) { params_.push_back(std::move(param)); }
  const std::vector<PerCellParam>& params() const { return params_; }

  void print_copying(const ir::Kernel& kernel, std::string_view early_return);
  /// `run` is a lambda that takes a cell, and a pointer for each of the `params`.
  void print_walk(const ir::Kernel& kernel, const std::string& run);
  /// Puts a cell's call where the names of the `lined` parameters point to its elements. With none, there need be no
  /// `kernel`.
  void print_in_lines(const ir::Kernel* kernel, const std::vector<PerCellParam>& lined, const std::string& cell,
                      const std::function<void()>& print_call);

 private:
  Writer& out_;
  std::string layout_;
  std::string launch_;
  std::vector<PerCellParam> params_;
};

}  // namespace polyc::emit
