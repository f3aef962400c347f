// `while` and `for`. A `for` over integers or over the elements of a sequence counts, and has no iterator. One over
// an iterator that the library marks as `Counted` counts too.
#include <algorithm>
#include <array>
#include <utility>

#include "base/ir/build.h"
#include "front/lower/body_lowerer.h"
#include "front/lower/codes.h"

namespace polyc::lower {

using ScopeKind = Builder::ScopeKind;

namespace {

const TraitDef& counted_trait(const Items& items) {
  const auto is_it = [](const Def* def) { return def->is_library && def->name == "Counted"; };
  return *(*std::ranges::find_if(items.defs(), is_it))->as<TraitDef>();
}

}  // namespace

/// `low..high` or `low..=high` over integers, then perhaps `.rev()`, then perhaps `.step_by(step)`.
struct BodyLowerer::CountedRange {
  const ast::Range* range = nullptr;
  bool is_reversed = false;
  const ast::Expr* step = nullptr;
};

void BodyLowerer::lower_while(const ast::Expr& expr, const ast::While& loop) {
  const Site site = site_of(expr).as(Role::Condition);
  const Emit leave = [&] { jump(site, StmtKind::Break, expr.id); };
  enclose_jumps(expr, loop.label, {.kind = StmtKind::Loop}, {}, [&] {
    const auto* let = loop.condition->as<ast::Let>();
    if (let == nullptr) {
      branch_on(site, *loop.condition, {}, leave);
      return lower_full({}, *loop.body);
    }
    out_.scope(site, ScopeKind::Temporaries, [&] {
      const MatchPlan planned = plan(*let->pattern, place(term(*let->value), access_for(std::array{let->pattern})));
      out_.branch(site, test(site, planned), {}, leave);
      declare(*let->pattern);
      bind(planned);
      lower_full({}, *loop.body);
    });
  });
}

void BodyLowerer::lower_for(const ast::Expr& expr, const ast::For& loop) {
  out_.scope(site_of(expr), ScopeKind::Temporaries, [&] {
    const auto range = counted_range(loop);
    const bool counts = loop.is_unrolled ? can_unroll(loop, range) : range && range->step == nullptr;
    if (counts) return lower_range_loop(expr, loop, *range);
    if (const auto sequence = looped_sequence(*loop.iterable)) return lower_sequence_loop(expr, loop, *sequence);
    lower_iterator_loop(expr, loop);
  });
}

const ast::MethodCall* BodyLowerer::library_call(const ast::Expr& expr, std::string_view name) const {
  const auto* callee = info(expr).as<Instance>();
  const bool matches = callee != nullptr && callee->def->is_library && callee->def->name == name;
  return matches ? expr.as<ast::MethodCall>() : nullptr;
}

std::optional<BodyLowerer::CountedRange> BodyLowerer::counted_range(const ast::For& loop) const {
  CountedRange counted;
  const ast::Expr* source = &ast::without_parens(*loop.iterable);
  if (const auto* call = library_call(*source, "step_by")) {
    counted.step = call->args[0];
    source = &ast::without_parens(*call->receiver);
  }
  if (const auto* call = library_call(*source, "rev")) {
    counted.is_reversed = true;
    source = &ast::without_parens(*call->receiver);
  }
  const auto* range = counted.range = source->as<ast::Range>();
  if (range == nullptr || range->low == nullptr || range->high == nullptr) return std::nullopt;
  if (!term(*range->low).type()->is_integer()) return std::nullopt;
  return counted;
}

bool BodyLowerer::can_unroll(const ast::For& loop, const std::optional<CountedRange>& range) {
  if (!range) {
    context_.error(codes::kCannotUnroll, loop.iterable->span, "`#[unroll]` needs a range with constant bounds")
        .caret("not such a range")
        .help("loop over `a..b` or `a..=b`, which `.rev()` and then `.step_by(n)` may follow");
    return false;
  }
  for (const ast::Expr* bound : {range->range->low, range->range->high, range->step}) {
    if (bound == nullptr || is_constant(*bound, true)) continue;
    context_.error(codes::kCannotUnroll, bound->span, "`#[unroll]` needs constant bounds")
        .caret("not a constant")
        .help("loop up to a constant, and test the run-time bound with an `if` inside the loop");
    return false;
  }
  return true;
}

Expr BodyLowerer::constant_operand(const ast::Expr& expr) {
  const bool is_leaf = expr.is<ast::PathExpr>() || info(expr).as<LiteralBits>() != nullptr;
  return is_leaf ? plain_value(expr) : promote(term(expr));
}

Expr BodyLowerer::step_count(Site site, const CountedRange& range) {
  return promote(site, types_.usize(), [&](BodyLowerer& constant) {
    Builder& out = constant.out_;
    const Expr low = constant.operand(term(*range.range->low));
    const Expr high = constant.operand(term(*range.range->high));
    const Expr step = constant.operand(term(*range.step));
    const auto widened = [&](const Expr& end) { return out.spill(site, ir::make(Op::Cast, types_.usize(), {end})); };
    const Expr first = widened(low);
    Expr distance = out.compute(site, Op::Sub, widened(high), first);
    if (!range.range->is_inclusive) distance = out.compute(site, Op::Sub, distance, out.size(1));
    out.check(site, ir::CheckKind::Division, {distance, step});
    const Expr count = out.compute(site, Op::Add, out.compute(site, Op::Div, distance, step), out.size(1));
    out.branch(
        site, out.compute(site, range.range->is_inclusive ? Op::Le : Op::Lt, low, high),
        [&] { constant.store(constant.result(), site, count); },
        [&] { constant.store(constant.result(), site, out.size(0)); });
  });
}

void BodyLowerer::lower_range_loop(const ast::Expr& expr, const ast::For& loop, const CountedRange& range) {
  const Site site = site_of(expr).as(Role::Counter);
  const auto bound = [&](const ast::Expr& end) {
    return loop.is_unrolled ? constant_operand(end) : fixed_operand(term(end));
  };
  const Expr low = bound(*range.range->low);
  const Expr high = bound(*range.range->high);
  const bool is_inclusive = range.range->is_inclusive;
  ir::Stmt head{.kind = StmtKind::For, .is_inclusive = is_inclusive, .is_unrolled = loop.is_unrolled};

  const bool counts_items = !range.is_reversed && range.step == nullptr;
  if (counts_items && is_plain_variable(*loop.pattern) && !loop.pattern->as<ast::NamePattern>()->is_mutable) {
    const Expr variable = add_variable(*loop.pattern);
    head.operands = {variable, low, high};
    return enclose_jumps(expr, loop.label, std::move(head), {}, [&] {
      out_.scope(site_of(*loop.body), ScopeKind::Temporaries, [&] {
        // The `For` itself begins its counter's storage in each round.
        out_.adopt(variable, out_.temporary_scope());
        lower_into({}, term(*loop.body));
      });
    });
  }

  const Expr counter = out_.temporary(site, range.step != nullptr ? types_.usize() : low.type);
  head.operands = {counter, low, high};
  if (range.step != nullptr) {
    head.operands = {counter, out_.size(0), step_count({site.node, range.step->span, site.role}, range)};
    head.is_inclusive = false;
  }
  const auto item = [&] {
    if (counts_items) return Expr(counter);
    Expr offset = range.step != nullptr ? out_.compute(site, Op::Mul, counter, constant_operand(*range.step))
                                        : out_.compute(site, Op::Sub, counter, low);
    if (offset.type != low.type) offset = out_.spill(site, ir::make(Op::Cast, low.type, {offset}));
    if (!range.is_reversed) return ir::make(Op::Add, low.type, {low, offset});
    const Expr last = is_inclusive ? high : out_.compute(site, Op::Sub, high, ir::constant(low.type, 1));
    return ir::make(Op::Sub, low.type, {last, offset});
  };
  enclose_jumps(expr, loop.label, std::move(head), {}, [&] { lower_round(*loop.pattern, item(), *loop.body); });
}

// An array of `Copy` elements, or a reference to an array or slice.
std::optional<Term> BodyLowerer::looped_sequence(const ast::Expr& iterable) {
  Term source = term(iterable);
  const ast::MethodCall* call = library_call(iterable, "iter");
  if (call == nullptr) call = library_call(iterable, "iter_mut");
  if (call != nullptr) source = term(*call->receiver);
  if (source.ends_in(Adjustment::Kind::Unsize)) source = source.inner();
  const Type type = source.type();
  const bool counts = type->is(TypeKind::Ref) ? type->pointee()->is_sequence()
                                              : type->is(TypeKind::Array) && context_.is_copy(type->element());
  return counts ? std::optional(source) : std::nullopt;
}

void BodyLowerer::lower_sequence_loop(const ast::Expr& expr, const ast::For& loop, Term sequence) {
  const Site site = site_of(expr).as(Role::Element);
  const bool borrows = sequence.type()->is(TypeKind::Ref);
  const bool is_mutable = borrows && sequence.type()->is_mutable;
  Expr held = fixed_operand(sequence);
  if (held.op == Op::Move) held = Expr(held.operand());
  if (borrows && !held.is_place()) held = out_.spill(site, std::move(held));
  const Expr elements = borrows ? ir::deref(held) : held;
  const Expr counter = out_.temporary(site.as(Role::Counter), types_.usize());

  ir::Stmt head{.kind = StmtKind::For, .operands = {counter, out_.size(0), out_.length(site, elements)}};
  enclose_jumps(expr, loop.label, std::move(head), {}, [&] {
    // As an iterator would, the loop holds its borrow throughout, whatever the pattern reads.
    if (borrows) out_.emit({site.node, loop.iterable->span, site.role}, StmtKind::Inspect, {elements});
    // Each round borrows through its own copy of the reference, so that its element may outlive it.
    const Expr base = is_mutable ? ir::deref(out_.spill(site, held)) : elements;
    Expr element = at(loop.pattern->span, ir::make(Op::Index, elements.type->element(), {base, counter}));
    if (!borrows) return lower_round(*loop.pattern, std::move(element), *loop.body);
    const auto* reference = loop.pattern->as<ast::RefPattern>();
    if (reference != nullptr && is_plain_variable(*reference->pointee) && context_.is_copy(element.type)) {
      return lower_round(*reference->pointee, std::move(element), *loop.body);
    }
    lower_round(*loop.pattern, out_.reference(std::move(element), is_mutable), *loop.body);
  });
}

void BodyLowerer::lower_iterator_loop(const ast::Expr& expr, const ast::For& loop) {
  const Site site{expr.id, loop.iterable->span, Role::Element};
  const Term iterable = term(*loop.iterable);
  const Type type = info(expr).as<ForLoop>()->iterator;
  const Expr iterator = out_.temporary(site.as(Role::Counter), type);
  out_.begin_storage(site, iterator, out_.temporary_scope());
  if (iterable.type() == type) {
    lower_into({iterator}, iterable);
  } else {
    Instance into_iter = context_.method(Lang::IntoIterator, "into_iter", {iterable.type()});
    out_.assign(site.as(Role::Counter), iterator, Builder::call(std::move(into_iter), type, {operand(iterable)}));
  }

  const Type projection = types_.named(TypeKind::Projection, *context_.method(Lang::Iterator, "Item", {}).def, {type});
  const Type item = context_.traits.normalize(projection, context_.environment);
  const TraitDef& counted = counted_trait(context_.items);
  if (context_.traits.holds({&counted, {type}}, context_.environment)) {
    const auto items = [&](Role role) { return out_.operand(site.as(role), out_.reference(iterator, false)); };
    const Expr counter = out_.temporary(site.as(Role::Test), types_.usize());
    const Expr rounds =
        out_.spill(site, Builder::call({counted.find_member("rounds"), {type}}, types_.usize(), {items(Role::Test)}));
    return enclose_jumps(
        expr, loop.label, {.kind = StmtKind::For, .operands = {counter, out_.size(0), rounds}}, {}, [&] {
          Expr next = Builder::call({counted.find_member("item"), {type}}, item, {items(Role::Borrow), counter});
          lower_round(*loop.pattern, out_.consume(out_.spill(site, std::move(next))), *loop.body);
        });
  }

  const AdtDef& option = context_.items.lang_adt(Lang::Option);
  const Type result = types_.named(TypeKind::Adt, option, {item});
  enclose_jumps(expr, loop.label, {.kind = StmtKind::Loop}, {}, [&] {
    Expr self = out_.operand(site.as(Role::Borrow), out_.reference(iterator, true));
    const Expr next =
        out_.spill(site, Builder::call(context_.method(Lang::Iterator, "next", {type}), result, {std::move(self)}));
    const Expr end = context_.tag_of(*option.find_case("None"));
    out_.branch(site, out_.compute(site.as(Role::Test), Op::Eq, out_.tag(site, next), end),
                [&] { jump(site, StmtKind::Break, expr.id); });
    lower_round(*loop.pattern, out_.consume(out_.field(next, 0, option.find_case("Some")->number)), *loop.body);
  });
}

void BodyLowerer::lower_round(const ast::Pattern& pattern, Expr item, const ast::Expr& body) {
  const Site site{pattern.id, pattern.span};
  out_.scope(site_of(body), ScopeKind::Temporaries, [&] {
    declare(pattern);
    if (is_plain_variable(pattern)) {
      out_.assign(site, variables_.at(pattern.id), std::move(item));
    } else if (!pattern.is<ast::WildcardPattern>()) {
      const Expr held = out_.temporary(site, item.type);
      out_.begin_storage(site, held, out_.temporary_scope());
      out_.assign(site, held, std::move(item));
      bind(plan(pattern, held));
    }
    lower_full({}, body);
  });
}

}  // namespace polyc::lower
