#include <fmt/format.h>

#include <utility>

#include "front/expand/codes.h"
#include "front/expand/enumset.h"
#include "front/expand/rewriter.h"

namespace polyc::expand {
namespace {

bool widens(const NodeInfo* node) {
  return node != nullptr && !node->adjustments.empty() && node->adjustments.back().kind == Adjustment::Kind::Widen;
}

const ast::Format* format_of(const ast::Expr& expr) {
  if (const auto* assertion = expr.as<ast::Assert>()) return &assertion->message;
  if (const auto* panic = expr.as<ast::Panic>()) return &panic->message;
  return expr.is<ast::Print>() ? &expr.as<ast::Print>()->message : nullptr;
}

}  // namespace

void Rewriter::visit(const ast::Expr& expr) {
  if (!widens(info(expr.id))) {
    visit_form(expr);
    return;
  }
  const auto* path = expr.as<ast::PathExpr>();
  const ast::Name* name = path != nullptr ? path->path.bare_name() : nullptr;
  if (name != nullptr && !sources_.text(name->span).ends_with(name->text)) {
    items_.diagnostics()
        .error(codes::kNotExpandable, expr.span, "`polyc expand` can't widen a part of a destructuring assignment")
        .help("convert the value with `.into()`");
  }
  // The branches of an `if` must stay blocks.
  const bool is_branch = expr.is<ast::Block>() || expr.is<ast::If>();
  edits_.insert(expr.span.begin, is_branch ? "{ (" : "(");
  visit_form(expr);
  edits_.insert(expr.span.end, fmt::format(").{}(){}", kWiden, is_branch ? " }" : ""));
}

void Rewriter::visit_form(const ast::Expr& expr) {
  const NodeInfo* node = info(expr.id);
  if (node == nullptr) {
    descend(expr);
  } else if (const auto* choice = node->as<VariantChoice>()) {
    visit_choice(expr, choice->variant);
  } else if (const auto call = at_.body->poly_calls.find(expr.id); call != at_.body->poly_calls.end()) {
    edits_.replace(expr.span, poly_call(expr, call->second));
  } else if (const auto* arms = expr.as<ast::Polymatch>()) {
    edits_.replace(expr.span, polymatch(expr, *arms));
  } else if (const auto* block = expr.as<ast::Block>()) {
    visit_block(expr, *block);
  } else if (const auto* fields = expr.as<ast::StructLiteral>()) {
    visit_struct_literal(expr, *fields);
  } else if (const auto* literal = node->as<LiteralBits>(); literal != nullptr && node->type->is_half()) {
    mentioned_.insert(to_string(node->type));
    edits_.replace(expr.span, fmt::format("{}::from_bits({:#06x})", to_string(node->type), literal->bits));
  } else if (const auto* cast = expr.as<ast::Cast>();
             cast != nullptr && (node->type->is_half() || info(cast->operand->id)->type->is_half())) {
    visit_half_cast(expr, *cast);
  } else if (const ast::Format* format = format_of(expr)) {
    visit_format(expr, *format);
  } else if (!(expr.is<ast::PathExpr>() && node->as<LocalUse>() != nullptr)) {
    if (expr.is<ast::PathExpr>()) name_member_case(expr.id, expr.span);
    descend(expr);
  }
}

void Rewriter::visit_block(const ast::Expr& expr, const ast::Block& block) {
  const auto remove_unroll = [&](const ast::Expr* value) {
    const auto* loop = value != nullptr ? value->as<ast::For>() : nullptr;
    if (loop == nullptr || !loop->is_unrolled) return;
    const auto word = static_cast<std::uint32_t>(source(expr.span).rfind("unroll", loop->pattern->span.begin - 1));
    remove_attribute({expr.span.file, word, word});
  };
  for (const ast::Stmt& stmt : block.stmts) remove_unroll(stmt.value);
  remove_unroll(block.tail);

  const Scope* inner = block.items.empty() ? nullptr : items_.block_scope(*at_.owner, expr.id);
  const Scope* outer = std::exchange(at_.scope, inner != nullptr ? inner : at_.scope);
  descend(expr);
  at_.scope = outer;
}

void Rewriter::visit_struct_literal(const ast::Expr& expr, const ast::StructLiteral& literal) {
  name_member_case(expr.id, literal.path.span);
  visit(literal.path);
  for (const auto& [name, value] : literal.fields) {
    const std::string text = render(*value);
    if (text == sources_.text(value->span)) continue;
    const bool is_shorthand = name.span == value->span;
    edits_.replace(value->span, is_shorthand ? fmt::format("{}: {}", sources_.text(name.span), text) : text);
  }
  if (literal.base != nullptr) visit(*literal.base);
}

void Rewriter::visit_half_cast(const ast::Expr& expr, const ast::Cast& cast) {
  const Type from = info(cast.operand->id)->type;
  const Type to = info(expr.id)->type;
  std::string value = fmt::format(fmt::runtime(from->is_half() ? "({}).to_f64()" : "({})"), render(*cast.operand));
  if (to->is_half()) {
    mentioned_.insert(to_string(to));
    value = fmt::format(fmt::runtime(from->is_integer() ? "{}::from_int({} as i128)" : "{}::from_f64({} as f64)"),
                        to_string(to), value);
  } else {
    value = fmt::format("({} as {})", value, to_string(to));
  }
  edits_.replace(expr.span, value);
}

void Rewriter::visit_format(const ast::Expr& expr, const ast::Format& format) {
  if (const auto* assertion = expr.as<ast::Assert>()) {
    visit(*assertion->left);
    if (assertion->right != nullptr) visit(*assertion->right);
  }
  std::set<std::string> captured;
  for (const ast::Expr* arg : format.args) {
    // `{N}` stands inside the string, so a variant's constant becomes a named argument.
    const bool is_captured = arg->is<ast::PathExpr>() && source(expr.span)[arg->span.begin - 1] == '{';
    if (!is_captured) {
      visit(*arg);
    } else if (const auto constant = variant_constant(arg->as<ast::PathExpr>()->path)) {
      captured.insert(fmt::format(", {} = {}", sources_.text(arg->span), *constant));
    }
  }
  const std::size_t last = source(expr.span).find_last_not_of(", \t\r\n", expr.span.end - 2);
  for (const std::string& named : captured) edits_.insert(static_cast<std::uint32_t>(last + 1), named);
}

std::string Rewriter::polymatch(const ast::Expr& expr, const ast::Polymatch& form) {
  const std::vector<PolyArm>& arms = at_.body->polymatches.at(expr.id);
  if (form.value == nullptr && arms.size() == 1) {
    const ast::Expr& body = *arms[0].arm->body;
    const auto* block = body.as<ast::Block>();
    return block != nullptr && block->label.text.empty() ? render(body) : fmt::format("{{ {} }}", render(body));
  }

  const std::string_view indent = indent_at(source(expr.span), expr.span.begin);
  std::string result = fmt::format("match {} {{\n", form.value != nullptr ? render(*form.value) : "()");
  for (const auto& [arm, alternatives] : arms) {
    std::vector<std::string> patterns;
    for (const ast::Pattern* pattern : alternatives) patterns.push_back(pattern != nullptr ? render(*pattern) : "_");
    if (patterns.empty()) patterns.emplace_back("_");
    result += fmt::format("{}    {}{} => {},\n", indent, fmt::join(patterns, " | "),
                          arm->guard != nullptr ? " if " + render(*arm->guard) : "", render(*arm->body));
  }
  return result + fmt::format("{}}}", indent);
}

}  // namespace polyc::expand
