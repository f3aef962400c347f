// Gives a flat run of operands and operators the shape that Rust's precedence asks for.
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "front/syntax/codes.h"
#include "front/syntax/tree/builder.h"

namespace polyc::syntax {
namespace {

using ast::BinaryOp;

/// From the loosest to the tightest.
enum class Precedence : std::uint8_t {
  Assign,
  Range,
  Or,
  And,
  Compare,
  BitOr,
  BitXor,
  BitAnd,
  Shift,
  Sum,
  Product,
  Cast
};

Precedence above(Precedence level) { return static_cast<Precedence>(static_cast<int>(level) + 1); }

struct Infix {
  BinaryOp op;
  Precedence precedence;
};

constexpr auto kInfixes = std::to_array<Infix>({
    {BinaryOp::Add, Precedence::Sum},
    {BinaryOp::Sub, Precedence::Sum},
    {BinaryOp::Mul, Precedence::Product},
    {BinaryOp::Div, Precedence::Product},
    {BinaryOp::Rem, Precedence::Product},
    {BinaryOp::BitAnd, Precedence::BitAnd},
    {BinaryOp::BitOr, Precedence::BitOr},
    {BinaryOp::BitXor, Precedence::BitXor},
    {BinaryOp::Shl, Precedence::Shift},
    {BinaryOp::Shr, Precedence::Shift},
    {BinaryOp::Eq, Precedence::Compare},
    {BinaryOp::Ne, Precedence::Compare},
    {BinaryOp::Lt, Precedence::Compare},
    {BinaryOp::Le, Precedence::Compare},
    {BinaryOp::Gt, Precedence::Compare},
    {BinaryOp::Ge, Precedence::Compare},
    {BinaryOp::And, Precedence::And},
    {BinaryOp::Or, Precedence::Or},
});

const Infix* find_infix(std::string_view text) {
  const auto* found = std::ranges::find_if(kInfixes, [&](const Infix& infix) { return text == spelling(infix.op); });
  return found == kInfixes.end() ? nullptr : found;
}

Precedence precedence_of(ParseNode piece) {
  if (piece.is(Rule::cast)) return Precedence::Cast;
  if (piece.is(Rule::range)) return Precedence::Range;
  const Infix* infix = find_infix(piece.text());
  return infix != nullptr ? infix->precedence : Precedence::Assign;
}

bool continues_run(Rule rule) {
  switch (rule) {
    case Rule::expr:
    case Rule::plainExpr:
    case Rule::rest:
    case Rule::otherRest:
    case Rule::condition:
    case Rule::bareCondition:
    case Rule::conditionRest:
    case Rule::otherConditionRest: return true;
    default: return false;
  }
}

}  // namespace

class Builder::Run {
 public:
  /// The run is `head`, if any, and then all that is in `node`.
  Run(Builder& builder, ParseNode head, ParseNode node) : builder_(builder) {
    if (head) pieces_.push_back(head);
    for (ParseNode piece = node.first(); piece;) {
      if (continues_run(piece.rule())) {
        piece = piece.first();
        continue;
      }
      pieces_.push_back(piece.is(Rule::postfix) && piece.first().is(Rule::member) ? piece.first() : piece);
      piece = piece.next();
    }
  }

  /// Null if there is a `let`, unless one is allowed and it is the whole run.
  const ast::Expr* build(bool allows_let) {
    const ast::Expr* result = operation(Precedence::Assign);
    if (lets_.empty() || (allows_let && lets_.size() == 1 && lets_[0] == result)) return result;
    if (allows_let) {
      builder_.refuse(lets_[0]->span, "`let` chains: a `let` must be the whole condition")
          .help("nest another `if` inside, or match on a tuple");
    } else {
      ++builder_.stray_lets_;
      builder_.diagnostics_.error(codes::kMalformed, lets_[0]->span, "expected an expression, found `let`")
          .note("`let` is a statement, or the whole condition of an `if` or a `while`");
    }
    return nullptr;
  }

 private:
  bool at_end() const { return next_ == pieces_.size(); }
  ParseNode peek() const { return at_end() ? ParseNode() : pieces_[next_]; }
  ParseNode take() { return pieces_[next_++]; }
  /// From `start` to the end of the last piece taken.
  Span since(Span start) const { return start.to(pieces_[next_ - 1].span()); }

  /// `form` must be built before the call, as building it takes the pieces that the span ends with.
  const ast::Expr* add(Span start, ExprForm form) { return builder_.add(since(start), std::move(form)); }

  const ast::Expr* operation(Precedence lowest) {
    const ast::Expr* left = unary();
    ParseNode previous;
    std::uint32_t terms = 0;
    while (!at_end() && precedence_of(peek()) >= lowest) {
      const ParseNode op = take();
      const bool is_misplaced = is_chained(previous, op);
      terms = previous && precedence_of(previous) == precedence_of(op) ? terms + 1 : 2;
      if (terms == kMaxChainTerms + 1) report_limit(builder_.diagnostics_, Limit::Chain, op.span());
      left = infix(*left, op);
      if (is_misplaced || terms > kMaxChainTerms) left = add(left->span, ast::Error{});
      previous = op;
    }
    return left;
  }

  /// Comparisons and ranges don't associate.
  bool is_chained(ParseNode previous, ParseNode op) {
    const Precedence level = precedence_of(op);
    if (!previous || precedence_of(previous) != level) return false;
    if (level != Precedence::Compare && level != Precedence::Range) return false;
    if (std::exchange(has_chained_, true)) return true;
    if (level == Precedence::Range) {
      builder_.diagnostics_.error(codes::kMalformed, op.span(), "range operators can't be chained");
      return true;
    }
    Diagnostic& error =
        builder_.diagnostics_.error(codes::kMalformed, op.span(), "comparison operators can't be chained");
    error.label(previous.span(), "the first comparison").help("join two comparisons with `&&`, or add parentheses");
    if (previous.text() == "<" && op.text() == ">") {
      error.fix("if these are generic arguments, write `::<`", previous.span(), "::<");
    }
    return true;
  }

  const ast::Expr* infix(const ast::Expr& left, ParseNode op) {
    if (op.is(Rule::cast)) return add(left.span, ast::Cast{&left, builder_.type(op[Rule::simpleType])});
    if (op.is(Rule::range)) return range(&left, op);
    const std::string_view text = op.text();
    if (text == "<" && peek().is(Rule::prefix) && peek().has(Tok::Minus) && peek().span().begin == op.span().end) {
      builder_.diagnostics_.error(codes::kMalformed, op.span().to(peek().span()), "`<-` is not an operator")
          .fix("to compare with a negative number, add a space", op.span(), "< ");
    }
    if (const Infix* binary = find_infix(text)) {
      return add(left.span, ast::Binary{binary->op, op.span(), &left, operation(above(binary->precedence))});
    }
    const ast::Expr* value = operation(Precedence::Assign);
    if (text == "=") return builder_.assignment(left, *value);
    return add(left.span,
               ast::CompoundAssign{find_infix(text.substr(0, text.size() - 1))->op, op.span(), &left, value});
  }

  const ast::Expr* range(const ast::Expr* low, ParseNode op) {
    const Span start = low != nullptr ? low->span : op.span();
    const ast::Expr* high = at_end() ? nullptr : operation(above(Precedence::Range));
    if (!builder_.check_range(op, high != nullptr)) return add(start, ast::Error{});
    return add(start, ast::Range{low, high, !op.has(Tok::DotDot)});
  }

  const ast::Expr* unary() {
    const ParseNode piece = take();
    switch (piece.rule()) {
      case Rule::prefix: return add(piece.span(), prefixed(piece));
      case Rule::range: return range(nullptr, piece);
      case Rule::jump: return add(piece.span(), jump(piece));
      case Rule::closureHead: return add(piece.span(), closure(piece));
      case Rule::attribute: return attributed(piece);
      case Rule::letHead: {
        const ast::Expr* test =
            add(piece.span(), ast::Let{builder_.pattern(piece[Rule::pattern]), operation(above(Precedence::And))});
        return lets_.emplace_back(test);
      }
      default: return postfixes(operand(piece));
    }
  }

  ExprForm prefixed(ParseNode prefix) {
    const ast::Expr* operand = unary();
    if (prefix.has(Tok::Minus)) return ast::Unary{ast::UnaryOp::Neg, operand};
    if (prefix.has(Tok::Bang)) return ast::Unary{ast::UnaryOp::Not, operand};
    if (prefix.has(Tok::Star)) return ast::Unary{ast::UnaryOp::Deref, operand};
    if (!prefix.has(Tok::Async) && !prefix.has(Tok::Raw)) return ast::Borrow{prefix.has(Tok::Mut), operand};
    builder_.refuse(prefix.span(), prefix.has(Tok::Async) ? "`async`" : "raw pointers");
    return ast::Error{};
  }

  ExprForm jump(ParseNode keyword) {
    const ast::Expr* value = at_end() ? nullptr : operation(Precedence::Assign);
    if (keyword.has(Tok::Return)) return ast::Return{value};
    return ast::Break{builder_.name(keyword[Tok::Lifetime]), value};
  }

  ExprForm closure(ParseNode head) {
    ast::Closure result{.is_move = head.has(Tok::Move), .params = builder_.closure_params(head)};
    if (peek().is(Rule::returnType)) result.result = builder_.type(take()[Rule::type]);
    result.body = operation(Precedence::Assign);
    return result;
  }

  const ast::Expr* attributed(ParseNode attribute) {
    std::vector<ast::Attribute> attributes{builder_.term(attribute[Rule::term])};
    const ast::Expr* subject = unary();
    builder_.set_lints(attributes, subject->span);
    builder_.apply_attributes(std::move(attributes), *subject);
    return subject;
  }

  const ast::Expr* operand(ParseNode piece) {
    if (piece.is(Rule::atom)) return builder_.atom(piece);
    if (!piece.is(Rule::path)) return builder_.block_like(piece);
    if (peek().is(Rule::fieldInits)) return builder_.struct_literal(piece, take());
    if (peek().is(Rule::macroCall)) return builder_.macro_call(piece, take());
    return builder_.add(piece.span(), ast::PathExpr{builder_.path(piece)});
  }

  const ast::Expr* postfixes(const ast::Expr* base) {
    for (std::uint32_t terms = 2; peek().is(Rule::member) || peek().is(Rule::postfix); ++terms) {
      const ParseNode piece = take();
      if (terms <= kMaxChainTerms + 1) {
        base = add(base->span, piece.is(Rule::member) ? member(*base, piece) : call_or_index(*base, piece));
      } else if (terms == kMaxChainTerms + 2) {
        report_limit(builder_.diagnostics_, Limit::Chain, piece.span());
        base = add(base->span, ast::Error{});
      }
    }
    return base;
  }

  ExprForm call_or_index(const ast::Expr& base, ParseNode piece) {
    if (!piece.has(Rule::arguments)) return ast::Index{&base, builder_.expr(piece[Rule::expr])};
    return ast::Call{&base, builder_.expr(piece[Rule::selector][Rule::expr]), builder_.exprs(piece[Rule::arguments])};
  }

  ExprForm member(const ast::Expr& base, ParseNode piece) {
    if (piece.has(Tok::Question)) return ast::Try{&base};
    if (const ParseNode await = piece[Tok::Await]) {
      builder_.refuse(await.span(), "`async`, and so no `.await`");
      return ast::Error{};
    }
    if (piece.has(Tok::Name) && peek().has(Rule::arguments) && peek().is(Rule::postfix)) {
      const ParseNode call = take();
      return ast::MethodCall{&base, builder_.segment(piece), builder_.expr(call[Rule::selector][Rule::expr]),
                             builder_.exprs(call[Rule::arguments])};
    }
    if (const ParseNode args = piece[Rule::genericArgs]) {
      builder_.diagnostics_.error(codes::kMalformed, args.span(), "a field has no generic arguments")
          .help("to call a method, add `()`");
      return ast::Error{};
    }
    return ast::Field{&base, builder_.field_name(piece.first().next())};
  }

  Builder& builder_;
  std::vector<ParseNode> pieces_;
  std::size_t next_ = 0;
  std::vector<const ast::Expr*> lets_;
  bool has_chained_ = false;
};

const ast::Expr* Builder::condition(ParseNode node, bool allows_let) { return Run(*this, {}, node).build(allows_let); }

const ast::Expr* Builder::expr(ParseNode node) {
  if (!node) return nullptr;
  const ast::Expr* result = condition(node, false);
  return result != nullptr ? result : add(node.span(), ast::Error{});
}

const ast::Expr* Builder::statement_expr(ParseNode owner) {
  if (const ParseNode plain = owner[Rule::plainExpr]) return expr(plain);
  const ast::Expr* result = Run(*this, owner[Rule::blockLike], owner[Rule::continuation]).build(false);
  return result != nullptr ? result : add(owner.span(), ast::Error{});
}

bool Builder::check_range(ParseNode range, bool has_high) {
  if (range.has(Tok::Ellipsis)) {
    diagnostics_.error(codes::kMalformed, range.span(), "`...` is not a range operator")
        .fix("write `..=` to include the end, or `..` to leave it out", range.span(), "..=");
    return false;
  }
  if (has_high || range.has(Tok::DotDot)) return true;
  diagnostics_.error(codes::kOpenInclusiveRange, range.span(), "an inclusive range needs an end")
      .fix("write `..`", range.span(), "..");
  return false;
}

}  // namespace polyc::syntax
