// Blocks, statements, and the expressions that end in a block.
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "front/syntax/tree/builder.h"

namespace polyc::syntax {
namespace {

/// Whether a broken statement may have been meant to declare a name, as `float x = 1` and `fun f()` are.
bool may_declare(std::span<const Token> tokens) {
  if (tokens.empty()) return false;
  const Tok first = tokens[0].kind;
  if (is_item_keyword(first) || is_any(first, Tok::Pound, Tok::Invalid, Tok::Mut)) return true;
  return first == Tok::Name && tokens.size() > 1 && is_any(tokens[1].kind, Tok::Name, Tok::Mut, Tok::Colon);
}

}  // namespace

const ast::Expr* Builder::block_like(ParseNode node) {
  if (node.is(Rule::blockLike)) node = node.first();
  if (node.is(Rule::block)) return block(node);
  if (node.has(Rule::ifExpr)) return if_expr(node.first());
  return add(node.span(), keyword_block(node));
}

const ast::Expr* Builder::block(ParseNode node) {
  return node ? add(node.span(), block_form(node, {}, false)) : nullptr;
}

/// A block is an `Error` if a syntax error may have hidden a name that it declares.
Builder::ExprForm Builder::block_form(ParseNode node, ast::Name label, bool is_unsafe) {
  ast::Block result{.label = std::move(label), .is_unsafe = is_unsafe};
  const ParseNode list = node[Rule::statementList];
  drop_attributes(inner_attributes(list, node.span()));
  bool knows_all_names = true;
  const std::uint32_t outer_stray_lets = std::exchange(stray_lets_, 0);
  ++block_depth_;
  for (const ParseNode child : list.all(Rule::statement)) {
    knows_all_names &= child.is_broken() ? broken_statement(child, result) : statement(child, result);
  }
  --block_depth_;
  knows_all_names &= std::exchange(stray_lets_, outer_stray_lets) == 0;
  if (!knows_all_names && !tokens_.is_hopeful) return ast::Error{};
  return result;
}

bool Builder::statement(ParseNode node, ast::Block& block) {
  if (node.first().is(Tok::Semicolon)) return true;
  if (node.has(Rule::item)) {
    const ast::Item* built = item(node, Container::Module);
    if (built != nullptr) block.items.push_back(built);
    return built != nullptr;
  }
  std::vector<ast::Attribute> own_attributes = attributes(node);
  if (const ParseNode let = node[Rule::letStatement]) {
    drop_attributes(own_attributes);
    block.stmts.push_back(let_statement(let));
    return true;
  }
  const ast::Expr* value = statement_expr(node);
  apply_attributes(std::move(own_attributes), *value);
  const bool ends_with_block = node.has(Rule::blockLike) && !node.has(Rule::continuation);
  const ParseNode next = node.next();
  if (ends_with_block ? !next : node.has(Tok::Last)) {
    block.tail = value;
    return true;
  }
  const bool semicolon_follows = ends_with_block && next.first().is(Tok::Semicolon);
  block.stmts.push_back({.id = program_.next_id++,
                         .span = value->span.to((semicolon_follows ? next : node).span()),
                         .value = value,
                         .has_semicolon = !ends_with_block || semicolon_follows});
  return true;
}

ast::Stmt Builder::let_statement(ParseNode node) {
  ast::Stmt let{.span = node.span(),
                .pattern = pattern(node[Rule::pattern]),
                .type = type(node[Rule::type]),
                .value = expr(node[Rule::expr]),
                .otherwise = block(node[Rule::block]),
                .has_semicolon = true};
  if (node[Rule::pattern].has(Tok::Or)) {
    malformed(node[Rule::pattern].span(), "the alternatives of a `let` need parentheses around them");
  }
  if (const auto* binary = let.otherwise != nullptr ? let.value->as<ast::Binary>() : nullptr;
      binary != nullptr && ast::is_lazy(binary->op)) {
    malformed(let.value->span, "before the `else` of a `let`, `&&` and `||` need parentheses around them");
  }
  let.id = program_.next_id++;
  return let;
}

bool Builder::broken_statement(ParseNode node, ast::Block& block) {
  if (node.has(Rule::item)) return statement(node, block);
  ast::Stmt stmt{.span = node.span(), .has_semicolon = true};
  if (const ParseNode let = node[Rule::letStatement]) {
    if (!let[Rule::pattern].next()) return false;
    stmt.pattern = pattern(let[Rule::pattern]);
    if (let.has(Tok::Eq)) stmt.type = type(let[Rule::type]);
  } else if (may_declare(node.tokens())) {
    return false;
  }
  stmt.value = add(node.span(), ast::Error{});
  stmt.id = program_.next_id++;
  if (stmt.pattern != nullptr || node.next()) block.stmts.push_back(stmt);
  // Whatever was meant may have been the block's value, or have left it.
  if (!node.next()) block.tail = add(node.span(), ast::Error{});
  return true;
}

Builder::ExprForm Builder::keyword_block(ParseNode node) {
  ast::Name label = name(node[Tok::Lifetime]);
  if (label.text == "'static" || label.text == "'_")
    malformed(label.span, fmt::format("`{}` can't be a label", label.text));
  const ParseNode form = label.text.empty() ? node.first() : node[Tok::Colon].next();
  if (form.is(Tok::BraceMacro)) {
    refuse_macro(form);
    return ast::Error{};
  }
  if (form.is(Tok::Const)) {
    refuse(form.span(), "inline `const` blocks").help("declare a `const` item, and use its name here");
    return ast::Error{};
  }
  if (node.has(Rule::block)) return block_form(node[Rule::block], std::move(label), form.is(Tok::Unsafe));
  switch (form.rule()) {
    case Rule::loopExpr: return ast::Loop{std::move(label), block(form[Rule::block])};
    case Rule::forExpr:
      return ast::For{std::move(label), false, pattern(form[Rule::pattern]), expr(form[Rule::condition]),
                      block(form[Rule::block])};
    case Rule::whileExpr: {
      const ast::Expr* test = condition(form[Rule::condition], true);
      if (test == nullptr) return ast::Error{};
      return ast::While{std::move(label), test, block(form[Rule::block])};
    }
    default: break;
  }
  const bool is_match = form.is(Rule::matchExpr);
  const ast::Expr* value = expr(form[is_match ? Rule::condition : Rule::bareCondition]);
  std::optional<std::vector<ast::Arm>> built = arms(form[Rule::armList]);
  if (!built) return ast::Error{};
  if (is_match) return ast::Match{value, std::move(*built)};
  return ast::Polymatch{value, std::move(*built)};
}

/// Without recursion, since a chain of `else if` may be long.
const ast::Expr* Builder::if_expr(ParseNode node) {
  std::vector<std::pair<Span, ast::If>> chain;
  const ast::Expr* result = nullptr;
  for (ParseNode link = node; link; link = link[Rule::ifExpr]) {
    chain.emplace_back(link.span(), ast::If{condition(link[Rule::condition], true), block(link[Rule::block])});
    if (const ParseNode last = link[Tok::Else].next(); last.is(Rule::block)) result = block(last);
  }
  for (; !chain.empty(); chain.pop_back()) {
    auto& [span, link] = chain.back();
    link.otherwise = result;
    result = add(span, link.condition != nullptr ? ExprForm(link) : ast::Error{});
  }
  return result;
}

/// Nothing if an arm is lost, since the others would seem not to be exhaustive.
std::optional<std::vector<ast::Arm>> Builder::arms(ParseNode list) {
  std::vector<ast::Arm> result;
  bool is_complete = true;
  for (const ParseNode node : list.all(Rule::arm)) {
    const ParseNode guard = node[Rule::guard];
    const ParseNode test = guard[Rule::expr][Rule::letHead];
    if (node.is_whole() && test) refuse(guard.span(), "`if let` guards").help("match again inside the arm");
    if (node.is_broken() || test) {
      is_complete = false;
      continue;
    }
    drop_attributes(attributes(node));
    ast::Arm arm{
        .pattern = pattern(node[Rule::pattern]), .guard = expr(guard[Rule::expr]), .body = statement_expr(node)};
    arm.id = program_.next_id++;
    arm.span = node[Rule::pattern].span().to(arm.body->span);
    result.push_back(arm);
  }
  if (!is_complete && !tokens_.is_hopeful) return std::nullopt;
  return result;
}

}  // namespace polyc::syntax
