// Blocks, `let`, `if` and jumps.
#include <algorithm>
#include <array>
#include <utility>

#include "front/lower/body_lowerer.h"
#include "front/syntax/walk.h"

namespace polyc::lower {

using ScopeKind = Builder::ScopeKind;

namespace {

/// Whether it has a `ref` that is not under a `&`.
bool borrows_matched_value(const ast::Pattern& pattern) {
  const auto* name = pattern.as<ast::NamePattern>();
  bool found = name != nullptr && name->is_ref;
  if (pattern.is<ast::RefPattern>()) return false;
  ast::for_each_child(pattern, [&](const ast::Pattern& part) { found = found || borrows_matched_value(part); });
  return found;
}

}  // namespace

void BodyLowerer::lower_control(const Destination& destination, const ast::Expr& expr) {
  const Site site = site_of(expr);
  if (const auto* chosen = info(expr).as<VariantChoice>()) return select_by_name(destination, expr, chosen->variant);
  if (const auto call = body_.poly_calls.find(expr.id); call != body_.poly_calls.end()) {
    return lower_poly_call(destination, expr, call->second);
  }
  if (const auto* call = expr.as<ast::MethodCall>()) return lower_narrow(destination, expr, *call);
  if (const auto* binary = expr.as<ast::Binary>()) return lower_lazy(destination, expr, *binary);
  if (const auto* assign = expr.as<ast::Assign>()) return lower_assign(expr, *assign);
  if (const auto* assign = expr.as<ast::CompoundAssign>()) return lower_compound_assign(expr, *assign);
  if (const auto* block = expr.as<ast::Block>()) {
    const Emit body = [&] { lower_block(destination, expr, *block); };
    return block->label.text.empty() ? body()
                                     : enclose_jumps(expr, block->label, {.kind = StmtKind::Block}, destination, body);
  }
  if (const auto* choice = expr.as<ast::If>()) return lower_if(destination, expr, *choice);
  if (const auto* match = expr.as<ast::Match>()) return lower_match(destination, expr, *match);
  if (const auto* match = expr.as<ast::Polymatch>()) return lower_polymatch(destination, expr, *match);
  if (const auto* loop = expr.as<ast::Loop>()) {
    return enclose_jumps(expr, loop->label, {.kind = StmtKind::Loop}, destination,
                         [&] { lower_full({}, *loop->body); });
  }
  if (const auto* loop = expr.as<ast::While>()) return lower_while(expr, *loop);
  if (const auto* loop = expr.as<ast::For>()) return lower_for(expr, *loop);
  if (const auto* exit = expr.as<ast::Break>()) {
    const NodeId target = info(expr).as<JumpTarget>()->target;
    if (exit->value != nullptr) lower_into(jump_sites_.at(target).destination, term(*exit->value));
    return jump(site, StmtKind::Break, target);
  }
  if (expr.is<ast::Continue>()) return jump(site, StmtKind::Continue, info(expr).as<JumpTarget>()->target);
  if (const auto* exit = expr.as<ast::Return>()) {
    if (exit->value != nullptr) lower_into(result(), term(*exit->value));
    return out_.emit(site, StmtKind::Return);
  }
  if (const auto* assertion = expr.as<ast::Assert>()) return lower_assert(expr, *assertion);
  if (const auto* panic = expr.as<ast::Panic>()) return lower_message(site, StmtKind::Fault, panic->message);
  lower_message(site, StmtKind::Print, expr.as<ast::Print>()->message);
}

void BodyLowerer::lower_block(const Destination& destination, const ast::Expr& expr, const ast::Block& block) {
  out_.scope(site_of(expr), ScopeKind::Variables, [&] {
    for (const ast::Stmt& stmt : block.stmts) {
      if (stmt.pattern != nullptr) {
        lower_let(stmt);
      } else if (stmt.value != nullptr) {
        out_.scope({stmt.id, stmt.span}, ScopeKind::Temporaries, [&] { lower_into({}, term(*stmt.value)); });
      }
    }
    if (block.tail != nullptr) {
      lower_into(destination, term(*block.tail));
    } else if (!info(expr).type->is_unit()) {
      out_.emit(site_of(expr), StmtKind::Unreachable);
    }
  });
}

void BodyLowerer::lower_let(const ast::Stmt& stmt) {
  const ast::Pattern& pattern = *stmt.pattern;
  declare(pattern);
  ascribe_variables(pattern, stmt.type);
  if (stmt.value == nullptr) {
    for_each_binding(pattern, [&](const ast::Pattern& name) {
      late_locals_.insert(variables_.at(body_[name.id].as<LocalUse>()->binding).local_id());
    });
    return;
  }
  const std::size_t block_scope = out_.scope_count() - 1;
  extend_borrows_in(*stmt.value, block_scope);
  if (borrows_matched_value(pattern)) extend_temporary(*stmt.value, block_scope);
  out_.scope({stmt.id, stmt.span}, ScopeKind::Temporaries, [&] { initialize(pattern, *stmt.value, stmt); });
}

void BodyLowerer::initialize(const ast::Pattern& pattern, const ast::Expr& initializer, const ast::Stmt& stmt) {
  const auto is_plain = [&](const ast::Pattern* part) { return is_plain_variable(*part); };
  if (stmt.otherwise == nullptr) {
    if (is_plain(&pattern)) return lower_into({variables_.at(pattern.id)}, term(initializer));
    const auto* names = pattern.as<ast::TuplePattern>();
    const auto* values = initializer.as<ast::Tuple>();
    if (names != nullptr && values != nullptr && stmt.type == nullptr &&
        std::ranges::all_of(names->elements, is_plain)) {
      for (std::size_t i = 0; i < names->elements.size(); ++i) {
        initialize(*names->elements[i], *values->elements[i], stmt);
      }
      return;
    }
  }
  const Expr matched = place(term(initializer), access_for(std::array{&pattern}));
  ascribe(matched, stmt.type, false);
  const MatchPlan planned = plan(pattern, matched);
  if (stmt.otherwise != nullptr) {
    const Site site{stmt.id, stmt.span};
    out_.branch(site, test(site, planned), {}, [&] {
      lower_full({}, *stmt.otherwise);
      out_.emit(site, StmtKind::Unreachable);
    });
  } else {
    // Rust tests an or-pattern even where it can't fail.
    for (const OrChoice& choice : planned.choices) {
      const std::vector<PatternTest>& tests = choice.alternatives[0].tests;
      if (!has_binds(choice) && !tests.empty()) out_.emit(choice.site, StmtKind::Inspect, {tests[0].place});
    }
  }
  bind(planned);
}

void BodyLowerer::lower_if(const Destination& destination, const ast::Expr& expr, const ast::If& choice) {
  const Site site = site_of(expr);
  const Emit then = [&] { lower_full(destination, *choice.then); };
  const Emit otherwise = [&] {
    if (choice.otherwise != nullptr) lower_full(destination, *choice.otherwise);
  };
  const auto* let = choice.condition->as<ast::Let>();
  if (let == nullptr) return branch_on(site, *choice.condition, then, otherwise);

  const MatchPlan planned = plan(*let->pattern, place(term(*let->value), access_for(std::array{let->pattern})));
  const Emit matched = [&] {
    out_.scope(site_of(*choice.then), ScopeKind::Variables, [&] {
      declare(*let->pattern);
      bind(planned);
      then();
    });
  };
  out_.branch(site, test(site_of(*choice.condition), planned), matched, otherwise);
}

void BodyLowerer::enclose_jumps(const ast::Expr& expr, const ast::Name& label, ir::Stmt head,
                                const Destination& destination, const Emit& body) {
  head.label = out_.add_label(site_of(expr), label.text.empty() ? "" : label.text.substr(1));
  jump_sites_[expr.id] = {head.label, out_.scope_count(), destination};
  out_.enclose(site_of(expr), std::move(head), body);
}

void BodyLowerer::jump(Site site, StmtKind kind, NodeId target) {
  const JumpSite& left = jump_sites_.at(target);
  out_.jump(site, kind, left.label, left.scope_count);
}

}  // namespace polyc::lower
