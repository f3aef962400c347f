#include "back/emit/entry_params.h"

#include <fmt/format.h>

#include "base/support/internal_error.h"

namespace polyc::emit {

EntryParams::EntryParams(Writer& out, const CompilationUnit& unit, Target target)
    : code_(unit.code),
      target_(target),
      names_(Namer::Kind::Device, &unit.code.names()),
      launch_(names_.claim("launch")),
      cell_(names_.claim("cell")),
      layout_(names_.claim("kLayout")),
      locator_(target == Target::Cpu ? names_.claim("cells") : launch_),
      joins_(out, unit, names_),
      moves_(out, layout_, launch_) {}

void EntryParams::add(const ir::Kernel& kernel, std::size_t index) {
  const ir::KernelParam& param = kernel.params[index];
  const Type type = kernel.function->locals[index + 1].type;
  const std::string name = names_.claim(param.name);
  const std::size_t first_slot = params_.size();
  SlotNames slots = add_slots(param, type, name);
  slices_.emplace_back(name, slots[poly::Slot::Length]);
  const ir::EntryParam reach = target_ == Target::Cuda ? kernel.entry.value().params[index] : ir::EntryParam();
  if (properties_of(param.kind).is_per_cell() && size_of(param.element) != 0) per_cell_.push_back(name);
  if (reach.is_aligned) aligned_.push_back(name);
  arguments_.push_back(argument(param, index, type, name, slots, reach));
  if (code_.callee(*kernel.function).is_passed[index]) return;
  for (std::size_t i = first_slot; i < params_.size(); ++i) params_[i].insert(0, "[[maybe_unused]] ");
}

EntryParams::SlotNames EntryParams::add_slots(const ir::KernelParam& param, Type type, const std::string& name) {
  if (param.axes != 0) type = elements_of_grid(param, *behind_reference(type)->record);
  SlotNames slots;
  for (const poly::Slot slot : properties_of(param.kind).slots) slots[slot] = add_slot(slot, param, type, name);
  return slots;
}

std::vector<std::string> EntryParams::add_fields(const ir::KernelParam& param, std::size_t index,
                                                 const Record& record) {
  std::vector<std::string> values;
  for (std::size_t i = 0; i < param.fields.size(); ++i) {
    const Type type = record.cases[0].fields[i].type;
    const std::string name = names_.claim(param.fields[i].name);
    const SlotNames slots = add_slots(param.fields[i], type, name);
    if (size_of(type) != 0) values.push_back(argument(param.fields[i], index, type, name, slots, {}));
  }
  return values;
}

std::string EntryParams::add_record(Type type, const std::string& name, std::vector<std::string> values) {
  const std::string_view constness = type->is_mutable ? "" : "const ";
  records_.emplace_back(fmt::format("{}{} {}{{", constness, code_.type_name(behind_reference(type)), name),
                        std::move(values));
  return type->is(TypeKind::Ref) ? "&" + name : name;
}

std::string EntryParams::add_slot(poly::Slot slot, const ir::KernelParam& param, Type type, const std::string& name) {
  switch (slot) {
    case poly::Slot::Value:
      if (size_of(type) != 0) params_.push_back(fmt::format("const {} {}", code_.storage_name(type), name));
      return name;
    case poly::Slot::Pointer:
      add_pointer(param.kind, param.joining ? code_.storage_name(param.element) + "*" : pointer_type(type), name);
      return name;
    case poly::Slot::Strides:
      return add_constant(fmt::format("POLY_IN_PLACE StridesOf<{}>", layout_), name + "_strides");
    case poly::Slot::Length:
    case poly::Slot::RowLength: return add_constant("usize", name + "_length");
    case poly::Slot::Offsets: return add_constant("Integers", name + "_offsets");
    case poly::Slot::Axes: return add_constant("GridAxes", name + "_axes");
    case poly::Slot::Scratch: return add_constant("JoinScratch", name + "_scratch");
    case poly::Slot::Count: {
      std::string count = names_.claim(name + "_count");
      params_.push_back("usize* " + count);
      return count;
    }
  }
  internal_error("unknown slot");
}

std::string EntryParams::argument(const ir::KernelParam& param, std::size_t index, Type type, const std::string& name,
                                  const SlotNames& slots, const ir::EntryParam& reach) {
  switch (param.kind) {
    case ParamKind::Space:
      space_ = type->pointee();
      space_name_ = name;
      return "&" + name;
    case ParamKind::Value:
    case ParamKind::Scalar: return name;
    case ParamKind::Cell:
    case ParamKind::CellMut: {
      const std::string& strides = slots.at(poly::Slot::Strides);
      moves_.add({index, name, strides, pointer_type(type)});
      if (is_in_lines(reach)) return lined_.emplace_back(moves_.params().back()).name;
      if (!reach.is_packed) return fmt::format("{}.element<{}>({}, {}, {})", locator_, layout_, name, strides, cell_);
      lambda_params_.push_back(fmt::format("{} {}", pointer_type(type), name));
      packed_arguments_.push_back(fmt::format("per_cell({}, {})", name, strides));
      return name;
    }
    case ParamKind::Row:
    case ParamKind::RowMut:
      rows_.push_back(
          {index,
           fmt::format("rows_at({}, {}, {})", name, slots.at(poly::Slot::RowLength), slots.at(poly::Slot::Offsets)),
           names_.claim(name + "_rows"), names_.claim(name + "_row")});
      return rows_.back().own;
    case ParamKind::Shared:
    case ParamKind::Atomic:
    case ParamKind::Unchecked: return fmt::format("{{{}, Index({})}}", name, slots.at(poly::Slot::Length));
    case ParamKind::Grid:
    case ParamKind::AtomicGrid:
    case ParamKind::UncheckedGrid:
      return add_record(type, names_.claim(name + "_grid"),
                        grids_.add(param, *behind_reference(type)->record,
                                   {name, slots.at(poly::Slot::Length), slots.at(poly::Slot::Axes)}, layout_));
    case ParamKind::Struct: return add_record(type, name, add_fields(param, index, *behind_reference(type)->record));
    case ParamKind::Sum:
    case ParamKind::Min:
    case ParamKind::Max:
    case ParamKind::Reduce:
    case ParamKind::Append:
    case ParamKind::AppendMany: return joins_.add(param, index, slots, cell_);
  }
  internal_error("unknown kind of kernel parameter");
}

std::string EntryParams::pointer_type(Type reference) const {
  const Type element = reference->is_slice_ref() ? reference->pointee()->element() : reference->pointee();
  return fmt::format("{}{}*", reference->is_mutable ? "" : "const ", code_.storage_name(element));
}

/// The launch has checked that nothing written overlaps anything else, which is what `__restrict__` promises.
/// An atomic's pointer is const although it is written through, and the promise would make that read-only memory.
/// It would also let nvcc move a load past the barrier by which one lane of a team waits for another's store.
void EntryParams::add_pointer(ParamKind kind, const std::string& pointer, const std::string& name) {
  const bool is_shared = properties_of(kind).is_atomic() ||
                         (target_ == Target::Cuda && kernel_->together != nullptr && properties_of(kind).is_written());
  params_.push_back(fmt::format("{} {}{}", pointer, is_shared ? "" : "__restrict__ ", name));
}

std::string EntryParams::add_constant(std::string_view type, const std::string& wanted) {
  std::string name = names_.claim(wanted);
  params_.push_back(fmt::format("const {} {}", type, name));
  return name;
}

}  // namespace polyc::emit
