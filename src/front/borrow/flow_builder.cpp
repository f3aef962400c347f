// Turns structured statements into a flow graph.
#include <algorithm>
#include <optional>
#include <unordered_map>
#include <utility>

#include "base/ir/build.h"
#include "front/borrow/flow.h"

namespace polyc::borrow {
namespace {

using ir::Expr;
using ir::Op;
using ir::Stmt;
using ir::StmtKind;

class FlowBuilder {
 public:
  explicit FlowBuilder(const Subject& subject) : subject_(subject), targets_(subject.function.labels.size()) {}

  FlowGraph build() && {
    const ir::Function& function = subject_.function;
    graph_.by_local.resize(function.locals.size());
    graph_.exclusive_by_local.resize(function.locals.size());
    for (ir::LocalId id = 0; id <= function.param_count; ++id) {
      graph_.signature_places.push_back(ir::local(function, id));
    }
    open();
    for (ir::LocalId id = 1; id <= function.param_count; ++id) {
      record(AccessKind::Write, Place(graph_.signature_places[id]), function.locals[id].span);
    }
    ++point_;
    add_block(function.body);
    leave();
    return std::move(graph_);
  }

 private:
  /// Blocks that end by going to one place.
  using Exits = std::vector<BlockId>;

  struct Target {
    /// The number of compound statements around its body.
    std::uint32_t depth = 0;
    BlockId head = 0;
    Exits breaks;
  };

  BlockId open() {
    const auto first = static_cast<AccessId>(graph_.accesses.size());
    current_ = static_cast<BlockId>(graph_.blocks.size());
    graph_.blocks.push_back({.begin = point_++, .first_access = first, .earliest_reachable = loop_.value_or(first)});
    return *current_;
  }

  void close(Exits& into) {
    if (!current_) return;
    graph_.blocks[*current_].end = point_;
    graph_.blocks[*current_].end_access = static_cast<AccessId>(graph_.accesses.size());
    into.push_back(*std::exchange(current_, std::nullopt));
  }

  Exits close() {
    Exits exits;
    close(exits);
    return exits;
  }

  void connect(const Exits& from, BlockId to) {
    for (const BlockId block : from) {
      graph_.blocks[block].successors.push_back(to);
      graph_.blocks[to].predecessors.push_back(block);
    }
  }

  void resume(const Exits& from) {
    if (!from.empty()) connect(from, open());
  }

  void leave() {
    for (const BlockId block : end_path()) graph_.blocks[block].leaves_function = true;
  }

  /// An arm that does nothing but end, as a plain `assert!` has, concerns no walk.
  Exits end_path() {
    if (current_ && (current_ != arm_start_ || graph_.blocks[*current_].first_access != graph_.accesses.size()))
      outermost_jump_ = 0;
    return close();
  }

  Target& jump_to(ir::LabelId label) {
    outermost_jump_ = std::min(outermost_jump_, targets_[label].depth);
    return targets_[label];
  }

  void add_compound(const Stmt& stmt) {
    const BlockId before = current_.value_or(0);
    const std::uint32_t earlier_jump = std::exchange(outermost_jump_, ++depth_);
    if (ir::has_label(stmt)) targets_[stmt.label].depth = depth_;
    if (stmt.kind == StmtKind::Block) {
      add_labelled_block(stmt);
    } else if (ir::has_label(stmt)) {
      add_loop(stmt);
    } else {
      add_branch(stmt);
    }
    if (current_ && outermost_jump_ == depth_) chain(before, *current_);
    outermost_jump_ = current_ || outermost_jump_ < depth_ ? std::min(outermost_jump_, earlier_jump) : 0;
    --depth_;
  }

  void chain(BlockId before, BlockId after) {
    if (graph_.blocks[before].chain == 0) {
      graph_.blocks[before].chain = static_cast<std::uint32_t>(graph_.chains.size());
      graph_.chains.push_back({before});
    }
    graph_.blocks[after].chain = graph_.blocks[before].chain;
    graph_.chains[graph_.blocks[after].chain].push_back(after);
  }

  void add_block(std::span<const Stmt> block) {
    for (const Stmt& stmt : block) {
      if (!current_) return;
      stmt_ = &stmt;
      add_stmt(stmt);
    }
  }

  void add_stmt(const Stmt& stmt) {
    switch (stmt.kind) {
      case StmtKind::Assign: add_assignment(stmt); break;
      case StmtKind::If:
      case StmtKind::Switch:
      case StmtKind::Dispatch:
      case StmtKind::Block:
      case StmtKind::Loop:
      case StmtKind::For: add_compound(stmt); break;
      case StmtKind::Break: close(jump_to(stmt.label).breaks); break;
      case StmtKind::Continue: connect(close(), jump_to(stmt.label).head); break;
      case StmtKind::Return: leave(); break;
      case StmtKind::Unreachable: end_path(); break;
      case StmtKind::Live: add_step(AccessKind::Live, stmt.subject()); break;
      case StmtKind::Dead: add_step(AccessKind::Dead, stmt.subject()); break;
      case StmtKind::Write:
        if (stmt.value().is_place()) add_step(AccessKind::Borrow, stmt.value());
        break;
      case StmtKind::Inspect: add_step(AccessKind::Mention, stmt.subject()); break;
      default:
        read_all(stmt.operands);
        for (const ir::Arm& arm : stmt.arms) add_block(arm.body);
        if (stmt.kind == StmtKind::Fault) leave();
    }
  }

  void add_assignment(const Stmt& stmt) {
    const Expr& target = stmt.target();
    const Expr& value = stmt.value();
    const std::optional<AccessId> source = read(value);
    const bool activates = activate_used_reservations();
    graph_.assignments.push_back({&stmt, ++point_, activates});
    if (target.op == Op::Local && subject_.is_temporary(Place(target).local())) {
      if (source) sources_[target.local_id()] = *source;
    }
    add_step(AccessKind::Write, target);
    if (value.type->is(TypeKind::Never)) end_path();
  }

  void add_branch(const Stmt& stmt) {
    read_all(stmt.operands);
    const Exits before = close();
    const bool is_total = stmt.kind == StmtKind::Dispatch || (stmt.kind == StmtKind::If && stmt.arms.size() == 2) ||
                          (stmt.kind == StmtKind::Switch && !stmt.arms.empty() && stmt.arms.back().values.empty());
    Exits after = is_total ? Exits{} : before;
    for (const ir::Arm& arm : stmt.arms) {
      resume(before);
      arm_start_ = current_;
      add_block(arm.body);
      close(after);
    }
    resume(after);
  }

  void add_labelled_block(const Stmt& stmt) {
    resume(close());
    add_block(stmt.body());
    Exits after = std::exchange(targets_[stmt.label].breaks, {});
    close(after);
    resume(after);
  }

  void add_loop(const Stmt& stmt) {
    const bool is_counted = stmt.kind == StmtKind::For;
    if (is_counted) read_all(std::span(stmt.operands).subspan(1));
    const std::optional<AccessId> outer = loop_;
    const Exits before = close();
    if (!loop_) loop_ = static_cast<AccessId>(graph_.accesses.size());
    const BlockId head = targets_[stmt.label].head = open();
    connect(before, head);
    // As in rustc, a loop is never taken to be endless.
    graph_.blocks[head].leaves_function = true;
    // What a `continue` leaves behind ends before the loop can.
    const ir::Block& body = stmt.body();
    const auto round = std::ranges::find_if(body, [](const Stmt& first) { return first.kind != StmtKind::Dead; });
    add_block({body.begin(), round});
    if (is_counted) {
      close(targets_[stmt.label].breaks);
      resume({head});
      add_step(AccessKind::Live, stmt.counter());
      add_step(AccessKind::Write, stmt.counter());
    }
    add_block({round, body.end()});
    connect(close(), head);
    loop_ = outer;
    resume(std::exchange(targets_[stmt.label].breaks, {}));
  }

  void add_step(AccessKind kind, const Expr& place) {
    touch(kind, place, kind == AccessKind::Write ? stmt_->span : span_of(place));
    ++point_;
  }

  void read_all(std::span<const Expr> values) {
    for (const Expr& value : values) read(value);
    ++point_;
  }

  /// Gives the access, if the value is a place's or a reference to one.
  std::optional<AccessId> read(const Expr& value) {
    if (value.is_place()) return touch(AccessKind::Copy, value, span_of(value));
    switch (value.op) {
      case Op::Move: return touch(AccessKind::Move, value.operand(), span_of(value));
      case Op::Length: touch(AccessKind::Length, value.operand(), span_of(value)); return std::nullopt;
      case Op::Tag: touch(AccessKind::Tag, value.operand(), span_of(value)); return std::nullopt;
      case Op::Ref: return add_borrow(value);
      default: break;
    }
    const bool is_closure = value.op == Op::Aggregate && value.type->is(TypeKind::Closure);
    for (std::uint32_t i = 0; i < value.operands.size(); ++i) {
      const std::optional<AccessId> operand = read(value.operands[i]);
      if (is_closure && operand) graph_.accesses[source_of(*operand)].capture = {value.type->def->as<ClosureDef>(), i};
    }
    return std::nullopt;
  }

  AccessId add_borrow(const Expr& reference) {
    AccessKind kind = AccessKind::Borrow;
    // A sub-slice stands for a call of `index_mut`, whose borrow takes hold at once.
    const bool is_two_phase = reference.is_two_phase() && !Place(reference.operand()).range_step();
    if (reference.type->is_mutable) kind = is_two_phase ? AccessKind::Reserve : AccessKind::BorrowMut;
    const AccessId id = touch(kind, reference.operand(), span_of(reference));
    graph_.accesses[id].borrow = &reference;
    return id;
  }

  /// Looks through the temporary that an access reads, to the access that filled it.
  AccessId source_of(AccessId id) const {
    const Place& place = graph_.accesses[id].place;
    return place.steps.empty() ? source_of(place).value_or(id) : id;
  }

  std::optional<AccessId> source_of(const Place& place) const {
    const auto found = place.is_local() ? sources_.find(place.local()) : sources_.end();
    return found == sources_.end() ? std::nullopt : std::optional(found->second);
  }

  AccessId touch(AccessKind kind, const Expr& expr, Span span) {
    Place place(expr);
    for (const Expr* step : place.steps) {
      for (const Expr& bound : std::span(step->operands).subspan(1)) read(bound);
    }
    const std::optional<AccessId> source = takes_value(kind) ? source_of(place) : std::nullopt;
    if (source && graph_.accesses[*source].kind == AccessKind::Reserve) used_reservations_.push_back(*source);
    return record(kind, std::move(place), span);
  }

  bool activate_used_reservations() {
    if (used_reservations_.empty()) return false;
    ++point_;
    for (const AccessId reservation : std::exchange(used_reservations_, {})) {
      graph_.accesses[reservation].reserved_until = point_;
      const AccessId id = record(AccessKind::Activate, graph_.accesses[reservation].place, stmt_->span);
      graph_.accesses[id].borrow = graph_.accesses[reservation].borrow;
    }
    return true;
  }

  AccessId record(AccessKind kind, Place place, Span span) {
    const auto id = static_cast<AccessId>(graph_.accesses.size());
    graph_.accesses.push_back({kind, std::move(place), span, point_, current_.value_or(0), stmt_});
    const Access& access = graph_.accesses.back();
    if (!access.place.is_local()) return id;
    graph_.by_local[access.place.local()].push_back(id);
    if (access.is_exclusive()) graph_.exclusive_by_local[access.place.local()].push_back(id);
    return id;
  }

  Span span_of(const Expr& expr) const {
    if (expr.span.end != 0) return expr.span;
    return expr.op == Op::Move ? span_of(expr.operand()) : stmt_->span;
  }

  const Subject& subject_;
  FlowGraph graph_;
  std::vector<Target> targets_;
  /// By temporary: the access whose value or reference it holds.
  std::unordered_map<std::uint64_t, AccessId> sources_;
  std::vector<AccessId> used_reservations_;
  std::optional<BlockId> current_;
  std::optional<BlockId> arm_start_;
  std::uint32_t depth_ = 0;
  /// The least depth that a jump in the current compound statement goes to; 0 once a path has ended.
  std::uint32_t outermost_jump_ = 0;
  /// The first access of the outermost loop.
  std::optional<AccessId> loop_;
  const Stmt* stmt_ = nullptr;
  Point point_ = 0;
};

}  // namespace

FlowGraph build_flow_graph(const Subject& subject) { return FlowBuilder(subject).build(); }

}  // namespace polyc::borrow
