#include "base/ir/print.h"

#include <fmt/core.h>

#include <functional>
#include <span>
#include <unordered_map>
#include <utility>

#include "base/ir/build.h"
#include "base/model/record.h"
#include "base/model/value_text.h"

namespace polyc::ir {
namespace {

std::string_view invocation_name(CallMode mode) {
  switch (mode) {
    case CallMode::Fn: return "invoke";
    case CallMode::FnMut: return "invoke_mut";
    case CallMode::FnOnce: return "invoke_once";
  }
  return "?";
}

template <typename List, typename Show>
std::string joined(const List& list, const Show& show, std::string_view separator = ", ") {
  std::string text;
  std::string_view before;
  for (const auto& element : list) {
    text += std::exchange(before, separator);
    text += show(element);
  }
  return text;
}

std::string type_text(Type type) { return type == nullptr ? "?" : to_string(type); }

std::string type_arguments(const TypeList& args) { return args.empty() ? "" : "<" + joined(args, type_text) + ">"; }

std::string instance_text(const Instance* instance) {
  if (instance == nullptr || instance->def == nullptr) return "?";
  std::string text = qualified_name(*instance->def) + type_arguments(instance->args);
  const auto* function = instance->def->as<FnDef>();
  if (function != nullptr && instance->variant < function->variants.size()) {
    text += "[" + function->variants[instance->variant] + "]";
  }
  return text;
}

std::string plain_name(const Function& function) {
  std::string text = function.name + type_arguments(function.source.args);
  if (!function.variants.empty()) text += "[" + joined(function.variants, std::identity()) + "]";
  return text;
}

/// The case of a struct or enum that a `Field` or `Aggregate` speaks of, in source types and machine types alike.
struct CaseNames {
  CaseNames(Type type, std::uint32_t number) {
    if (type == nullptr) return;
    if (type->is(TypeKind::Record) && number < type->record->cases.size()) {
      machine = &type->record->cases[number];
      if (type->record->is_enum()) name = machine->name;
    } else if (type->is(TypeKind::Adt)) {
      source = type->def->as<AdtDef>()->case_numbered(number);
      if (source != nullptr && source->adt->is_enum) name = source->name;
    }
  }

  std::string field(std::uint64_t index) const {
    if (machine != nullptr && index < machine->fields.size()) return machine->fields[index].name;
    if (source != nullptr && index < source->fields.size()) return source->fields[index].name;
    return std::to_string(index);
  }

  std::string name;  ///< Empty unless the type is an enum.
  const RecordCase* machine = nullptr;
  const CaseDef* source = nullptr;
};

std::string value_text(const Value& value, Type type) {
  if (type->is_scalar()) return scalar_to_string(value.bits, type);
  if (type->is(TypeKind::Ref) && value.parts.size() == 1) return "&" + value_text(value.parts[0], type->pointee());
  if (type->is_sequence()) {
    return "[" + joined(value.parts, [&](const Value& part) { return value_text(part, type->element()); }) + "]";
  }
  const CaseNames names(type, static_cast<std::uint32_t>(value.bits));
  if (names.machine == nullptr || names.machine->fields.size() != value.parts.size()) return "?";
  auto field = names.machine->fields.begin();
  return names.name + "(" + joined(value.parts, [&](const Value& part) { return value_text(part, field++->type); }) +
         ")";
}

/// Tells apart the functions and globals of a module that have one name.
class ModuleNames {
 public:
  ModuleNames() = default;

  explicit ModuleNames(const Module& module) {
    std::unordered_map<std::string, unsigned> uses;
    const auto add = [&](const void* item, const std::string& name) {
      const unsigned count = ++uses[name];
      if (count > 1) suffixes_.emplace(item, fmt::format("#{}", count));
    };
    for (const auto& global : module.globals) add(global.get(), global->name);
    for (const auto& function : module.functions) add(function.get(), plain_name(*function));
  }

  std::string of(const Function* function) const {
    return function == nullptr ? "?" : plain_name(*function) + suffix(function);
  }

  std::string of(const Global* global) const { return global == nullptr ? "?" : "@" + global->name + suffix(global); }

 private:
  std::string suffix(const void* item) const {
    const auto found = suffixes_.find(item);
    return found == suffixes_.end() ? "" : found->second;
  }

  std::unordered_map<const void*, std::string> suffixes_;
};

class FunctionPrinter {
 public:
  FunctionPrinter(const Function& function, const ModuleNames& names) : function_(function), names_(names) {}

  std::string whole() && {
    text_ = fmt::format("fn {}(", names_.of(&function_));
    for (LocalId id = 1; id <= function_.param_count && id < function_.locals.size(); ++id) {
      text_ += (id == 1 ? "" : ", ") + declaration(id);
    }
    text_ += fmt::format(") -> {} {{\n", function_.locals.empty() ? "?" : declaration(0));
    for (LocalId id = function_.param_count + 1; id < function_.locals.size(); ++id) line(1, "let " + declaration(id));
    block(function_.body, 1);
    return std::move(text_) + "}\n";
  }

  std::string head(const Stmt& stmt) const {
    std::string operands = list(stmt.operands);
    const std::string label = has_label(stmt) ? label_name(stmt.label) : "";
    const std::string keyword(info_of(stmt.kind).keyword);
    const char* fallback = stmt.is_fallback ? "fallback " : "";
    switch (stmt.kind) {
      case StmtKind::Assign: return operand(stmt.operands, 0) + " = " + operand(stmt.operands, 1);
      case StmtKind::Evaluate: return operands;
      case StmtKind::Check:
        return fmt::format("{} {}({}){}", keyword, info_of(stmt.check).keyword, operands,
                           stmt.arms.empty() ? "" : " in " + arm_values(stmt.arms[0]));
      case StmtKind::Block: return label + ":";
      case StmtKind::Loop: return fmt::format("{}: {}{}", label, fallback, keyword);
      case StmtKind::For:
        return fmt::format("{}: {}{}{} {} in {}{}{}", label, fallback, stmt.is_unrolled ? "unrolled " : "", keyword,
                           operand(stmt.operands, 0), operand(stmt.operands, 1), stmt.is_inclusive ? "..=" : "..",
                           operand(stmt.operands, 2));
      default: return keyword + (label.empty() && operands.empty() ? "" : " ") + label + operands;
    }
  }

  std::string expr(const Expr& e) const {
    if (e.is_place()) return place(e);
    if (is_binary(e.op)) {
      return fmt::format("{} {} {}", tight(e, 0), info_of(e.op).symbol, tight(e, 1));
    }
    switch (e.op) {
      case Op::Constant: return constant_text(e);
      case Op::Item: return e.function != nullptr ? "promoted " + e.function->name : instance_text(e.instance.get());
      case Op::ConstArg: return e.instance ? joined(e.instance->args, type_text) : "?";
      case Op::Zeroed: return "zeroed<" + type_text(e.type) + ">";
      case Op::Move: return "move " + tight(e, 0);
      case Op::Ref: return (e.is_two_phase() ? "&two_phase " : "&") + mutability(e.type) + tight(e, 0);
      case Op::Unsize: return applied("unsize", e);
      case Op::Length: return applied("length", e);
      case Op::Tag: return applied("tag", e);
      case Op::Aggregate: return aggregate(e);
      case Op::Repeat: return applied("repeat<" + type_text(e.type) + ">", e);
      case Op::Convert: return applied("convert<" + type_text(e.type) + ">", e);
      case Op::Cast: return tight(e, 0) + " as " + type_text(e.type);
      case Op::Select: return applied("select", e);
      case Op::Neg:
      case Op::Not: return fmt::format("{}{}", info_of(e.op).symbol, tight(e, 0));
      case Op::Intrinsic: return applied(fmt::format("%{}", name_of(e.intrinsic())), e);
      case Op::Call: return applied(e.function != nullptr ? names_.of(e.function) : instance_text(e.instance.get()), e);
      case Op::Invoke: return applied(invocation_name(e.call_mode()), e);
      default: return "?";
    }
  }

 private:
  static std::string mutability(Type reference) { return reference != nullptr && reference->is_mutable ? "mut " : ""; }

  static std::string constant_text(const Expr& e) {
    if (e.type == nullptr) return "?";
    if (e.type->is(TypeKind::Text)) return fmt::format("{:?}", e.text);
    if (!e.type->is_scalar()) return e.text;
    const std::string literal = scalar_to_string(e.bits(), e.type);
    return e.type->is(TypeKind::Bool) ? literal : literal + "_" + to_string(e.type);
  }

  std::string local_name(std::uint64_t id) const {
    return fmt::format("{}_{}", id < function_.locals.size() ? function_.locals[id].name : "?", id);
  }

  std::string label_name(LabelId id) const {
    return fmt::format("'{}_{}", id < function_.labels.size() ? function_.labels[id].name : "?", id);
  }

  std::string declaration(LocalId id) const { return local_name(id) + ": " + type_text(function_.locals[id].type); }

  std::string list(std::span<const Expr> exprs, std::string_view separator = ", ") const {
    return joined(exprs, [this](const Expr& e) { return expr(e); }, separator);
  }

  std::string operand(std::span<const Expr> operands, std::size_t index) const {
    return index < operands.size() ? expr(operands[index]) : "?";
  }

  /// An operand, in parentheses if it could be misread beside an operator.
  std::string tight(const Expr& e, std::size_t index) const {
    if (index >= e.operands.size()) return "?";
    const Op inner = e.operands[index].op;
    const bool is_prefix = inner == Op::Deref || inner == Op::Ref || inner == Op::Neg || inner == Op::Not;
    const bool is_loose = is_binary(inner) || inner == Op::Cast || (is_prefix && e.is_place() && e.op != Op::Deref);
    return is_loose ? "(" + expr(e.operands[index]) + ")" : expr(e.operands[index]);
  }

  std::string applied(std::string_view name, const Expr& e) const {
    return fmt::format("{}({})", name, list(e.operands));
  }

  std::string place(const Expr& e) const {
    switch (e.op) {
      case Op::Local: return local_name(e.local_id());
      case Op::Global: return names_.of(e.global);
      case Op::Deref: return "*" + tight(e, 0);
      case Op::Field: {
        const CaseNames names(e.operands.empty() ? nullptr : e.operands[0].type, e.case_number());
        return fmt::format("{}.{}{}", tight(e, 0), names.name.empty() ? "" : names.name + ".", names.field(e.field()));
      }
      case Op::Index: return fmt::format("{}[{}]", tight(e, 0), operand(e.operands, 1));
      case Op::Element: return fmt::format("{}[{}{}]", tight(e, 0), e.is_from_end() ? "end - " : "", e.position());
      default: return fmt::format("{}[{}..{}]", tight(e, 0), operand(e.operands, 1), operand(e.operands, 2));
    }
  }

  std::string aggregate(const Expr& e) const {
    if (e.type != nullptr && e.type->is(TypeKind::Array)) return "[" + list(e.operands) + "]";
    const CaseNames names(e.type, e.case_number());
    const std::string type = type_text(e.type);
    if (type.starts_with('(')) return applied("", e);
    return applied(names.name.empty() ? type : type + "::" + names.name, e);
  }

  std::string arm_values(const Arm& arm) const { return arm.values.empty() ? "_" : list(arm.values, " | "); }

  void line(std::size_t depth, std::string_view text) { text_ += fmt::format("{:{}}{}\n", "", 2 * depth, text); }

  void block(const Block& stmts, std::size_t depth) {
    for (const Stmt& stmt : stmts) statement(stmt, depth);
  }

  void statement(const Stmt& stmt, std::size_t depth) {
    if (stmt.arms.empty() || stmt.kind == StmtKind::Check) {
      line(depth, head(stmt));
      return;
    }
    line(depth, head(stmt) + " {");
    for (const Arm& arm : stmt.arms) {
      if (stmt.kind == StmtKind::Switch || stmt.kind == StmtKind::Dispatch) {
        line(depth + 1, arm_values(arm) + " => {");
        block(arm.body, depth + 2);
        line(depth + 1, "}");
      } else {
        if (&arm != &stmt.arms.front() && !arm.body.empty()) line(depth, "} else {");
        block(arm.body, depth + 1);
      }
    }
    line(depth, "}");
  }

  const Function& function_;
  const ModuleNames& names_;
  std::string text_;
};

std::string cut_text(const Cut& cut, const ModuleNames& names) {
  const auto fields_text = [](Type record) {
    std::vector<std::string> fields;
    for (const RecordField& field : record->record->cases[0].fields) {
      fields.push_back(fmt::format("{}: {}", field.name, type_text(field.type)));
    }
    return fmt::format("{{{}}}", fmt::join(fields, ", "));
  };
  return fmt::format("    cut: step {}, loops {}, arms {}, queues {}, patience {}\n    frame: {}\n    resident: {}\n",
                     names.of(cut.step), cut.loops.size(), cut.arms.size(), cut.queues, cut.patience,
                     fields_text(cut.frame), fields_text(cut.resident));
}

std::string entry_text(const Kernel& kernel, const Entry& entry) {
  std::string text = fmt::format("    entry: {}", shape_name(entry.shape));
  for (std::size_t i = 0; i < entry.params.size(); ++i) {
    if (entry.params[i].is_packed) text += ", packed " + kernel.params[i].name;
    if (entry.params[i].is_aligned) text += ", aligned " + kernel.params[i].name;
    if (entry.params[i].loads_lines) text += ", loads lines of " + kernel.params[i].name;
    if (entry.params[i].stores_lines) text += ", stores lines of " + kernel.params[i].name;
  }
  if (entry.has_launch_bounds) text += ", launch bounds";
  if (entry.is_small) text += ", small";
  return text + "\n";
}

}  // namespace

std::string print(const Module& module) {
  const ModuleNames names(module);
  std::string text;
  for (const auto& global : module.globals) {
    text += fmt::format("global {}: {} = {}\n\n", names.of(global.get()), type_text(global->type),
                        value_text(global->value, global->type));
  }
  for (const auto& function : module.functions) text += FunctionPrinter(*function, names).whole() + "\n";
  for (const Kernel& kernel : module.kernels) {
    text += fmt::format("kernel {} = {} ({}, fp {}{})\n", kernel.overload_name(), names.of(kernel.function),
                        to_string(kernel.plan), name_of(kernel.fp),
                        kernel.key == nullptr ? "" : ", key " + names.of(kernel.key));
    if (kernel.cut) text += cut_text(*kernel.cut, names);
    if (kernel.interior) text += fmt::format("    interior: {}\n", names.of(kernel.interior->function));
    if (kernel.entry) text += entry_text(kernel, *kernel.entry);
    if (kernel.twin != nullptr) {
      text += fmt::format("  twin {} ({})\n", names.of(kernel.twin->function), to_string(kernel.twin->plan));
    }
  }
  for (const Export& exported : module.exports) {
    text += fmt::format("export {} = {}{}\n", exported.path.back(), names.of(exported.function),
                        module.fault_exit == FaultExit::Return ? " (faults return)" : "");
  }
  for (const Test& test : module.tests) {
    text += fmt::format("test {} = {} (schedule {}{})\n", test.name, names.of(test.function), name_of(test.bodies),
                        test.should_panic ? ", should panic" : "");
  }
  return text;
}

std::string print(const Function& function) { return FunctionPrinter(function, {}).whole(); }

std::string print_head(const Function& function, const Stmt& stmt) { return FunctionPrinter(function, {}).head(stmt); }

std::string print(const Function& function, const Expr& expr) { return FunctionPrinter(function, {}).expr(expr); }

}  // namespace polyc::ir
