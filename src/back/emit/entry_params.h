// The parameters of one entry, and the arguments that a cell gets from them.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "back/emit/device_code.h"
#include "back/emit/grids.h"
#include "back/emit/joins.h"
#include "back/emit/moves.h"
#include "back/emit/namer.h"
#include "back/emit/unit.h"
#include "back/emit/writer.h"
#include "base/model/record.h"

namespace polyc::emit {

/// It prints nothing. The entry's printer builds on what it has collected.
class EntryParams {
 protected:
  struct RowParam {
    std::size_t index;
    std::string made;  ///< From its slots.
    std::string all;   ///< The name of that.
    std::string own;   ///< The name of a cell's row.
  };

  EntryParams(Writer& out, const CompilationUnit& unit, Target target);

  /// Each of the kernel's parameters is added, in order.
  void add(const ir::Kernel& kernel, std::size_t index);

  const DeviceCode& code_;
  Target target_;
  Namer names_;
  std::string launch_;
  std::string cell_;
  std::string layout_;
  std::string locator_;  ///< Gives a cell's coordinates and elements: the launch on a GPU, and a row on the CPU.
  JoinPrinter joins_;
  MovePrinter moves_;
  GridPrinter grids_;
  /// The start of each one's declaration, and its values.
  std::vector<std::pair<std::string, std::vector<std::string>>> records_;
  std::vector<std::string> params_;
  std::vector<std::string> arguments_;      ///< For each of the kernel's parameters, what a cell gets.
  std::vector<std::string> aligned_;        ///< Pointers whose elements lie further apart than their alignment asks.
  std::vector<std::string> lambda_params_;  ///< After the cell.
  std::vector<std::string> packed_arguments_;
  std::vector<std::string> per_cell_;
  std::vector<PerCellParam> lined_;
  std::vector<RowParam> rows_;
  std::vector<std::pair<std::string, std::string>> slices_;  ///< As `CombinedScope` has them.
  const ir::Kernel* kernel_ = nullptr;                       ///< Null for a test.
  Type space_ = nullptr;
  std::string space_name_;

 private:
  using SlotNames = std::map<poly::Slot, std::string>;

  SlotNames add_slots(const ir::KernelParam& param, Type type, const std::string& name);
  std::vector<std::string> add_fields(const ir::KernelParam& param, std::size_t index, const Record& record);
  /// Declares it at the top of the entry. Returns it, or its address if `type` is a reference.
  std::string add_record(Type type, const std::string& name, std::vector<std::string> values);
  /// Returns its name.
  std::string add_slot(poly::Slot slot, const ir::KernelParam& param, Type type, const std::string& name);
  /// What a cell gets.
  std::string argument(const ir::KernelParam& param, std::size_t index, Type type, const std::string& name,
                       const SlotNames& slots, const ir::EntryParam& reach);
  std::string pointer_type(Type reference) const;
  void add_pointer(ParamKind kind, const std::string& pointer, const std::string& name);
  std::string add_constant(std::string_view type, const std::string& wanted);
};

}  // namespace polyc::emit
