// The parts of an entry that reduce parameters over the launch, or append to them.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "back/emit/device_code.h"
#include "back/emit/namer.h"
#include "back/emit/unit.h"
#include "back/emit/writer.h"

namespace polyc::emit {

class JoinPrinter {
 public:
  JoinPrinter(Writer& out, const CompilationUnit& unit, Namer& names) : out_(out), unit_(unit), names_(names) {}

  /// Takes the parameter `index`, whose slots have these names. Returns where `cell` keeps its value in scratch memory.
  std::string add(const ir::KernelParam& param, std::size_t index, const std::map<poly::Slot, std::string>& slots,
                  const std::string& cell);

  /// Declares an object for each parameter, which the other methods use.
  void declare(const std::string& launch, std::string_view qualifier);
  /// Their names.
  std::string all() const;

  /// Declares them, and does the work of the grids that follow the cells' own.
  void print_head_on_gpu(const ir::Kernel& kernel, const std::string& launch);

  /// For a block that joins its own cells. The lambda that runs one then takes `params`, and passes on `arguments`.
  void pass_own_values(std::vector<std::string>& params, std::vector<std::string>& arguments);
  /// `passed` is that lambda, and what its earlier parameters get.
  void print_tile(const ir::Kernel& kernel, const std::string& layout, const std::string& launch,
                  std::vector<std::string> passed);

  /// Opens the CPU's loop over stretches of cells, and sets the `arguments` of `cell`. Returns the stretch's `Launch`.
  std::string open_stretches(const std::string& launch, const std::string& cell, std::vector<std::string>& arguments);
  void close_stretches(const std::string& layout, const std::vector<std::string>& per_cell);

 private:
  struct Joined {
    const ir::KernelParam* param;
    std::size_t index;
    std::map<poly::Slot, std::string> slots;
    std::string object;
    std::string values;
  };

  std::string value_type(const Joined& joined) const;
  /// A lambda that calls `function`. If it `takes_cell`, that comes before the function's own parameters.
  std::string lambda_for(const ir::Function& function, const std::string& launch, bool takes_cell) const;

  Writer& out_;
  const CompilationUnit& unit_;
  Namer& names_;
  std::vector<Joined> joined_;
  std::string stretch_;
};

}  // namespace polyc::emit
