#include "back/emit/device/function_printer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "back/emit/device/wrap.h"
#include "base/ir/calls.h"
#include "base/ir/queries.h"
#include "base/model/foreign.h"
#include "base/support/internal_error.h"

namespace polyc::emit {
namespace {

using ir::CheckKind;
using ir::Expr;
using ir::Stmt;
using ir::StmtKind;

/// A variable that gets its value later starts at zero, unless it is so large that this might cost time.
constexpr std::uint64_t kMaxZeroedSize = 64;

/// Whether `stmt` can be an argument of the prelude's functions for messages, which are evaluated in any order.
bool is_message_part(const Stmt& stmt) { return ir::is_write(stmt) && !ir::has_call(stmt.operands[0]); }

/// The library's `Slots::unset()`. No program can write a `Zeroed` that has a size.
bool makes_unset_slots(const Expr& value) {
  return value.op == ir::Op::Aggregate && value.type->is(TypeKind::Record) && value.type->record->name == "Slots" &&
         value.operands.size() == 1 && value.operands[0].op == ir::Op::Zeroed;
}

std::string_view check_function(CheckKind kind) {
  switch (kind) {
    case CheckKind::Index: return "check_index";
    case CheckKind::Range: return "check_range";
    case CheckKind::Division: return "check_division";
    case CheckKind::Remainder: return "check_remainder";
    case CheckKind::Add: return "check_add";
    case CheckKind::Sub: return "check_sub";
    case CheckKind::Mul: return "check_mul";
    case CheckKind::Neg: return "check_neg";
    case CheckKind::Shift: return "check_shift";
    case CheckKind::Tag: break;
  }
  return "check_tag_among";
}

bool counts_from_zero(const std::vector<Expr>& tags) {
  return !tags.empty() && std::ranges::all_of(tags, [&](const Expr& tag) {
    return tag.bits() < tags.size() && extend(tag.bits(), tag.type) >= 0;
  });
}

}  // namespace

FunctionPrinter::FunctionPrinter(const ir::Function& function, const Symbols& symbols, Target target, Writer& out)
    : function_(function),
      symbols_(symbols),
      target_(target),
      out_(out),
      usage_(ir::count_usage(function)),
      breaks_(function),
      declarations_(place_declarations(function)),
      gotos_(find_gotos(function)),
      suggested_names_(suggest_names(function, symbols.sources())),
      names_(Namer::Kind::Device, &symbols.names()),
      label_names_(function.labels.size()),
      running_(function.variants),
      exprs_(symbols, around_, Opacity(function, usage_)) {
  around_.local_names.resize(function.locals.size());
  for (const ir::LocalUsage& usage : usage_) around_.is_borrowed.push_back(usage.is_borrowed);
}

void FunctionPrinter::print() {
  out_.blank();
  if (is_library(function_)) out_.leave_source();
  out_.comment(function_.doc, "///");
  const Callee& callee = symbols_.callee(function_);
  if (callee.takes_index) out_.line(callee.team != 0 ? "template <class Index, class Team>" : "template <class Index>");
  mark_line(function_.span);
  if (as_foreign(function_.source.def) != nullptr) return line(signature() + ';');
  out_.open(wrapped(signature(), out_));
  if (callee.takes_context && !is_library(function_)) {
    if (ir::takes_variant(function_)) {
      line(fmt::format("cx = cx.in({});", around_.local_names[1]));
    } else if (function_.variants.size() == 1) {
      line(fmt::format("cx = cx.in({});", symbols_.variant_constant(function_.variants[0])));
    }
  }
  if (is_left_empty()) {
    line("unreachable();");
  } else {
    print_block(function_.body);
  }
  out_.close();
}

bool FunctionPrinter::is_left_empty() const { return target_ == Target::Cuda && ir::is_only_for_cpu(function_); }

std::string FunctionPrinter::signature() {
  const Callee& callee = symbols_.callee(function_);
  std::vector<std::string> parameters;
  if (callee.takes_context) parameters.emplace_back("Context cx");
  for (ir::LocalId id = 1; id <= function_.param_count; ++id) {
    if (!callee.is_passed[id - 1]) continue;
    const bool tells_context =
        id == 1 && ir::takes_variant(function_) && callee.takes_context && !is_library(function_);
    const bool is_used = (usage_[id].reads + usage_[id].writes != 0 && !is_left_empty()) || tells_context;
    parameters.push_back((is_used ? "" : "[[maybe_unused]] ") + declarator(id, false));
  }
  const Type result = function_.result_type();
  return fmt::format("{}inline {} {}({})", target_ == Target::Cuda ? "__device__ " : "",
                     ir::is_unit_like(result) ? "void" : symbols_.types().value_type(result), callee.name,
                     fmt::join(parameters, ", "));
}

void FunctionPrinter::line(std::string_view code) { out_.line(wrapped(code, out_)); }

void FunctionPrinter::mark_line(Span span) {
  if (is_library(function_) || span.end == 0) return;
  const SourceFile& file = symbols_.sources().file(span.file);
  if (!file.is_library) out_.enter_source(file.path, file.locate(span.begin).line);
}

std::string FunctionPrinter::declarator(ir::LocalId id, bool is_const) {
  const std::string& name = around_.local_names[id] = names_.claim(suggested_names_[id]);
  names_in_scope_.push_back(name);
  const Type type = function_.locals[id].type;
  const TypeTable& types = symbols_.types();
  if (id != 0 && id == symbols_.callee(function_).team) return "Team " + name;
  const std::string spelled = usage_[id].is_borrowed ? types.storage_type(type) : types.value_type(type);
  return fmt::format("{}{} {}", is_const && !spelled.ends_with('*') ? "const " : "", spelled, name);
}

void FunctionPrinter::release_names(std::size_t kept) {
  for (; names_in_scope_.size() > kept; names_in_scope_.pop_back()) names_.release(names_in_scope_.back());
}

void FunctionPrinter::print_block(Stmts stmts) {
  const std::size_t outer_names = names_in_scope_.size();
  print_stmts(stmts);
  release_names(outer_names);
}

void FunctionPrinter::print_stmts(Stmts stmts) {
  while (!stmts.empty()) {
    const auto declared = declarations_.before.find(stmts.data());
    if (declared != declarations_.before.end()) {
      for (const ir::LocalId id : declared->second) {
        const Type type = function_.locals[id].type;
        const bool is_large =
            (type->is(TypeKind::Record) || type->is(TypeKind::Array)) && size_of(type) > kMaxZeroedSize;
        line(fmt::format("{}{};", declarator(id, false), is_large ? "" : "{}"));
      }
    }
    around_.span = stmts[0].span;
    std::size_t count = 1;
    if (ir::is_write(stmts[0])) {
      const auto joins = [&](const Stmt& next) { return is_message_part(next) && stands_alone(next); };
      while (is_message_part(stmts[0]) && count < stmts.size() && joins(stmts[count])) ++count;
      line(fmt::format("write({}{});", around_.context, message_parts(stmts.first(count))));
    } else {
      print_stmt(stmts[0]);
    }
    stmts = stmts.subspan(count);
  }
}

void FunctionPrinter::print_stmt(const Stmt& stmt) {
  switch (stmt.kind) {
    case StmtKind::If: print_if(stmt); break;
    case StmtKind::Switch: print_switch(stmt); break;
    case StmtKind::Block:
    case StmtKind::Loop:
    case StmtKind::For: print_labelled(stmt); break;
    case StmtKind::Fault:
      // One with no message passes on the fault of a call.
      if (!symbols_.faults_return() || !stmt.body().empty()) print_message(stmt);
      if (symbols_.faults_return()) line(return_after_fault());
      break;
    case StmtKind::Print: print_message(stmt); break;
    case StmtKind::InVariant: print_in_variant(stmt); break;
    default: line(declarations_.declaring.contains(&stmt) ? declaration(stmt) : plain_stmt(stmt));
  }
}

std::string FunctionPrinter::plain_stmt(const Stmt& stmt) const {
  switch (stmt.kind) {
    case StmtKind::Assign: return exprs_.assignment(stmt.target(), stmt.value()) + ';';
    case StmtKind::Evaluate: return exprs_.value(stmt.value()).text + ';';
    case StmtKind::Check: return check(stmt);
    case StmtKind::Break:
    case StmtKind::Continue:
    case StmtKind::Return: return jump(stmt);
    case StmtKind::Unreachable: return "unreachable();";
    default: internal_error("a statement has no C++ form");
  }
}

std::string FunctionPrinter::declaration(const Stmt& assign) {
  const ir::LocalId id = assign.target().local_id();
  // Clearing them would take longer than joining a short row does.
  if (ir::is_only_for_cpu(function_) && makes_unset_slots(assign.value())) return declarator(id, false) + ';';
  const std::string value = exprs_.value(assign.value(), TypeCarried::Initializer).text;
  return fmt::format("{} = {};", declarator(id, usage_[id].writes == 1 && !usage_[id].is_aliased), value);
}

std::string FunctionPrinter::check(const Stmt& stmt) const {
  std::string_view function = check_function(stmt.check);
  std::vector<std::string> arguments = {symbols_.context_at(around_.context, stmt.span)};
  const bool is_of_usizes = stmt.check == CheckKind::Index || stmt.check == CheckKind::Range;
  for (const Expr& operand : stmt.operands) {
    arguments.push_back(exprs_.value(operand, is_of_usizes ? TypeCarried::Convertible : TypeCarried::Exact).text);
  }
  if (stmt.check == CheckKind::Tag) {
    const std::vector<Expr>& tags = stmt.arms[0].values;
    if (counts_from_zero(tags)) {
      function = "check_tag_below";
      arguments.push_back(std::to_string(tags.size()));
    } else {
      for (const Expr& tag : tags) arguments.push_back(exprs_.value(tag).text);
    }
  }
  const std::string call = fmt::format("{}({});", function, fmt::join(arguments, ", "));
  return symbols_.faults_return() ? fmt::format("{} if (has_faulted(cx)) {}", call, return_after_fault()) : call;
}

std::string FunctionPrinter::return_after_fault() const {
  return ir::is_unit_like(function_.result_type()) ? "return;" : "return {};";
}

/// Each with a comma before it.
std::string FunctionPrinter::message_parts(Stmts writes) const {
  std::string parts;
  for (const Stmt& write : writes) {
    const std::string first = exprs_.value(write.operands[0], TypeCarried::Exact).text;
    parts += write.kind == StmtKind::Write
                 ? ", " + first
                 : fmt::format(", Style{{{}, {}}}", first, exprs_.value(write.operands[1]).text);
  }
  return parts;
}

void FunctionPrinter::print_in_variant(const Stmt& stmt) {
  const std::string inner = fmt::format("{}.in({})", around_.context, exprs_.value(stmt.selector()).text);
  const std::string outer = std::exchange(around_.context, inner);
  // A jump must not pass a declaration.
  const bool is_bare = std::ranges::all_of(stmt.body(), [&](const Stmt& part) {
    return part.arms.empty() && stands_alone(part) && !declarations_.declaring.contains(&part);
  });
  if (!is_bare) out_.open("");
  print_block(stmt.body());
  if (!is_bare) out_.close();
  around_.context = outer;
}

void FunctionPrinter::print_message(const Stmt& stmt) {
  const std::string_view kind = stmt.kind == StmtKind::Fault ? "fault" : "print";
  const std::string context = symbols_.context_at(around_.context, stmt.span);
  const ir::Block& body = stmt.body();
  if (std::ranges::all_of(body, [&](const Stmt& part) { return is_message_part(part) && stands_alone(part); })) {
    line(fmt::format("{}({}{});", kind, context, message_parts(body)));
    return;
  }
  names_in_scope_.push_back(names_.claim("message"));
  const std::string outer = std::exchange(around_.context, names_in_scope_.back());
  line(fmt::format("const Context {} = begin_{}({});", around_.context, kind, context));
  print_stmts(body);
  line(fmt::format("end_{}({});", kind, around_.context));
  around_.context = outer;
}

}  // namespace polyc::emit
