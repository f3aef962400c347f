#include "middle/cut/sifting.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "base/ir/build.h"
#include "base/ir/calls.h"
#include "base/ir/derive.h"
#include "base/ir/effects.h"
#include "base/ir/queries.h"
#include "base/ir/rewrite.h"
#include "middle/analysis/costs.h"
#include "middle/analysis/flatten.h"
#include "middle/analysis/loop_copy.h"

namespace polyc::middle::cut {
namespace {

/// Rounds whose tests are written out together, so that their loads overlap.
constexpr std::uint64_t kGroup = 8;
constexpr std::uint64_t kMaskSize = 32;
/// Later rounds aren't sifted. Told that a counter is below this, nvcc gives a group's loads one address.
constexpr std::uint64_t kMostSifted = 0x3fff'ffff;
/// nvcc may unroll a shorter loop whole, and keep the arrays that it indexes in registers.
constexpr double kLeastRounds = 65;
/// A lighter arm needs no branch.
constexpr double kLeastArmCost = 10;
/// The test is copied for each round of a group, and runs twice where it passes.
constexpr double kMostTestCost = 48;

/// The form of a loop whose rounds do nothing unless they pass a test that no round can change.
struct Sieve {
  std::size_t guard = 0;           ///< The position in the loop's body of `if test { … }`, or `if test { continue }`.
  bool skips = false;              ///< It is the latter.
  std::size_t parts_dropped = 0;   ///< From the end of the test's chain of `&&`, or of `||` if it skips.
  std::vector<std::size_t> steps;  ///< The statements before the guard that no round can change either.
  std::unordered_set<ir::LocalId> own;
};

class SieveFinder {
 public:
  SieveFinder(const ir::Function& function, const ir::CallEffects& calls)
      : function_(function), effects_(function, calls), usage_(ir::count_usage(function)) {}

  std::optional<Sieve> sieve_of(const ir::Stmt& loop) {
    if (!is_plainly_counted(loop)) return std::nullopt;
    const ir::Block& body = loop.body();
    const auto guard = std::ranges::find_if(body, [](const ir::Stmt& s) { return s.kind != ir::StmtKind::Assign; });
    if (guard == body.end() || guard->kind != ir::StmtKind::If || !guard->else_body().empty()) return std::nullopt;
    const ir::Block& arm = guard->then_body();
    Sieve sieve = {.guard = static_cast<std::size_t>(guard - body.begin()),
                   .skips = arm.size() == 1 && arm[0].kind == ir::StmtKind::Continue && arm[0].label == loop.label,
                   .own = locals_only_in(function_, loop, usage_)};
    if ((!sieve.skips && guard + 1 != body.end()) || !sieve.own.contains(loop.counter().local_id()))
      return std::nullopt;
    if (!survey(loop)) return std::nullopt;

    for (std::size_t position = 0; position < sieve.guard; ++position) {
      const ir::Stmt& stmt = body[position];
      if (stmt.target().op != ir::Op::Local || !effects_.of_stmt(stmt).is_removable()) return std::nullopt;
      const ir::LocalId id = stmt.target().local_id();
      if (!sieve.own.contains(id) || usage_[id].writes != 1) return std::nullopt;
      if (!is_settled(stmt.value())) continue;
      changing_.erase(id);
      sieve.steps.push_back(position);
    }
    const ir::Expr* test = &guard->condition();
    for (; !is_settled(*test); test = test->operands.data(), ++sieve.parts_dropped) {
      if (test->op != (sieve.skips ? ir::Op::Or : ir::Op::And)) return std::nullopt;
    }

    const double test_cost = costs_.of(std::span(body.begin(), guard)).alike + costs_.of(*test).alike;
    const double arm_cost = costs_.of(sieve.skips ? std::span(guard + 1, body.end()) : std::span(arm)).alike;
    if (test_cost > kMostTestCost || arm_cost < std::max(kLeastArmCost, test_cost / 2)) return std::nullopt;
    return sieve;
  }

 private:
  /// So that its number of rounds fits its counter's type.
  static bool is_plainly_counted(const ir::Stmt& loop) {
    if (loop.kind != ir::StmtKind::For || loop.is_inclusive || loop.is_unrolled || loop.is_fallback) return false;
    const bool is_from_zero = loop.start().op == ir::Op::Constant && loop.start().bits() == 0;
    const Type type = loop.counter().type;
    return loop.counter().op == ir::Op::Local && type->bits() >= 32 && (type->is_unsigned() || is_from_zero) &&
           counted_rounds(loop).value_or(kLeastRounds) >= kLeastRounds;
  }

  /// Notes what the rounds change. False unless every round is sure to be reached, as only then may its test run early.
  bool survey(const ir::Stmt& loop) {
    changing_.clear();
    of_rounds_ = {};
    ir::for_each_stmt(loop.body(), [&](const ir::Stmt& stmt) {
      of_rounds_ |= effects_.of_stmt(stmt);
      if (const auto owner = ir::stores(stmt) ? ir::owner_of(stmt.target()) : std::nullopt) changing_.insert(*owner);
    });
    of_rounds_.remove(ir::Effect::Jumps);
    return !of_rounds_.stops() && std::ranges::all_of(jumps_out_of(loop.body()), [&](const ir::Stmt* jump) {
      return jump->kind == ir::StmtKind::Continue && jump->label == loop.label;
    });
  }

  /// Whether it gives the same before the earlier rounds have run.
  bool is_settled(const ir::Expr& value) const {
    ir::EffectAnalysis::Inputs inputs;
    const ir::Effects effects = effects_.of_value(value, &inputs);
    return effects.is_removable() && effects.may_follow(of_rounds_) &&
           std::ranges::none_of(inputs, [&](ir::LocalId id) { return changing_.contains(id); });
  }

  const ir::Function& function_;
  ir::EffectAnalysis effects_;
  std::vector<ir::LocalUsage> usage_;
  Costs costs_;
  std::unordered_set<ir::LocalId> changing_;
  ir::Effects of_rounds_;
};

/// Makes:
///
///   while next < stop {
///     for up to four groups { passing = passing << 8 | those of its rounds that pass; next += 8 }
///     while passing != 0 { the round of the highest bit, which is cleared }
///   }
///   the loop as it was, from `next`
class Sifter {
 public:
  Sifter(ir::Function& function, ir::Stmt loop, const Sieve& sieve, Types& types)
      : function_(function),
        loop_(std::move(loop)),
        sieve_(sieve),
        types_(types),
        type_(loop_.counter().type),
        u32_(types.simple(TypeKind::U32)),
        start_(add_local("start", type_)),
        next_(add_local("next", type_)),
        stop_(add_local("stop", type_)),
        passing_(add_local("passing", u32_)) {}

  ir::Block run() && {
    const ir::Expr end = add_local("end", type_);
    const ir::Expr left_over = apply(ir::Op::Rem, apply(ir::Op::Sub, stop_, start_), number(kGroup));
    ir::Stmt masks = loop_while(test(ir::Op::Lt, next_, stop_), ir::add_label(function_, {}));
    append(masks.body(), fill_mask());
    masks.body().push_back(run_passing_rounds());
    ir::Block out =
        ir::list_of(assign(start_, loop_.start()), assign(end, loop_.end()), assign(next_, start_),
                    assign(stop_, lesser(end, number(kMostSifted))),
                    when(test(ir::Op::Lt, start_, stop_), update(stop_, ir::Op::Sub, left_over)), std::move(masks));
    loop_.start() = next_;
    loop_.end() = end;
    // A pool's warps run many phases at once, and so are short of cache for instructions.
    loop_.is_rolled = true;
    out.push_back(std::move(loop_));
    return out;
  }

 private:
  ir::Block fill_mask() {
    const ir::Expr last = add_local("last", type_);
    ir::Stmt fill = new_loop(ir::add_label(function_, {}));
    const ir::Stmt leave = jump_to(fill.label, loop_.span);

    // Where most rounds of the first group pass, the others are better run as they were.
    const ir::Expr is_first = test(ir::Op::Eq, next_, apply(ir::Op::Add, start_, number(kGroup)));
    const ir::Expr count = ir::intrinsic(ir::Intrinsic::count_ones, u32_, {passing_});
    const ir::Expr is_sparse =
        ir::intrinsic(ir::Intrinsic::whole_warp, types_.boolean(), {test(ir::Op::Le, count, word(kGroup / 2))});
    ir::Stmt give_up = when(test(ir::Op::And, is_first, negated(is_sparse)), assign(stop_, next_));
    give_up.then_body().push_back(leave);

    fill.body() = ir::list_of(update(passing_, ir::Op::Shl, word(kGroup)), test_group(),
                              update(next_, ir::Op::Add, number(kGroup)), std::move(give_up),
                              when(test(ir::Op::Eq, next_, last), leave));
    return ir::list_of(assign(passing_, word(0)),
                       assign(last, lesser(stop_, apply(ir::Op::Add, next_, number(kMaskSize)))), std::move(fill));
  }

  ir::Stmt test_group() {
    ir::Stmt tests = copy_loop(function_, loop_, sieve_.own);
    const ir::Expr round = add_local("round", u32_);
    const ir::Expr first = apply(ir::Op::BitAnd, next_, number(kMostSifted));
    ir::Block body = {assign(tests.counter(), apply(ir::Op::Add, first, as_counter(round)))};
    for (const std::size_t position : sieve_.steps) body.push_back(std::move(tests.body()[position]));
    ir::Expr passes = std::move(tests.body()[sieve_.guard].condition());
    for (std::size_t i = 0; i < sieve_.parts_dropped; ++i) ir::replace(passes, std::move(passes.operands[0]));
    const ir::Expr bit = apply(ir::Op::Shr, word(1U << (kGroup - 1)), round);
    body.push_back(when(sieve_.skips ? negated(passes) : passes, update(passing_, ir::Op::BitOr, bit)));

    tests.operands = {round, word(0), word(kGroup)};
    tests.body() = std::move(body);
    tests.is_unrolled = true;
    return tests;
  }

  ir::Stmt run_passing_rounds() {
    ir::Stmt copy = copy_loop(function_, loop_, sieve_.own);
    if (!sieve_.skips && sieve_.parts_dropped == 0) {
      ir::Block arm = std::move(copy.body().back().then_body());
      copy.body().pop_back();
      append(copy.body(), std::move(arm));
    }
    ir::Stmt rounds = loop_while(test(ir::Op::Ne, passing_, word(0)), copy.label);
    const ir::Expr highest = add_local("highest", u32_);
    const ir::Expr zeros = ir::intrinsic(ir::Intrinsic::leading_zeros, u32_, {passing_});
    rounds.body().push_back(assign(highest, apply(ir::Op::Sub, word(kMaskSize - 1), zeros)));
    rounds.body().push_back(update(passing_, ir::Op::BitXor, apply(ir::Op::Shl, word(1), highest)));
    rounds.body().push_back(
        assign(copy.counter(), apply(ir::Op::Sub, apply(ir::Op::Sub, next_, number(1)), as_counter(highest))));
    append(rounds.body(), std::move(copy.body()));
    return rounds;
  }

  ir::Stmt new_loop(ir::LabelId label) const {
    ir::Stmt loop = ir::stmt_like(loop_, ir::StmtKind::Loop);
    loop.label = label;
    loop.arms.emplace_back();
    return loop;
  }

  ir::Stmt loop_while(const ir::Expr& condition, ir::LabelId label) const {
    ir::Stmt loop = new_loop(label);
    loop.body().push_back(when(negated(condition), jump_to(label, loop_.span)));
    return loop;
  }

  ir::Expr add_local(const char* name, Type type) {
    return ir::local(type, ir::add_local(function_, {.name = name, .type = type, .span = loop_.span}));
  }
  ir::Stmt assign(ir::Expr place, ir::Expr value) const {
    return ir::assignment(loop_.origin, loop_.span, std::move(place), std::move(value));
  }
  ir::Stmt update(const ir::Expr& place, ir::Op op, const ir::Expr& value) const {
    return assign(place, apply(op, place, value));
  }
  ir::Expr number(std::uint64_t value) const { return ir::constant(type_, value); }
  ir::Expr word(std::uint64_t value) const { return ir::constant(u32_, value); }
  ir::Expr as_counter(const ir::Expr& value) const {
    return type_ == u32_ ? value : ir::make(ir::Op::Cast, type_, {value});
  }
  static ir::Expr apply(ir::Op op, const ir::Expr& left, const ir::Expr& right) {
    return ir::make(op, left.type, {left, right});
  }
  static ir::Expr lesser(const ir::Expr& a, const ir::Expr& b) {
    return ir::intrinsic(ir::Intrinsic::min, a.type, {a, b});
  }
  ir::Expr negated(const ir::Expr& condition) const { return ir::make(ir::Op::Not, types_.boolean(), {condition}); }
  ir::Expr test(ir::Op op, const ir::Expr& left, const ir::Expr& right) const {
    return ir::make(op, types_.boolean(), {left, right});
  }

  ir::Function& function_;
  ir::Stmt loop_;
  const Sieve& sieve_;
  Types& types_;
  Type type_;
  Type u32_;
  ir::Expr start_;
  ir::Expr next_;
  ir::Expr stop_;
  ir::Expr passing_;
};

}  // namespace

void add_holders_of_sieves(const ir::Function& kernel, std::unordered_set<const ir::Function*>& holders) {
  const ir::CallEffects calls;
  holders.merge(find_holders(kernel, [&](const ir::Function& function) {
    SieveFinder finder(function, calls);
    bool holds = false;
    ir::for_each_stmt(function.body, [&](const ir::Stmt& stmt) { holds = holds || finder.sieve_of(stmt); });
    return holds;
  }));
}

void sift_loops(PhaseGraph& graph, const ir::Function& flat, Sites& sites, Types& types) {
  const auto verdict_on = [&](const ir::Stmt& stmt) -> Verdict* {
    const auto finding = sites.findings.find(&stmt);
    return finding == sites.findings.end() ? nullptr : &finding->second.verdict;
  };
  // By the label of each even loop, the verdict on its first branch, if cells part there.
  std::map<ir::LabelId, Verdict*> guards;
  ir::for_each_stmt(flat.body, [&](const ir::Stmt& loop) {
    const Verdict* const verdict = verdict_on(loop);
    if (loop.kind != ir::StmtKind::For || verdict == nullptr || *verdict != Verdict::Even) return;
    const auto guard = std::ranges::find(loop.body(), ir::StmtKind::If, &ir::Stmt::kind);
    Verdict* const on_guard = guard == loop.body().end() ? nullptr : verdict_on(*guard);
    if (on_guard != nullptr && *on_guard != Verdict::Even) guards[loop.label] = on_guard;
  });
  if (guards.empty()) return;

  // All are found before any is changed. None may hold another, as the copies of that would have new locals.
  const ir::Function whole = graph.as_one_function();
  const ir::CallEffects calls;
  SieveFinder finder(whole, calls);
  std::map<ir::LabelId, Sieve> sieves;
  ir::for_each_stmt(whole.body, [&](const ir::Stmt& loop) {
    if (loop.kind != ir::StmtKind::For || !guards.contains(loop.label)) return;
    std::optional<Sieve> sieve = finder.sieve_of(loop);
    if (!sieve) return;
    sieves.emplace(loop.label, std::move(*sieve));
    ir::for_each_stmt(loop.body(), [&](const ir::Stmt& inner) {
      if (inner.kind == ir::StmtKind::For) guards.erase(inner.label);
    });
  });

  for (Phase& phase : graph.phases) {
    rewrite_stmts(phase.body, [&](ir::Stmt& stmt, ir::Block& out) {
      const auto sieve = stmt.kind == ir::StmtKind::For ? sieves.find(stmt.label) : sieves.end();
      if (sieve == sieves.end()) return out.push_back(std::move(stmt));
      *guards.at(stmt.label) = Verdict::Sifted;
      append(out, Sifter(graph.function, std::move(stmt), sieve->second, types).run());
    });
  }
}

}  // namespace polyc::middle::cut
