// The macros that fault or print.
#include <array>
#include <optional>
#include <utility>

#include "base/ir/build.h"
#include "base/model/value.h"
#include "front/lower/body_lowerer.h"

namespace polyc::lower {
namespace {

/// Rust's message for a failed comparison, whose first two arguments are the operands.
ast::Format comparison_message(const ast::Assert& assertion) {
  const char* relation = assertion.kind == ast::Assert::Kind::Equal ? "==" : "!=";
  ast::Format format{.args = assertion.message.args};
  const char* colon = assertion.message.pieces.empty() ? "" : ": ";
  format.pieces.push_back({.text = fmt::format("assertion `left {} right` failed{}", relation, colon)});
  for (ast::FormatPiece piece : assertion.message.pieces) {
    if (piece.arg) *piece.arg += 2;
    format.pieces.push_back(std::move(piece));
  }
  format.pieces.push_back({.text = "\n  left: ", .arg = 0, .is_debug = true});
  format.pieces.push_back({.text = "\n right: ", .arg = 1, .is_debug = true});
  return format;
}

}  // namespace

void BodyLowerer::lower_assert(const ast::Expr& expr, const ast::Assert& assertion) {
  const Site site = site_of(expr);
  const Emit check = [&] {
    out_.scope(site, Builder::ScopeKind::Temporaries, [&] {
      if (assertion.kind != ast::Assert::Kind::True) return lower_comparing_assert(expr, assertion);
      branch_on(site, *assertion.left, {}, [&] { lower_message(site, StmtKind::Fault, assertion.message); });
    });
  };
  if (!assertion.is_debug) return check();
  context_.lowered.debug_assertions.insert(site.span);
  out_.branch(site.as(Role::Guard), out_.boolean(false), check);
}

void BodyLowerer::lower_comparing_assert(const ast::Expr& expr, const ast::Assert& assertion) {
  const Site site = site_of(expr);
  std::vector<Expr> sides;
  hold_places(std::array{assertion.left, assertion.right}, sides);
  Expr are_equal = ir::make(Op::Eq, types_.boolean(), sides);
  if (const auto* equals = info(expr).as<Instance>()) {
    std::vector<Expr> references;
    for (Expr& side : sides) {
      if (side.op == Op::Constant) side = out_.spill(site.as(Role::Adjusted), std::move(side));
      references.push_back(out_.operand(site.as(Role::Borrow), out_.reference(side, false)));
    }
    are_equal = Builder::call(*equals, types_.boolean(), std::move(references));
  }
  const Emit fail = [&] { lower_message(site, StmtKind::Fault, comparison_message(assertion), sides); };
  const bool wants_equal = assertion.kind == ast::Assert::Kind::Equal;
  out_.branch(site, out_.spill(site.as(Role::Condition), std::move(are_equal)), wants_equal ? Emit() : fail,
              wants_equal ? fail : Emit());
}

// Each is as good as borrowed until the last has been evaluated. A literal stays a constant.
void BodyLowerer::hold_places(Exprs exprs, std::vector<Expr>& places) {
  std::size_t inert_from = exprs.size();
  while (inert_from > 0 && is_inert(*exprs[inert_from - 1])) --inert_from;
  for (std::size_t i = 0; i < exprs.size(); ++i) {
    const Term source = term(*exprs[i]);
    if (source.steps == 0 && (source.info->as<LiteralBits>() != nullptr || source.expr->is<ast::StringLiteral>())) {
      places.push_back(value(source));
      continue;
    }
    Expr held = place(source, PlaceContext::Read);
    if (i + 1 < inert_from && !(is_fixed(held) && (!is_place(source) || context_.is_copy(held.type)))) {
      held = ir::deref(out_.spill(source.site().as(Role::Borrow), out_.reference(std::move(held), false)));
    }
    places.push_back(std::move(held));
  }
}

void BodyLowerer::lower_message(Site site, StmtKind kind, const ast::Format& format, std::vector<Expr> args) {
  site = site.as(Role::Message);
  out_.scope(site, Builder::ScopeKind::Temporaries, [&] {
    hold_places(format.args, args);
    out_.enclose(site, {.kind = kind}, [&] {
      const Type i32 = types_.simple(TypeKind::I32);
      ast::FormatPiece style;
      for (const ast::FormatPiece& piece : format.pieces) {
        if (!piece.text.empty()) out_.emit(site, StmtKind::Write, {out_.text(piece.text)});
        if (!piece.arg) continue;
        if (piece.is_debug != style.is_debug || piece.precision != style.precision) {
          style = piece;
          const std::uint64_t precision = piece.precision ? *piece.precision : truncate(~std::uint64_t{0}, i32);
          out_.emit(site, StmtKind::Style, {out_.boolean(piece.is_debug), ir::constant(i32, precision)});
        }
        out_.write(site, args[*piece.arg], piece.is_debug ? Lang::Debug : Lang::Display);
      }
    });
  });
}

}  // namespace polyc::lower
