#include <algorithm>
#include <ranges>

#include "front/check/body_checker.h"
#include "front/syntax/items.h"
#include "front/syntax/walk.h"

namespace polyc::check {
namespace {

bool binds_by_ref(const ast::Pattern& pattern) {
  const auto* name = pattern.as<ast::NamePattern>();
  bool found = name != nullptr && name->is_ref;
  ast::for_each_child(pattern, [&](const ast::Pattern& child) { found = found || binds_by_ref(child); });
  return found;
}

Span last_character(Span block) { return {block.file, block.end - 1, block.end}; }

}  // namespace

Type BodyChecker::check_form(const ast::Expr& expr, const ast::Block& form, Expected expected) {
  const Locals::Rib rib(locals_);
  if (!form.items.empty()) {
    if (const Scope* scope = items_.block_scope(owner_, expr.id)) locals_.enter(*scope);
  }
  const bool was_unsafe = std::exchange(is_unsafe_, is_unsafe_ || form.is_unsafe);
  Breakable block{expr.id, form.label.text, Breakable::Kind::Block, expected, start_join(expected)};
  if (!block.label.empty()) frame_.breakables.push_back(&block);

  const bool was_unreached = is_unreached_;
  for (const ast::Stmt& stmt : form.stmts) {
    check_stmt(stmt);
    is_unreached_ = is_unreached_ || diverges_;
  }
  if (form.tail != nullptr) {
    check(*form.tail, expected);
    join(block.join, *form.tail);
  } else if (!diverges_) {
    check_missing_tail(expr, form, block.join);
  }

  if (!block.label.empty()) frame_.breakables.pop_back();
  is_unsafe_ = was_unsafe;
  is_unreached_ = was_unreached;
  if (block.is_left) diverges_ = false;
  return finish_join(block.join);
}

void BodyChecker::check_missing_tail(const ast::Expr& expr, const ast::Block& block, Join& all) {
  if (all.type == nullptr || inference_.can_unify(all.type, types_.unit())) {
    join_unit(all, expr.span);
    return;
  }
  const ast::Stmt* last = block.stmts.empty() ? nullptr : &block.stmts.back();
  const Type dropped = last != nullptr && last->pattern == nullptr ? info(last->value->id).type : nullptr;
  // What is wrong may have been meant to leave the block, or to be its value.
  if (dropped != nullptr && dropped->has_error) return;

  // As rustc does, a function's missing result is blamed on the type that promises one.
  const auto* function = owner_.as<FnDef>();
  const bool is_body = function != nullptr && function->syntax->body == &expr && function->syntax->result != nullptr;
  Diagnostic& wrong = mismatch(all.type, types_.unit(), is_body ? function->syntax->result->span : expr.span);
  wrong.label(last_character(expr.span), "the block ends with no value");
  if (dropped != nullptr && last->has_semicolon && inference_.can_unify(dropped, all.type)) {
    wrong.fix("remove this semicolon", last_character(last->span), "");
  }
}

void BodyChecker::check_stmt(const ast::Stmt& stmt) {
  if (stmt.pattern != nullptr) {
    check_let(stmt);
  } else if (stmt.has_semicolon) {
    const Type type = check(*stmt.value);
    require_sized(type, stmt.value->span);
    warn_if_result_unused(*stmt.value);
  } else {
    check_coerced(*stmt.value, types_.unit());
  }
}

void BodyChecker::warn_if_result_unused(const ast::Expr& expr) {
  const NodeInfo& node = info(expr.id);
  const Type type = shallow(node.type);
  const auto* callee = node.as<Instance>();
  const auto* function = callee != nullptr ? callee->def->as<FnDef>() : nullptr;
  const Def* marked = nullptr;
  if (type->is(TypeKind::Adt) && type->def->as<AdtDef>()->must_use) marked = type->def;
  if (function != nullptr && function->must_use && !expr.is<ast::PathExpr>()) marked = function;
  if (marked == nullptr) return;
  diagnostics_.warning(codes::kUnusedResult, expr.span, "unused result, though `{}` is `#[must_use]`", marked->name)
      .fix("ignore it on purpose", {expr.span.file, expr.span.begin, expr.span.begin}, "let _ = ");
}

void BodyChecker::check_let(const ast::Stmt& stmt) {
  Type type = stmt.type != nullptr ? lower_type(*stmt.type) : nullptr;
  if (stmt.value == nullptr) {
    if (type == nullptr) type = fresh(stmt.pattern->span);
  } else if (type == nullptr) {
    type = check_value(*stmt.value);
  } else if (binds_by_ref(*stmt.pattern)) {
    // A coercion would make the pattern borrow from a copy.
    demand(type, check(*stmt.value, Expected::hint(type)), stmt.value->span);
  } else {
    check_coerced(*stmt.value, type);
  }

  if (stmt.otherwise != nullptr) {
    const bool diverges = diverges_;
    const Type otherwise = shallow(check(*stmt.otherwise));
    if (!otherwise->is(TypeKind::Never) && !otherwise->has_error) {
      error(codes::kMismatchedTypes, stmt.otherwise->span, "the `else` of a `let` must not reach its end")
          .help("end it with `return`, `break`, `continue` or `panic!`");
    }
    diverges_ = diverges;
  }
  bind(*stmt.pattern, type);

  const auto* function = owner_.as<FnDef>();
  if (stmt.type == nullptr && stmt.pattern->is<ast::NamePattern>() && function != nullptr && function->is_poly()) {
    unannotated_.push_back(stmt.pattern);
  }
}

Type BodyChecker::check_form(const ast::Expr&, const ast::Let& form, Expected) {
  bind(*form.pattern, check_value(*form.value));
  return types_.boolean();
}

Type BodyChecker::check_form(const ast::Expr& expr, const ast::If& form, Expected expected) {
  expected = for_joined(expected);
  Join all = start_join(expected);
  bool condition_diverges = false;
  {
    const Locals::Rib rib(locals_);
    check_coerced(*form.condition, types_.boolean());
    condition_diverges = std::exchange(diverges_, false);
    check(*form.then, expected);
    join(all, *form.then);
  }
  const bool then_diverges = std::exchange(diverges_, false);
  if (form.otherwise != nullptr) {
    check(*form.otherwise, expected);
    join(all, *form.otherwise);
  } else if (all.type == nullptr || inference_.can_unify(all.type, types_.unit())) {
    join_unit(all, expr.span);
  } else {
    error(codes::kMissingElse, expr.span, "this `if` needs an `else` that gives `{}`", show(all.type))
        .note("with no `else`, its value is `()`");
    all.type = failed();
  }
  diverges_ = condition_diverges || (then_diverges && diverges_);
  return finish_join(all);
}

bool BodyChecker::check_arm(const ast::Arm& arm, Join& all, Expected expected) {
  if (arm.guard != nullptr) check_coerced(*arm.guard, types_.boolean());
  diverges_ = false;
  check(*arm.body, expected);
  join(all, *arm.body);
  return diverges_;
}

Type BodyChecker::check_form(const ast::Expr&, const ast::Match& form, Expected expected) {
  const Type value = form.arms.empty() ? check(*form.value) : check_value(*form.value);
  const bool value_diverges = diverges_;
  // Every pattern tells of the value's type before any arm needs it.
  std::vector<PatternState> variables(form.arms.size());
  for (std::size_t i = 0; i < form.arms.size(); ++i) {
    note_names(*form.arms[i].pattern, variables[i]);
    check_pattern(*form.arms[i].pattern, value, BindingMode::Move, variables[i]);
  }
  expected = for_joined(expected);
  Join all = start_join(expected);
  bool all_diverge = true;
  for (std::size_t i = 0; i < form.arms.size(); ++i) {
    const Locals::Rib rib(locals_);
    declare(variables[i]);
    all_diverge &= check_arm(form.arms[i], all, expected);
  }
  diverges_ = value_diverges || all_diverge;
  return finish_join(all);
}

Type BodyChecker::check_form(const ast::Expr& expr, const ast::Loop& form, Expected expected) {
  Breakable loop{expr.id, form.label.text, Breakable::Kind::Loop, expected, start_join(expected)};
  frame_.breakables.push_back(&loop);
  check_coerced(*form.body, types_.unit());
  frame_.breakables.pop_back();
  diverges_ = false;
  return loop.is_left ? finish_join(loop.join) : types_.never();
}

Type BodyChecker::check_form(const ast::Expr& expr, const ast::While& form, Expected) {
  const Locals::Rib rib(locals_);
  Breakable loop{expr.id, form.label.text, Breakable::Kind::Condition};
  frame_.breakables.push_back(&loop);
  check_coerced(*form.condition, types_.boolean());
  loop.kind = Breakable::Kind::While;
  check_coerced(*form.body, types_.unit());
  frame_.breakables.pop_back();
  diverges_ = false;
  return types_.unit();
}

Type BodyChecker::check_form(const ast::Expr& expr, const ast::For& form, Expected) {
  const Span span = form.iterable->span;
  require_const(span, "a `for` loop");
  const Type iterable = check_value(*form.iterable);
  const bool diverges = diverges_;
  const auto report = [this, iterable, span] {
    error(codes::kUnsatisfiedBound, span, "`{}` is not an iterator", show(iterable))
        .note("`for` needs a value that implements `IntoIterator`");
  };
  require(Lang::IntoIterator, {iterable}, {.span = span, .report = report});
  const Type iterator = project(Lang::IntoIterator, "IntoIter", {iterable}, span);
  const Type item = project(Lang::IntoIterator, "Item", {iterable}, span);
  obligations_.advance();
  info(expr.id).meaning = ForLoop{iterator};

  const Locals::Rib rib(locals_);
  bind(*form.pattern, item);
  Breakable loop{expr.id, form.label.text, Breakable::Kind::While};
  frame_.breakables.push_back(&loop);
  check_coerced(*form.body, types_.unit());
  frame_.breakables.pop_back();
  diverges_ = diverges;
  return types_.unit();
}

BodyChecker::Breakable* BodyChecker::find_target(const ast::Expr& jump, const ast::Name& label) {
  const bool is_break = jump.is<ast::Break>();
  const std::string_view word = is_break ? "break" : "continue";
  for (Breakable* target : std::views::reverse(frame_.breakables)) {
    if (!label.text.empty() && target->label != label.text) continue;
    if (target->kind == Breakable::Kind::Block && (label.text.empty() || !is_break)) {
      error(codes::kJumpThroughBlock, jump.span, "this `{}` must name a {}", word,
            is_break ? "label, since it is inside a labelled block" : "loop, not a labelled block");
      return nullptr;
    }
    if (target->kind == Breakable::Kind::Condition && label.text.empty()) {
      error(codes::kJumpThroughBlock, jump.span, "a `{}` in the condition of a `while` must name a label", word);
      return nullptr;
    }
    info(jump.id).meaning = JumpTarget{target->id};
    return target;
  }
  if (label.text.empty()) {
    error(codes::kJumpOutsideLoop, jump.span, "`{}` outside of a loop", word);
  } else {
    error(codes::kUnknownLabel, label.span, "no loop or block here has the label `{}`", label.text);
  }
  return nullptr;
}

Type BodyChecker::check_form(const ast::Expr& expr, const ast::Break& form, Expected) {
  Breakable* target = find_target(expr, form.label);
  const bool takes_value =
      target != nullptr && (target->kind == Breakable::Kind::Loop || target->kind == Breakable::Kind::Block);
  if (target != nullptr) target->is_left = true;
  if (form.value == nullptr) {
    if (takes_value) join_unit(target->join, expr.span);
  } else if (takes_value) {
    check(*form.value, target->expected);
    join(target->join, *form.value);
  } else {
    check(*form.value);
    if (target != nullptr) error(codes::kBreakWithValue, expr.span, "only `loop` and blocks can `break` with a value");
  }
  return types_.never();
}

Type BodyChecker::check_form(const ast::Expr& expr, const ast::Continue& form, Expected) {
  find_target(expr, form.label);
  return types_.never();
}

Type BodyChecker::check_form(const ast::Expr& expr, const ast::Return& form, Expected) {
  if (frame_.result == nullptr) {
    error(codes::kReturnOutsideFunction, expr.span, "`return` outside of a function");
  } else if (form.value != nullptr) {
    check_coerced(*form.value, frame_.result);
  } else {
    demand(frame_.result, types_.unit(), expr.span);
  }
  return types_.never();
}

Type BodyChecker::check_form(const ast::Expr& expr, const ast::Try& form, Expected) {
  const Type operand = known(check(*form.operand), form.operand->span);
  if (operand->is(TypeKind::Error)) return failed();
  const bool is_result = is_lang(operand, Lang::Result);
  if (!is_result && !is_lang(operand, Lang::Option)) {
    error(codes::kUnsatisfiedBound, expr.span, "`?` needs an `Option` or a `Result`, not `{}`", show(operand));
    return failed();
  }
  require_const(expr.span, "`?`");
  if (frame_.result == nullptr) return failed();

  const Span mark = last_character(expr.span);
  const Type returned = types_.named(TypeKind::Adt, *operand->def, inference_.fresh_args(*operand->def, mark));
  if (!inference_.unify(frame_.result, returned)) {
    error(codes::kUnsatisfiedBound, mark, "`?` on `{}` needs a function that returns `{}`, not `{}`", show(operand),
          operand->def->name, show(frame_.result));
  } else if (is_result && !shallow(frame_.result)->has_error) {
    const Type from = operand->args[1];
    const Type to = returned->args[1];
    const auto report = [this, from, to, mark] {
      error(codes::kUnsatisfiedBound, mark, "`?` can't convert the error `{}` to `{}`", show(from), show(to))
          .help(fmt::format("implement `From<{}>` for `{}`", show(from), show(to)));
    };
    require(Lang::From, {to, from}, {.span = mark, .report = report});
  }
  // `?` is a `match` with an arm that returns, so the value of `Err(e)?` falls back as that of `return` does.
  never_targets_.push_back(operand->args[0]);
  return operand->args[0];
}

}  // namespace polyc::check
