#include "back/emit/entries.h"

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "back/emit/foreign/functions.h"
#include "back/emit/namer.h"
#include "base/ir/calls.h"
#include "base/ir/queries.h"
#include "base/model/record.h"
#include "base/support/internal_error.h"

namespace polyc::emit {
namespace {

/// Larger elements gain nothing from being packed, and would take too many registers.
constexpr std::uint64_t kMaxPackSize = 128;
/// In expressions. Inlining all the calls of a larger kernel could keep the C++ compiler busy for long.
constexpr std::size_t kMaxSmallKernel = 10000;
/// A block of this size can be launched whatever registers its threads take.
constexpr std::uint32_t kSmallBlock = 256;

/// Given a bound, ptxas may spill in order to fit more blocks on a multiprocessor, which only a sort repays.
std::string launch_bounds(const Plan& plan) {
  return plan.tile == 0 && plan.block <= kSmallBlock ? "" : fmt::format(" __launch_bounds__({})", plan.block);
}

/// Prints one entry.
class Entry {
 public:
  Entry(Writer& out, const Unit& unit, Target target)
      : out_(out),
        code_(unit.code),
        program_(unit.program_namespace),
        target_(target),
        names_(Namer::Kind::Device, &unit.code.names()),
        launch_(names_.claim("launch")),
        cell_(names_.claim("cell")),
        layout_(names_.claim("kLayout")),
        locator_(target == Target::Cpu ? names_.claim("cells") : launch_) {}

  void print_kernel(const KernelEntry& entry) {
    const ir::Kernel& kernel = *entry.kernel;
    params_.push_back(launch_param());
    for (std::size_t i = 0; i < kernel.params.size(); ++i) add(kernel, i);

    out_.comment(kernel.doc);
    out_.line(fmt::format("template <Layout {}>", layout_));
    const bool is_small = target_ == Target::Cpu && ir::fits_inlined(*kernel.function, kMaxSmallKernel);
    std::string head = is_small ? "SmallKernel" : "void";
    if (target_ == Target::Cuda) head = "__global__ void" + launch_bounds(kernel.plan);
    out_.open(wrap_list(out_, fmt::format("{} {}(", head, entry.name), params_, ")"));
    out_.line(fmt::format("using Index = IndexOf<{}>;", layout_));
    for (const std::string& name : aligned_) out_.line(fmt::format("assume_aligned<{}>({});", layout_, name));
    if (target_ == Target::Cpu) {
      print_loop(kernel);
      if (is_small) out_.line("return {};");
    } else if (kernel.plan.tile != 0) {
      print_regrouped(kernel);
    } else if (kernel.plan.cells != 1) {
      print_several_cells(kernel);
    } else {
      print_one_cell(kernel);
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
  using SlotNames = std::map<poly::Slot, std::string>;

  std::string launch_param() const { return "const Launch " + launch_; }

  void print_loop(const ir::Kernel& kernel) {
    out_.open(
        fmt::format("for (CellRow {0} = first_row<{1}, /*takes_space=*/{2}>({3}); {0}.has_cells(); {0}.advance({3}))",
                    locator_, layout_, space_ != nullptr, launch_));
    out_.open(fmt::format("for (Index {0} = {1}.first; {0} < {1}.end; ++{0})", cell_, locator_));
    print_call(*kernel.function);
    out_.close();
    out_.close();
  }

  void print_one_cell(const ir::Kernel& kernel) {
    out_.line(fmt::format("const Index {} = {}.first_of_block<{}>({}) + threadIdx.x;", cell_, launch_, layout_,
                          kernel.plan.block));
    out_.line(fmt::format("if ({} >= static_cast<Index>({}.end)) return;", cell_, launch_));
    print_call(*kernel.function);
  }

  void print_regrouped(const ir::Kernel& kernel) {
    const std::string key = print_lambda("key_of", *kernel.key);
    const std::string run = print_lambda("run", *kernel.function);
    out_.line(fmt::format("regroup<{}, /*block=*/{}, /*tile=*/{}, /*groups=*/{}>({}, {}, {});", layout_,
                          kernel.plan.block, kernel.plan.tile, kernel.groups, launch_, key, run));
  }

  void print_several_cells(const ir::Kernel& kernel) {
    packed_arguments_.insert(packed_arguments_.begin(), {launch_, print_lambda("run", *kernel.function)});
    const std::string head =
        fmt::format("{}<{}, /*block=*/{}, /*cells=*/{}>(", kernel.packs_cells ? "run_packed" : "run_in_turn", layout_,
                    kernel.plan.block, kernel.plan.cells);
    out_.line(wrap_list(out_, head, packed_arguments_, ");"));
  }

  /// Returns its name.
  std::string print_lambda(const std::string& wanted, const ir::Function& function) {
    std::string name = names_.claim(wanted);
    std::vector<std::string> params = {"[[maybe_unused]] Index " + cell_};
    params.insert(params.end(), packed_params_.begin(), packed_params_.end());
    out_.open(wrap_list(out_, fmt::format("const auto {} = [&](", name), params, ")"));
    print_call(function, "return ");
    out_.close(";");
    return name;
  }

  void print_call(const ir::Function& function, std::string_view before = {}) {
    const Callee& callee = code_.callee(function);
    std::vector<std::string> passed;
    if (callee.takes_context) passed.push_back(fmt::format("{}.context({})", launch_, cell_));
    for (std::size_t i = 0; i < arguments_.size(); ++i) {
      if (callee.is_passed[i]) passed.push_back(arguments_[i]);
    }
    if (space_ != nullptr) print_space();
    out_.line(wrap_list(out_, fmt::format("{}{}::{}(", before, program_, callee.instance()), passed, ");"));
  }

  void add(const ir::Kernel& kernel, std::size_t index) {
    const ir::KernelParam& param = kernel.params[index];
    const Type type = kernel.function->locals[index + 1].type;
    const std::string name = names_.claim(param.name);
    const std::size_t first_slot = params_.size();
    SlotNames slots;
    for (const poly::Slot slot : properties_of(param.kind).slots) slots[slot] = add_slot(slot, param.kind, type, name);
    arguments_.push_back(argument(param.kind, type, name, slots, is_packed(kernel, param.kind, type)));
    if (code_.callee(*kernel.function).is_passed[index]) return;
    for (std::size_t i = first_slot; i < params_.size(); ++i) params_[i].insert(0, "[[maybe_unused]] ");
  }

  bool is_packed(const ir::Kernel& kernel, ParamKind kind, Type type) const {
    if (target_ == Target::Cpu || kernel.plan.cells == 1 || !kernel.packs_cells || !properties_of(kind).is_per_cell())
      return false;
    const std::uint64_t size = size_of(type->pointee());
    return size != 0 && size * kernel.plan.cells <= kMaxPackSize && !ir::holds_atomic(type->pointee());
  }

  /// Returns its name.
  std::string add_slot(poly::Slot slot, ParamKind kind, Type type, const std::string& name) {
    switch (slot) {
      case poly::Slot::Value:
        if (size_of(type) != 0) params_.push_back(fmt::format("const {} {}", code_.storage_name(type), name));
        return name;
      case poly::Slot::Pointer: add_pointer(kind, type, name); return name;
      case poly::Slot::Strides: return add_constant("Strides", name + "_strides");
      case poly::Slot::Length: return add_constant("usize", name + "_length");
      case poly::Slot::RowLength: return add_constant("usize", name + "_row");
    }
    internal_error("unknown slot");
  }

  /// What a cell gets.
  std::string argument(ParamKind kind, Type type, const std::string& name, const SlotNames& slots, bool is_in_pack) {
    switch (kind) {
      case ParamKind::Space:
        space_ = type->pointee();
        space_name_ = name;
        return "&" + name;
      case ParamKind::Value:
      case ParamKind::Scalar: return name;
      case ParamKind::Cell:
      case ParamKind::CellMut: {
        const std::string& strides = slots.at(poly::Slot::Strides);
        if (!is_in_pack) return fmt::format("{}.element<{}>({}, {}, {})", locator_, layout_, name, strides, cell_);
        packed_params_.push_back(fmt::format("{} {}", pointer_type(type), name));
        packed_arguments_.push_back(fmt::format("per_cell({}, {})", name, strides));
        return name;
      }
      case ParamKind::Row:
      case ParamKind::RowMut:
        return fmt::format("{{{0} + {1} * Index({2}), Index({2})}}", name, cell_, slots.at(poly::Slot::RowLength));
      case ParamKind::Shared:
      case ParamKind::Atomic:
      case ParamKind::Unchecked: return fmt::format("{{{}, Index({})}}", name, slots.at(poly::Slot::Length));
    }
    internal_error("unknown kind of kernel parameter");
  }

  static Type element_of(Type reference) {
    return reference->is_slice_ref() ? reference->pointee()->element() : reference->pointee();
  }

  std::string pointer_type(Type reference) const {
    return fmt::format("{}{}*", reference->is_mutable ? "" : "const ", code_.storage_name(element_of(reference)));
  }

  /// The launch has checked that nothing written overlaps anything else, which is what `__restrict__` promises.
  /// An atomic's pointer is const although it is written through, and the promise would make that read-only memory.
  void add_pointer(ParamKind kind, Type reference, const std::string& name) {
    params_.push_back(
        fmt::format("{} {}{}", pointer_type(reference), properties_of(kind).is_atomic() ? "" : "__restrict__ ", name));
    // Only where it says something new, since nvcc then no longer marks the pointer's loads as read-only.
    const Type element = element_of(reference);
    const bool has_more = size_of(element) != 0 && size_of(element) % (2 * align_of(element)) == 0;
    if (target_ == Target::Cuda && has_more) aligned_.push_back(name);
  }

  std::string add_constant(std::string_view type, const std::string& wanted) {
    std::string name = names_.claim(wanted);
    params_.push_back(fmt::format("const {} {}", type, name));
    return name;
  }

  /// What the kernel never asks for is dead code, and costs nothing.
  void print_space() {
    std::vector<std::string> values;
    for (const RecordField& field : space_->record->cases.front().fields) {
      if (field.name == "index") {
        values.push_back(cell_);
      } else if (field.name == "x" || field.name == "y" || field.name == "z") {
        values.push_back(fmt::format("{}.{}({})", locator_, field.name, cell_));
      } else {
        values.push_back(fmt::format("Index({}.{})", launch_, field.name));
      }
    }
    out_.line(wrap_list(out_, fmt::format("const {} {}{{", code_.type_name(space_), space_name_), values, "};"));
  }

  Writer& out_;
  const DeviceCode& code_;
  const std::string& program_;
  Target target_;
  Namer names_;
  std::string launch_;
  std::string cell_;
  std::string layout_;
  std::string locator_;  ///< Gives a cell's coordinates and elements: the launch on a GPU, and a row on the CPU.
  std::vector<std::string> params_;
  std::vector<std::string> arguments_;  ///< For each of the kernel's parameters, what a cell gets.
  std::vector<std::string> aligned_;    ///< Pointers whose elements lie further apart than their alignment asks.
  std::vector<std::string> packed_params_;
  std::vector<std::string> packed_arguments_;
  Type space_ = nullptr;
  std::string space_name_;
};

}  // namespace

void print_device_code(Writer& out, const Unit& unit, Target target) {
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
  for (const KernelEntry& entry : unit.kernels) {
    out.blank();
    Entry(out, unit, target).print_kernel(entry);
  }
  for (const TestEntry& entry : unit.tests) {
    out.blank();
    Entry(out, unit, target).print_test(entry);
  }
  out.blank();
  out.line("}  // namespace " + unit.entry_namespace);
  out.line(scope.close);
  print_foreign_functions(out, unit.module, unit.code, target, scope);
}

}  // namespace polyc::emit
