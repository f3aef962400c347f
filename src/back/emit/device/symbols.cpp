#include "back/emit/device/symbols.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "base/ir/build.h"
#include "base/ir/index_type.h"
#include "base/ir/queries.h"

namespace polyc::emit {
namespace {

using ir::Expr;
using ir::Op;
using ir::StmtKind;

constexpr std::size_t kMaxExcerpt = 40;
constexpr std::size_t kMaxArgumentName = 24;

/// The start of `text`, for a comment.
std::string excerpt(std::string_view text) {
  std::size_t length = std::min(text.size(), kMaxExcerpt);
  while (length < text.size() && (static_cast<unsigned char>(text[length]) & 0xc0) == 0x80) ++length;
  return comment_text(fmt::format("\"{}{}\"", text.substr(0, length), length < text.size() ? "..." : ""));
}

/// The name with what tells this instance from its namesakes.
std::string distinct_name(const ir::Function& function) {
  std::string name = function.name;
  if (function.variants.size() == 1) name += ' ' + function.variants[0];
  if (!function.variants.empty()) return name;
  for (const Type argument : function.source.args) {
    const std::string text = to_string(argument);
    if (text.size() <= kMaxArgumentName && !function.name.starts_with(text)) name += ' ' + text;
  }
  return name;
}

bool reads_float_bits(const Expr& expr) {
  return (expr.is(ir::Intrinsic::bit_cast) || expr.is(ir::Intrinsic::copysign)) && expr.operands[0].type->is_float();
}

std::string about_offsets(const ir::KernelParam& param) { return fmt::format("the offsets of `{}`: ", param.name); }

bool is_zero(const Value& value) { return value.bits == 0 && std::ranges::all_of(value.parts, is_zero); }

}  // namespace

bool is_library(const ir::Function& function) {
  return function.source.def != nullptr && function.source.def->is_library;
}

Symbols::Symbols(const ir::Module& module, const Sources& sources)
    : sources_(sources), faults_return_(module.fault_exit == ir::FaultExit::Return), types_(module, names_) {
  for (const SourceFile& file : sources.files()) {
    if (file.is_library) continue;
    file_ids_.emplace(file.id, messages_.files.size());
    messages_.files.push_back(file.path);
  }
  std::unordered_map<std::string_view, std::size_t> namesakes;
  for (const auto& function : module.functions) ++namesakes[function->name];
  for (const auto& function : module.functions) add_callee(*function, namesakes[function->name] > 1);
  for (const ir::Kernel& kernel : module.kernels) {
    if (kernel.together == nullptr) continue;
    Callee& together = callees_.at(kernel.together);
    together.takes_index = true;
    together.team = kernel.function->param_count + 1;
  }
  for (const auto& function : module.functions) add_constants(*function);
  for (const ir::Kernel& kernel : module.kernels) {
    for (const ir::KernelParam& param : kernel.params) {
      if (properties_of(param.kind).is_row()) add_text(about_offsets(param));
    }
  }
  for (const auto& function : module.functions) {
    ir::for_each_expr_in(function->body, [&](const Expr& expr) { tells_nans_apart_ |= reads_float_bits(expr); });
  }
  for (const auto& global : module.globals)
    globals_[global.get()] = add_table(global->name, global->type, global->value);
}

void Symbols::add_callee(const ir::Function& function, bool is_overloaded) {
  Callee callee = {.name = names_.claim(is_overloaded ? distinct_name(function) : function.name)};
  for (ir::LocalId id = 1; id <= function.param_count; ++id) {
    callee.is_passed.push_back(!ir::is_unit_like(function.locals[id].type));
  }
  const ir::Effects effects = effects_.of(function);
  // On the CPU, code that needs a GPU faults.
  callee.takes_context = effects.has(ir::Effect::Reports) || (effects.has(ir::Effect::NeedsGpu) && !faults_return_);
  ir::for_each_expr_in(function.body, [&](const Expr& expr) {
    callee.takes_index |= ir::is_index(expr.type) || (expr.op == Op::Call && callees_.at(expr.function).takes_index);
  });
  callee.takes_index |= std::ranges::any_of(function.locals, [](const ir::Local& local) {
    return ir::is_index(local.type) || ir::is_sized_by_index(local.type);
  });
  callees_.emplace(&function, std::move(callee));
}

void Symbols::add_constants(const ir::Function& function) {
  for (const std::string& variant : function.variants) add_variant(variant);
  ir::for_each_expr_in(function.body, [&](const Expr& expr) { add_constant(expr); });
  ir::for_each_stmt(function.body, [&](const ir::Stmt& stmt) {
    for (const ir::Arm& arm : stmt.arms) {
      for (const Expr& value : arm.values) add_constant(value);
    }
  });
}

void Symbols::add_constant(const Expr& constant) {
  if (constant.op != Op::Constant) return;
  if (constant.type->is(TypeKind::Variant)) {
    add_variant(constant.text);
  } else if (constant.type->is(TypeKind::Text)) {
    add_text(constant.text);
  } else if (!constant.text.empty() && !(constant.type->is_float() && constant.type->bits() == 16)) {
    // Device code can't use a `constexpr` struct of the host's, which a 16-bit float would be.
    const ConstantKey key = {constant.text, constant.type->id, constant.bits()};
    if (!constant_ids_.emplace(key, named_constants_.size()).second) return;
    named_constants_.push_back({names_.claim(constant.text), constant.type, constant.bits()});
  }
}

void Symbols::add_text(const std::string& text) {
  if (text_ids_.emplace(text, text_ids_.size()).second) messages_.texts.push_back(text);
}

std::string Symbols::text_constant(const std::string& text) const {
  return fmt::format("Text{{{} /* {} */}}", text_ids_.at(text), excerpt(text));
}

std::string Symbols::offsets_text(const ir::KernelParam& param) const { return text_constant(about_offsets(param)); }

void Symbols::add_variant(const std::string& variant) {
  if (!variant_ids_.emplace(variant, variant_ids_.size()).second) return;
  messages_.variants.push_back(variant);
  variant_identifiers_.push_back(variant_names_.claim(variant));
}

/// A slice's elements are held as an array.
std::string Symbols::add_table(const std::string& wanted, Type type, const Value& value) {
  Table table = {.name = names_.claim(wanted)};
  table.type = type->is(TypeKind::Slice)
                   ? fmt::format("const Array<{}, {}>", types_.storage_type(type->element()), value.parts.size())
                   : types_.viewed_type(type, false);
  table.initializer = initializer(wanted, type, value);
  tables_.push_back(std::move(table));
  return tables_.back().name;
}

std::string Symbols::initializer(const std::string& owner, Type type, const Value& value) {
  if (type->is_scalar()) return scalar_literal(value.bits, type, TypeCarried::Initializer);
  if (ir::is_unit_like(type)) return "{}";
  if (type->is(TypeKind::Ref)) {
    const Value& pointee = value.parts[0];
    const auto table = [&] { return add_table(owner + " data", type->pointee(), pointee); };
    if (!type->is_slice_ref()) return '&' + table();
    const bool has_data = !pointee.parts.empty() && is_stored(type->pointee()->element());
    return fmt::format("{{{}, {}}}", has_data ? table() + ".items" : "nullptr", pointee.parts.size());
  }
  if (type->is_sequence() && type->element()->is_scalar() && is_zero(value)) return "{}";
  const auto number = static_cast<std::uint32_t>(type->is_sequence() || !type->record->is_enum() ? 0 : value.bits);
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < value.parts.size(); ++i) {
    const Type part = type->is_sequence() ? type->element() : type->record->cases[number].fields[i].type;
    if (is_stored(part)) parts.push_back(initializer(owner, part, value.parts[i]));
  }
  return types_.construct(type, number, parts, TypeCarried::Initializer);
}

std::string Symbols::constant(const Expr& constant, TypeCarried carried) const {
  if (constant.type->is(TypeKind::Variant)) return variant_constant(constant.text);
  if (constant.type->is(TypeKind::Text)) return text_constant(constant.text);
  const auto named = constant_ids_.find({constant.text, constant.type->id, constant.bits()});
  if (named != constant_ids_.end()) return named_constants_[named->second].name;
  return scalar_literal(constant.bits(), constant.type, carried);
}

std::string Symbols::variant_constant(const std::string& variant) const {
  return "Variant::" + variant_identifiers_[variant_ids_.at(variant)];
}

std::string Symbols::context_at(std::string_view context, Span span) const {
  const auto file = file_ids_.find(span.file);
  if (file == file_ids_.end()) return std::string(context);
  const std::uint32_t line = sources_.locate(span).line;
  if (file->second == 0) return fmt::format("{}.at({})", context, line);
  return fmt::format("{}.at({}, {})", context, line, file->second);
}

}  // namespace polyc::emit
