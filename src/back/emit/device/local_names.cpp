// Names for temporaries: by the part that they play if they have one, or else by their value, or else by their type.
#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "back/emit/device/declarations.h"
#include "back/emit/namer.h"
#include "base/ir/build.h"
#include "base/model/record.h"

namespace polyc::emit {
namespace {

using ir::Expr;
using ir::Op;
using ir::StmtKind;

std::string name_by_type(Type type) {
  switch (type->kind) {
    case TypeKind::Bool: return "holds";
    case TypeKind::Variant: return "variant";
    case TypeKind::Text: return "text";
    case TypeKind::Array: return "array";
    case TypeKind::Slice: return "items";
    case TypeKind::Ref: return type->pointee()->is_scalar() ? "place" : name_by_type(type->pointee());
    case TypeKind::Record:
      if (!type->record->name.empty()) return snake_case(type->record->name);
      return type->record->cases[0].fields.size() == 2 ? "pair" : "tuple";
    default: return "value";
  }
}

/// For a constant that differs by variant, such as `S::RANGE`. Empty for any other text.
std::string name_by_source(std::string_view text) {
  constexpr std::size_t kLongestPath = 40;
  if (text.size() > kLongestPath) return "";
  const std::string_view last = text.substr(text.rfind(':') + 1);
  const bool is_constant = std::ranges::all_of(last, [](char c) { return (c >= 'A' && c <= 'Z') || c == '_'; });
  return is_constant ? snake_case(last) : "";
}

std::string field_name(Type type, std::uint32_t case_number, std::size_t field) {
  const std::string& name = type->record->cases[case_number].fields[field].name;
  return name[0] >= '0' && name[0] <= '9' ? "" : name;
}

/// The field, parameter or bound that an operand of `user` fills, if it has a telling name.
std::string name_by_use(const Expr& user, std::size_t operand) {
  if (user.op == Op::Aggregate && user.type->is(TypeKind::Record))
    return field_name(user.type, user.case_number(), operand);
  if (user.op == Op::Index && operand == 1) return "index";
  if (user.op == Op::Subslice && operand != 0) return operand == 1 ? "start" : "end";
  if (user.op != Op::Call) return "";
  const std::string& parameter = user.function->locals[operand + 1].name;
  return parameter == "self" ? "" : parameter;
}

/// Empty if the value suggests nothing.
std::string name_by_value(const Expr& value) {
  switch (value.op) {
    case Op::Field: return field_name(value.base().type, value.case_number(), value.field());
    case Op::Index:
    case Op::Element: return value.type->is_scalar() ? "element" : "";
    case Op::Ref:
    case Op::Cast: return name_by_value(value.operand());
    case Op::Length: return "length";
    case Op::Tag: return "tag";
    case Op::Add: return "sum";
    case Op::Sub: return "difference";
    case Op::Mul: return "product";
    case Op::Div: return "quotient";
    case Op::Rem: return "remainder";
    case Op::Call: {
      // A method's own name is free, since the function's has the type in front.
      const std::string& callee = value.function->name;
      const std::size_t split = callee.rfind("::");
      if (split != std::string::npos) return callee.ends_with("::new") ? "" : callee.substr(split + 2);
      return value.type->is_scalar() ? callee + " result" : "";
    }
    default: return "";
  }
}

}  // namespace

std::vector<std::string> suggest_names(const ir::Function& function, const Sources& sources) {
  std::vector<std::string> names;
  names.reserve(function.locals.size());
  for (const ir::Local& local : function.locals) names.push_back(local.name);
  if (names[0].empty()) names[0] = "result";
  const auto suggest = [&](const Expr& expr, const std::string& name) {
    if (expr.op == Op::Local && names[expr.local_id()].empty()) names[expr.local_id()] = name;
  };

  ir::for_each_stmt(function.body, [&](const ir::Stmt& stmt) {
    if (stmt.kind == StmtKind::For) {
      suggest(stmt.counter(), "i");
      suggest(stmt.end(), "end");
    } else if (stmt.kind == StmtKind::Check && stmt.check == ir::CheckKind::Index) {
      suggest(stmt.operands[0], "index");
    } else if (stmt.kind == StmtKind::Check && stmt.check == ir::CheckKind::Range) {
      suggest(stmt.operands[0], "start");
      suggest(stmt.operands[1], "end");
    } else if (stmt.kind == StmtKind::Check && ir::info_of(stmt.check).guards_operation) {
      suggest(stmt.operands[0], "dividend");
      suggest(stmt.operands[1], "divisor");
    }
  });
  ir::for_each_expr_in(function.body, [&](const Expr& expr) {
    for (std::size_t i = 0; i < expr.operands.size(); ++i) suggest(expr.operands[i], name_by_use(expr, i));
  });
  ir::for_each_stmt(function.body, [&](const ir::Stmt& stmt) {
    if (stmt.kind == StmtKind::Assign) suggest(stmt.target(), name_by_value(stmt.value()));
  });
  for (std::size_t id = 0; id < names.size(); ++id) {
    if (names[id].empty()) names[id] = name_by_source(sources.text(function.locals[id].span));
    if (names[id].empty()) names[id] = name_by_type(function.locals[id].type);
  }
  return names;
}

}  // namespace polyc::emit
