// A loop is walked for one round that stands for all. It begins with new symbols for what the loop changes, and with
// guesses about them. If the end of the round refutes a guess, the round is walked again without it.
#include <algorithm>
#include <utility>

#include "base/ir/build.h"
#include "base/ir/queries.h"
#include "middle/ranges/prover.h"
#include "middle/ranges/walker.h"

namespace polyc::middle::ranges {
namespace {

using ir::Expr;
using ir::Op;
using ir::Stmt;
using ir::StmtKind;

constexpr int kMaxRetries = 5;
constexpr std::size_t kMaxInvariants = 32;

/// How a loop's assignments to one variable look, which saves guesses that are bound to fail.
struct Drift {
  bool rises = false;
  bool falls = false;
};

std::map<ir::LocalId, Drift> drifts_in(const ir::Block& body) {
  std::map<ir::LocalId, Drift> drifts;
  ir::for_each_stmt(body, [&](const Stmt& stmt) {
    if (stmt.kind != StmtKind::Assign || stmt.target().op != Op::Local) return;
    Drift& drift = drifts[stmt.target().local_id()];
    const Expr& value = stmt.value();
    const bool is_step = !value.operands.empty() && ir::are_alike(value.operands[0], stmt.target());
    const bool scrambles = value.op == Op::BitXor || value.op == Op::Rem || (is_step && value.op == Op::Call);
    drift.rises |= scrambles || (is_step && (value.op == Op::Add || value.op == Op::Mul || value.op == Op::Shl));
    drift.falls |= scrambles || (is_step && (value.op == Op::Sub || value.op == Op::Div || value.op == Op::Shr));
  });
  return drifts;
}

bool is_enum(Type type) { return type->is(TypeKind::Record) && type->record->is_enum() && type->record->size != 0; }

Interval tags_of(const Record& record) {
  Interval tags = {kUnbounded, -kUnbounded};
  for (const RecordCase& one : record.cases) tags = hull(tags, point(number_from(one.tag, record.tag)));
  return tags;
}

std::vector<Guess> guesses_for(Type type, Drift drift, bool is_counted, Lengths lengths) {
  if (is_enum(type)) return {Guess::ValidTag};
  std::vector<Guess> guesses;
  if (!type->is_integer()) return guesses;
  if (!drift.falls) guesses.push_back(Guess::Rises);
  if (!drift.rises) guesses.push_back(Guess::Falls);
  if (is_counted && !drift.falls) guesses.push_back(drift.rises ? Guess::TrailsCounter : Guess::BelowEnd);
  if (type->is_signed() && drift.falls) guesses.push_back(Guess::Natural);
  if (type->is(TypeKind::Usize) && lengths == Lengths::Compact) guesses.push_back(Guess::Small);
  return guesses;
}

}  // namespace

bool Walker::walk_loop(const Stmt& loop) {
  Target target;
  if (loop.kind == StmtKind::For) {
    target.start = number(loop.start());
    target.end = number(loop.end()) + (loop.is_inclusive ? 1 : 0);
  }
  bool writes_memory = shared_.summary.writes_memory(frame_->function, loop);
  ir::for_each_stmt(loop.body(),
                    [&](const Stmt& stmt) { writes_memory |= shared_.summary.writes_memory(frame_->function, stmt); });
  target.invariants = guess_invariants(loop, target);
  frame_->targets[loop.label] = &target;

  const std::size_t proposed = proposals_ != nullptr ? proposals_->forms.size() : 0;
  for (const Mark before = mark();; rewind(before)) {
    if (proposals_ != nullptr) proposals_->forms.resize(proposed);
    if (writes_memory) objects_.forget_memory();
    walk_rounds(loop, target);
    const std::size_t refuted = std::erase_if(target.invariants, [&](const Invariant& invariant) {
      if (invariant.is_refuted) shared_.refuted.emplace(&loop, invariant.local, invariant.guess);
      return invariant.is_refuted;
    });
    if (refuted == 0) break;
    if (++shared_.retries[&loop] >= kMaxRetries) target.invariants.clear();
  }
  if (writes_memory) objects_.forget_memory();
  if (!join(loop, target.breaks)) return false;
  if (loop.kind == StmtKind::For) store(loop.counter(), objects_.unknown(loop.counter().type));
  return true;
}

/// Only those that hold on the way in.
std::vector<Walker::Invariant> Walker::guess_invariants(const Stmt& loop, const Target& target) {
  std::vector<Invariant> invariants;
  if (shared_.retries[&loop] >= kMaxRetries) return invariants;
  for (const auto& [id, drift] : drifts_in(loop.body())) {
    if (!is_live(id, Point::LoopHead, loop) || !shared_.summary.is_tracked(frame_->function, id)) continue;
    const Type type = frame_->function.locals[id].type;
    for (const Guess guess : guesses_for(type, drift, loop.kind == StmtKind::For, shared_.lengths)) {
      if (invariants.size() == kMaxInvariants || shared_.refuted.contains({&loop, id, guess})) continue;
      const Invariant invariant = {id, guess, read(id)->number};
      if (proves(known_, claim(invariant, target, target.start))) invariants.push_back(invariant);
    }
  }
  return invariants;
}

/// What `invariant` says of its variable's present value, at the start of the round that has `counter`.
Facts Walker::claim(const Invariant& invariant, const Target& target, const Form& counter) {
  Object* variable = read(invariant.local);
  const Form& now = variable->number;
  switch (invariant.guess) {
    case Guess::Rises: return {at_most(invariant.initial, now)};
    case Guess::Falls: return {at_most(now, invariant.initial)};
    case Guess::TrailsCounter: return {at_most(now - invariant.initial, counter - target.start)};
    case Guess::BelowEnd: return {below(now, target.end)};
    case Guess::Natural: return {at_most(0, now)};
    case Guess::Small: return {at_most(now, kMaxIndex)};
    case Guess::ValidTag: break;
  }
  return within(objects_.part(variable, kTag)->number, tags_of(*variable->type->record));
}

/// Leaves the walk at the start of the last round, and the ways out in `target`.
void Walker::walk_rounds(const Stmt& loop, Target& target) {
  const bool is_counted = loop.kind == StmtKind::For;
  forget_written_in(loop);
  if (is_counted) {
    const Interval all = values_of(loop.counter().type);
    const Interval counted = hull(known_.range(target.start), known_.range(target.end));
    target.counter = known_.unknown(overlap(counted, {all.low, all.high + 1}));
    known_.assume(at_most(target.start, target.counter));
  }
  for (const Invariant& invariant : target.invariants) known_.assume(claim(invariant, target, target.counter));
  target.mark = mark();
  target.breaks.clear();

  if (is_counted) {
    if (proves(known_, at_most(target.start, target.end))) known_.assume_equal(target.counter, target.end);
    target.breaks.push_back(edge_since(target.mark, 0));
    rewind(target.mark);
  }
  if (!is_counted || known_.assume(below(target.counter, target.end))) {
    if (is_counted) store(loop.counter(), objects_.of_number(loop.counter().type, target.counter));
    if (walk(loop.body())) end_round(target);
  }
  rewind(target.mark);
}

void Walker::end_round(Target& target) {
  for (Invariant& invariant : target.invariants) {
    invariant.is_refuted = invariant.is_refuted || !proves(known_, claim(invariant, target, target.counter + 1));
  }
}

}  // namespace polyc::middle::ranges
