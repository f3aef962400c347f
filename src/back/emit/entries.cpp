#include "back/emit/entries.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "back/emit/combined.h"
#include "back/emit/entry_params.h"
#include "back/emit/foreign/functions.h"
#include "back/emit/grids.h"
#include "back/emit/joins.h"
#include "back/emit/moves.h"
#include "back/emit/namer.h"
#include "base/model/record.h"
#include "base/support/internal_error.h"

namespace polyc::emit {
namespace {

/// Whether the CPU can run what a GPU does, on emulated warps.
bool has_test_form(const ir::Kernel& kernel) {
  return kernel.cut || kernel.hint_words != 0 || kernel.together != nullptr || column_axis_of(kernel) != 0;
}

std::string tile_sizes(const ir::Kernel& kernel) {
  return fmt::format("/*block=*/{}, /*cells=*/{}, /*along_z=*/{}", kernel.plan.block, kernel.plan.cells,
                     column_axis_of(kernel) == 2);
}

/// Prints one entry.
class EntryPrinter : EntryParams {
 public:
  EntryPrinter(Writer& out, const CompilationUnit& unit, Target target)
      : EntryParams(out, unit, target), out_(out), program_(unit.program_namespace) {}

  /// What a shape takes on a GPU.
  struct ShapeCode {
    std::string_view header;  ///< Of the runtime, if it needs one of its own.
    void (EntryPrinter::*print_body)(const ir::Kernel&);
  };

  static ShapeCode code_for(ir::EntryShape shape) {
    switch (shape) {
      case ir::EntryShape::OneCell: return {{}, &EntryPrinter::print_one_cell};
      case ir::EntryShape::InTurn: return {"packed.h", &EntryPrinter::print_in_turn};
      case ir::EntryShape::Packed: return {"packed.h", &EntryPrinter::print_packed};
      case ir::EntryShape::Lasting: return {"lasting.h", &EntryPrinter::print_lasting};
      case ir::EntryShape::Regrouped: return {"regroup.h", &EntryPrinter::print_regrouped};
      case ir::EntryShape::Hinted: return {"sort_tile.h", &EntryPrinter::print_hinted};
      case ir::EntryShape::Refilled: return {"refill.h", &EntryPrinter::print_refilled};
      case ir::EntryShape::Pooled: return {"pool.h", &EntryPrinter::print_pooled};
      case ir::EntryShape::Spread: return {"spread.h", &EntryPrinter::print_spread};
      case ir::EntryShape::Tiled: return {"tiles.h", &EntryPrinter::print_tiled};
    }
    internal_error("unknown shape of entry");
  }

  void print_kernel(const KernelEntry& named) {
    const ir::Kernel& kernel = *named.kernel;
    kernel_ = &kernel;
    // A GPU's entry changes a copy, since LLVM would move a parameter that is written to local memory.
    const std::string given = target_ == Target::Cuda ? names_.claim("launched") : launch_;
    params_.push_back("const Launch " + given);
    for (std::size_t i = 0; i < kernel.params.size(); ++i) add(kernel, i);
    const std::string walk = target_ == Target::Cuda && !moves_.params().empty() ? names_.claim("walk") : "";
    if (!walk.empty()) params_.push_back(fmt::format("const POLY_IN_PLACE WalkOf<{}> {}", layout_, walk));

    out_.comment(kernel.doc);
    out_.line(fmt::format("template <Layout {}>", layout_));
    out_.open(wrap_list(out_, fmt::format("{} {}(", head(kernel), named.name), params_, ")"));
    out_.line(fmt::format("using Index = IndexOf<{}>;", layout_));
    for (const std::string& name : aligned_) out_.line(fmt::format("assume_aligned<{}>({});", layout_, name));
    if (target_ == Target::Cuda) {
      out_.line(fmt::format("Launch {} = {};", launch_, given));
      out_.line(launch_ + ".apply_limit();");
    }
    if (!walk.empty()) out_.line(fmt::format("{}.follow({});", launch_, walk));
    moves_.print_copying(kernel, early_return());
    print_rows();
    for (const auto& [head, values] : records_) out_.line(wrap_list(out_, head, values, "};"));
    if (kernel.interior && (target_ == Target::Cpu || !kernel.cut)) {
      grids_.print_interior(out_, *kernel.interior, interior_ = names_.claim("interior"), launch_);
    }
    if (target_ == Target::Cpu) {
      kernel.has_joins() ? print_joined_loop(kernel) : print_loop_or_test(kernel);
      if (kernel.entry.value().is_small) out_.line("return {};");
    } else {
      if (kernel.has_joins()) joins_.print_head_on_gpu(kernel, launch_);
      print_combined(out_, code_, {kernel, target_, launch_, "", slices_}, [&] { print_walk_or_shape(kernel); });
    }
    out_.close();
  }

  void print_test(const TestEntry& entry) {
    const ir::Function& function = *entry.test->function;
    out_.open(fmt::format("{}void {}({}{})", target_ == Target::Cuda ? "__global__ " : "", entry.name,
                          code_.callee(function).takes_context ? "" : "[[maybe_unused]] ", launch_param()));
    // No test has room for a long slice, and so each exercises the narrow path, on the CPU too.
    if (code_.callee(function).takes_index) out_.line("using Index = u32;");
    cell_ = "0";
    print_call(function);
    out_.close();
  }

 private:
  std::string launch_param() const { return "const Launch " + launch_; }

  std::string head(const ir::Kernel& kernel) const {
    const ir::Entry& entry = kernel.entry.value();
    if (target_ == Target::Cpu) return entry.is_small ? "POLY_INLINES_CELL SmallKernel" : "void";
    if (!entry.has_launch_bounds) return "__global__ void";
    if (entry.shape != ir::EntryShape::Spread) {
      return fmt::format("__global__ void __launch_bounds__({})",
                         entry.combining.may_widen ? poly::Combining::kWidest : kernel.plan.block);
    }
    // While one block waits for its row, another must be there to compute.
    const std::string blocks = kernel.spreading.is_light
                                   ? fmt::format(", {0} == Layout::Compact || {0} == Layout::General ? 1 : 2", layout_)
                                   : "";
    return fmt::format("__global__ void __launch_bounds__({}{})", poly::Spreading::kMostThreads, blocks);
  }

  std::string layout_of_rows() const { return layout_ + (kernel_->together != nullptr ? ", /*is_spread=*/true" : ""); }

  const char* early_return() const {
    return target_ == Target::Cpu && kernel_->entry.value().is_small ? "return {};" : "return;";
  }

  void print_rows() {
    std::vector<const RowParam*> written;
    for (const RowParam& row : rows_) {
      out_.line(fmt::format("const auto {} = {};", row.all, row.made));
      if (properties_of(kernel_->params[row.index].kind).is_written()) written.push_back(&row);
    }
    if (written.empty()) return;
    out_.open(fmt::format("if (kMayBeRagged<{}> && {}.pass == Pass::CheckOffsets)", layout_of_rows(), launch_));
    for (const RowParam* row : written) {
      out_.line(wrap_list(out_, "check_offsets(", {launch_, row->all, blame(*row, "0")}, ");"));
    }
    out_.line(early_return());
    out_.close();
    if (target_ == Target::Cuda)
      out_.line(fmt::format("if (kMayBeRagged<{}> && has_wrong_offsets({})) return;", layout_of_rows(), launch_));
  }

  std::string blame(const RowParam& row, std::string_view cell) const {
    return code_.blame(*kernel_, row.index, fmt::format("{}.context({})", launch_, cell));
  }

  void print_own_rows(bool may_fault) {
    for (const RowParam& row : rows_) {
      std::vector<std::string> passed = {locator_ + ".end", row.all, cell_};
      if (may_fault) passed.push_back(blame(row, cell_));
      out_.line(wrap_list(out_, fmt::format("const auto {} = row_of<{}>(", row.own, layout_of_rows()), passed, ");"));
    }
  }

  void print_loop(const ir::Kernel& kernel, const std::string& cells) {
    const std::string part = kernel.combined.buffers.empty() ? cells : names_.claim("part");
    print_combined(out_, code_, {kernel, target_, cells, part, slices_}, [&] { print_cells(kernel, part); });
  }

  void print_cells(const ir::Kernel& kernel, const std::string& cells) {
    out_.open(
        fmt::format("for (CellRow {0} = first_row<{1}, /*takes_space=*/{2}>({3}); {0}.has_cells(); {0}.advance({3}))",
                    locator_, layout_, space_ != nullptr, cells));
    const std::string inner = kernel.interior ? names_.claim("inner") : "";
    if (kernel.interior) out_.line(fmt::format("const auto {} = {}.of({});", inner, interior_, locator_));
    const std::string place = names_.claim("place");
    out_.open(fmt::format("for (Index {0} = {1}.first; {0} < {1}.end; ++{0})", place, locator_));
    if (kernel.interior) print_inner_cells(*kernel.interior->function, inner, place);
    out_.line(fmt::format("[[maybe_unused]] const Index {} = {}.visit({});", cell_, locator_, place));
    const std::size_t count = arguments_.size();
    for (const ir::CombinedBuffer& buffer : kernel.combined.buffers) {
      if (!buffer.is_in_registers) arguments_.push_back(slices_[buffer.param].first + ".is_own");
    }
    print_call(kernel.combined.on_cpu != nullptr ? *kernel.combined.on_cpu : *kernel.function);
    arguments_.resize(count);
    out_.close();
    out_.close();
  }

  void print_inner_cells(const ir::Function& function, const std::string& inner, const std::string& place) {
    out_.open(fmt::format("if ({} == {}.first)", place, inner));
    out_.open(fmt::format("for (; {0} < {1}.end; ++{0})", place, inner));
    out_.line(fmt::format("const Index {} = {};", cell_, place));
    print_call(function);
    out_.close();
    out_.line(fmt::format("if ({} == {}.end) break;", place, locator_));
    out_.close();
  }

  void print_joined_loop(const ir::Kernel& kernel) {
    joins_.declare(launch_, "");
    out_.directive("#ifndef POLY_TEST_WARPS");
    const std::vector<std::string> in_scratch = arguments_;
    print_loop(kernel, joins_.open_stretches(launch_, cell_, arguments_));
    joins_.close_stretches(layout_, per_cell_);
    arguments_ = in_scratch;
    out_.directive("#else");
    const bool in_block = kernel.entry.value().joins_in_block;
    const std::string whole = std::exchange(launch_, in_block ? locator_ : names_.claim("whole"));
    out_.open(fmt::format("join_on_test_warps</*block=*/{}, /*tile=*/{}>({}, [&](const Launch& {})", kernel.plan.block,
                          in_block ? kernel.plan.cells_per_block() : 0, whole, launch_));
    if (in_block) {
      print_shape(kernel);
    } else {
      has_test_form(kernel) ? print_on_test_warps(kernel) : print_loop(kernel, launch_);
    }
    out_.close(fmt::format(", {});", joins_.all()));
    out_.directive("#endif");
  }

  void print_loop_or_test(const ir::Kernel& kernel) {
    if (!has_test_form(kernel)) return print_loop(kernel, launch_);
    out_.directive("#ifndef POLY_TEST_WARPS");
    print_loop(kernel, launch_);
    out_.directive("#else");
    print_on_test_warps(kernel);
    out_.directive("#endif");
  }

  void print_on_test_warps(const ir::Kernel& kernel) {
    const Plan& plan = kernel.plan;
    const std::uint32_t joined = kernel.pool_bytes() != 0 ? 3 : 1;
    const std::string call =
        kernel.together != nullptr ? fmt::format("spread_on_test_warps({}, /*block=*/{}, /*least_lanes=*/{}", launch_,
                                                 plan.block, kernel.spreading.least_lanes)
        : column_axis_of(kernel) != 0 ? fmt::format("tile_on_test_warps({}, {}", launch_, tile_sizes(kernel))
        : kernel.hint_words == 0      ? fmt::format("run_on_test_warps({}, /*block=*/{}", launch_, joined * plan.block)
                                      : fmt::format("sort_on_test_warps({}, /*block=*/{}, /*tile=*/{}, /*whole=*/{}",
                                                    launch_, plan.block, plan.tile, plan.sort != Sort::Tile);
    out_.open(fmt::format("{}, [&](const Launch& {})", call, locator_));
    print_shape(kernel);
    out_.close(");");
  }

  void print_walk_or_shape(const ir::Kernel& kernel) {
    if (kernel.entry.value().walking.cells == 0) return print_shape(kernel);
    out_.open(fmt::format("if constexpr ({} == Layout::General)", layout_));
    moves_.print_walk(kernel, print_lambda_of_elements());
    out_.reopen("else");
    print_shape(kernel);
    out_.close();
  }

  /// It takes a pointer for every per-cell parameter.
  std::string print_lambda_of_elements() {
    const std::vector<PerCellParam> lined = std::exchange(lined_, {});
    const std::vector<std::string> arguments = arguments_;
    const std::vector<std::string> params = std::exchange(lambda_params_, {});
    for (const PerCellParam& param : moves_.params()) {
      lambda_params_.push_back(fmt::format("{} {}", param.pointer_type, param.name));
      arguments_[param.index] = param.name;
    }
    std::string name = print_lambda("visit", *kernel_->function);
    lined_ = lined;
    arguments_ = arguments;
    lambda_params_ = params;
    return name;
  }

  void print_shape(const ir::Kernel& kernel) {
    has_warps_ = true;
    if (kernel.entry.value().joins_in_block) return print_joined_tile(kernel);
    if (kernel.key != nullptr) key_ = print_lambda("key_of", *kernel.key);
    if (kernel.plan.sort != Sort::Tile) print_sort_of_launch(kernel);
    (this->*code_for(kernel.entry.value().shape).print_body)(kernel);
  }

  void print_joined_tile(const ir::Kernel& kernel) {
    joins_.pass_own_values(lambda_params_, arguments_);
    packed_arguments_.insert(packed_arguments_.begin(), print_lambda("run", *kernel.function));
    joins_.print_tile(kernel, layout_, launch_, packed_arguments_);
  }

  void print_sort_of_launch(const ir::Kernel& kernel) {
    out_.line(fmt::format("if ({0}.pass != Pass::Run) return sort_launch</*block=*/{1}, /*words=*/{2}>({0}, {3});",
                          locator_, kernel.plan.block, kernel.hint_words, key_));
    order_ = names_.claim("order");
    out_.line(fmt::format("const LaunchOrder {}({});", order_, locator_));
  }

  void print_hinted(const ir::Kernel& kernel) {
    const std::string run = print_lambda("run", *kernel.function);
    out_.line(fmt::format("sort_tile<{}, /*block=*/{}, /*tile=*/{}, /*words=*/{}>({}, {}, {});", layout_,
                          kernel.plan.block, kernel.plan.tile, kernel.hint_words, locator_, key_, run));
  }

  void print_one_cell(const ir::Kernel& kernel) {
    out_.line(fmt::format("const Index {} = {}.first_of_block<{}>({}) + threadIdx.x;", cell_, launch_, layout_,
                          kernel.plan.block));
    out_.line(fmt::format("if ({} >= static_cast<Index>({}.end)) return;", cell_, launch_));
    print_call(*kernel.function);
  }

  void print_regrouped(const ir::Kernel& kernel) {
    const std::string run = print_lambda("run", *kernel.function);
    out_.line(fmt::format("regroup<{}, /*block=*/{}, /*tile=*/{}, /*groups=*/{}, /*gain=*/{}>({}, {}, {});", layout_,
                          kernel.plan.block, kernel.plan.tile, kernel.groups, kernel.sort_gain, launch_, key_, run));
  }

  void print_refilled(const ir::Kernel& kernel) {
    print_phases(kernel, "run_refilled", fmt::format("/*patience=*/{}", kernel.cut->patience));
  }

  void print_pooled(const ir::Kernel& kernel) {
    const std::uint32_t general = kernel.cut->general_slots;
    const std::string slots = general == kernel.plan.slots
                                  ? std::to_string(general)
                                  : fmt::format("sizeof(Index) == 4 ? {} : {}", kernel.plan.slots, general);
    print_phases(
        kernel, "run_pooled",
        fmt::format("/*slots=*/{}, /*queues=*/{}, /*given_bytes=*/{}", slots, kernel.cut->queues, kernel.pool_bytes()));
  }

  void print_spread(const ir::Kernel& kernel) {
    const ir::Function& together = *kernel.together;
    for (const RowParam& row : rows_) {
      if (target_ != Target::Cuda || !std::ranges::count(kernel.rows_read_again, row.index)) continue;
      out_.line(fmt::format("fetch_ahead<{}>({}, {});", layout_, launch_, row.all));
    }
    const std::string run = print_longer_lambda("run", kernel, together);
    const std::vector<std::string> choices = {layout_, fmt::format("/*block=*/{}", kernel.plan.block),
                                              fmt::format("/*least_lanes=*/{}", kernel.spreading.least_lanes),
                                              kernel.may_fault_apart         ? "team::Risk::Faults"
                                              : kernel.spreading.may_cluster ? "team::Risk::None"
                                                                             : "team::Risk::Shares",
                                              code_.type_name(together.locals[together.param_count].type->pointee())};
    out_.line(wrap_list(out_, "run_spread<", choices, fmt::format(">({}, {}, {});", locator_, key_, run)));
  }

  void print_tiled(const ir::Kernel& kernel) {
    const std::string run = print_lambda("run", *kernel.function);
    coordinates_ = names_.claim("at");
    lambda_params_.push_back("Coordinates<Index> " + coordinates_);
    const std::string inside = print_lambda("inside", *kernel.interior.value().function);
    out_.line(wrap_list(out_, fmt::format("run_tiled<{}, {}>(", layout_, tile_sizes(kernel)),
                        {locator_, interior_, inside, run}, ");"));
  }

  /// For a function that takes more than the kernel does. The lambda passes that on.
  std::string print_longer_lambda(const std::string& wanted, const ir::Kernel& kernel, const ir::Function& step) {
    for (std::size_t id = kernel.params.size() + 1; id <= step.param_count; ++id) {
      const std::string& name = arguments_.emplace_back(names_.claim(step.locals[id].name));
      const std::string_view note = code_.callee(step).is_passed[id - 1] ? "" : "[[maybe_unused]] ";
      lambda_params_.push_back(fmt::format(
          "{}{} {}", note, id == code_.callee(step).team ? "auto" : code_.type_name(step.locals[id].type), name));
    }
    return print_lambda(wanted, step);
  }

  void print_phases(const ir::Kernel& kernel, std::string_view scheduler, const std::string& sizes) {
    const std::string name = print_longer_lambda("step", kernel, *kernel.cut->step);
    const std::vector<std::string> choices = {layout_, fmt::format("/*block=*/{}", kernel.plan.block), sizes,
                                              code_.type_name(kernel.cut->frame),
                                              code_.type_name(kernel.cut->resident)};
    const std::string passed = target_ == Target::Cpu ? fmt::format("warp::watched({})", name) : name;
    out_.line(wrap_list(out_, fmt::format("{}<", scheduler), choices, fmt::format(">({}, {});", locator_, passed)));
  }

  void print_in_turn(const ir::Kernel& kernel) { print_several_cells(kernel, call_of("run_in_turn", kernel.plan)); }
  void print_packed(const ir::Kernel& kernel) { print_several_cells(kernel, call_of("run_packed", kernel.plan)); }
  void print_lasting(const ir::Kernel& kernel) {
    print_several_cells(
        kernel, fmt::format("run_lasting<{}, /*cells=*/{}>(", layout_, kernel.entry.value().combining.neighbours));
  }

  std::string call_of(std::string_view runner, const Plan& plan) const {
    return fmt::format("{}<{}, /*block=*/{}, /*cells=*/{}>(", runner, layout_, plan.block, plan.cells);
  }

  void print_several_cells(const ir::Kernel& kernel, const std::string& call) {
    packed_arguments_.insert(packed_arguments_.begin(), {launch_, print_lambda("run", *kernel.function)});
    out_.line(wrap_list(out_, call, packed_arguments_, ");"));
  }

  /// Returns its name.
  std::string print_lambda(const std::string& wanted, const ir::Function& function) {
    std::string name = names_.claim(wanted);
    const std::string place = order_.empty() ? cell_ : names_.claim("place");
    std::vector<std::string> params = {"[[maybe_unused]] Index " + place};
    params.insert(params.end(), lambda_params_.begin(), lambda_params_.end());
    out_.open(wrap_list(out_, fmt::format("const auto {} = [&](", name), params, ")"));
    if (!order_.empty())
      out_.line(fmt::format("[[maybe_unused]] const Index {} = {}.cell_at({});", cell_, order_, place));
    print_call(function, "return ");
    out_.close(";");
    return name;
  }

  void print_call(const ir::Function& function, std::string_view before = {}) {
    if (space_ != nullptr) print_space();
    print_own_rows(kernel_ == nullptr || &function != kernel_->key);
    moves_.print_in_lines(kernel_, lined_, cell_, [&] { print_inner_or_edge_call(function, before); });
  }

  void print_inner_or_edge_call(const ir::Function& function, std::string_view before) {
    if (!has_warps_ || interior_.empty() || &function != kernel_->function) return print_bare_call(function, before);
    out_.open(fmt::format("if (whole_warp({0}.has({1}.x, {1}.y, {1}.z)))", interior_, space_name_));
    print_bare_call(*kernel_->interior.value().function, before);
    out_.reopen("else");
    print_bare_call(function, before);
    out_.close();
  }

  void print_bare_call(const ir::Function& function, std::string_view before) {
    const Callee& callee = code_.callee(function);
    std::vector<std::string> passed;
    if (callee.takes_context) passed.push_back(fmt::format("{}.context({})", launch_, cell_));
    for (std::size_t i = 0; i < arguments_.size(); ++i) {
      if (callee.is_passed[i]) passed.push_back(arguments_[i]);
    }
    out_.line(wrap_list(out_, fmt::format("{}{}::{}(", before, program_, callee.instance()), passed, ");"));
  }

  /// What the kernel never asks for is dead code, and costs nothing.
  void print_space() {
    std::vector<std::string> values;
    for (const RecordField& field : space_->record->cases.front().fields) {
      if (field.name == "index") {
        values.push_back(cell_);
      } else if (field.name == "x" || field.name == "y" || field.name == "z") {
        values.push_back(fmt::format("{}.{}({})", coordinates_.empty() ? locator_ : coordinates_, field.name, cell_));
      } else {
        values.push_back(fmt::format("Index({}.{})", launch_, field.name));
      }
    }
    out_.line(wrap_list(out_, fmt::format("const {} {}{{", code_.type_name(space_), space_name_), values, "};"));
  }

  Writer& out_;
  const std::string& program_;
  bool has_warps_ = target_ == Target::Cuda;  ///< So has the CPU's last part, for tests.
  std::string coordinates_;                   ///< Gives the coordinates instead, in a tile's column.
  std::string interior_;
  std::string key_;
  std::string order_;  ///< If there is one, lambdas take a place in it, and not a cell.
};

}  // namespace

void include_entry_headers(Writer& out, const ir::Module& module, Target target) {
  std::set<std::string_view> headers;
  bool is_combined = false;
  bool has_copying = false;
  bool has_grids = false;
  for (const ir::Kernel* each : module.kernels_and_twins()) {
    const ir::Kernel& kernel = *each;
    if (kernel.has_joins()) headers.insert("join_launch.h");
    is_combined = is_combined || !kernel.combined.buffers.empty();
    has_copying = has_copying || may_copy_parts(kernel);
    for (const ir::KernelParam* param : kernel.arguments()) has_grids = has_grids || param->axes != 0;
    if (target == Target::Cpu && !has_test_form(kernel)) continue;
    if (kernel.entry.value().walking.cells != 0) headers.insert("walk.h");
    if (target == Target::Cuda && std::ranges::any_of(kernel.entry.value().params, is_in_lines))
      headers.insert("lines.h");
    headers.insert(EntryPrinter::code_for(kernel.entry.value().shape).header);
    if (kernel.plan.sort != Sort::Tile) headers.insert("sort_launch.h");
  }
  headers.erase("");
  if (target == Target::Cpu && headers.contains("join_launch.h")) out.directive("#include <poly/device/join_cpu.h>");
  if (has_grids) out.directive("#include <poly/device/grid.h>\n#include <poly/device/interior.h>");
  if (is_combined) out.directive("#include <poly/device/combined.h>");
  if (has_copying) out.directive("#include <poly/device/parts.h>");
  const bool is_for_tests = target == Target::Cpu && !headers.empty();
  if (is_for_tests) out.directive("#ifdef POLY_TEST_WARPS");
  for (const std::string_view header : headers) out.directive(fmt::format("#include <poly/device/{}>", header));
  if (is_for_tests) out.directive("#endif");
}

void print_device_code(Writer& out, const CompilationUnit& unit, Target target) {
  out.blank();
  const CodeScope scope = {
      fmt::format("namespace poly::device {{\nnamespace {{\nnamespace {} {{", unit.program_namespace),
      fmt::format("}}  // namespace {}\n}}  // namespace\n}}  // namespace poly::device", unit.program_namespace)};
  out.line(scope.open);
  out.blank();
  unit.code.print(out, target);
  out.leave_source();
  out.blank();
  out.line(fmt::format("namespace {} {{", unit.entry_namespace));
  for (const KernelEntry& entry : target == Target::Cuda ? unit.gpu_entries : unit.kernels) {
    out.blank();
    EntryPrinter(out, unit, target).print_kernel(entry);
  }
  for (const TestEntry& entry : unit.tests) {
    out.blank();
    EntryPrinter(out, unit, target).print_test(entry);
  }
  out.blank();
  out.line("}  // namespace " + unit.entry_namespace);
  out.line(scope.close);
  print_foreign_functions(out, unit.module, unit.code, target, scope);
}

}  // namespace polyc::emit
