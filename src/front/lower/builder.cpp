#include "front/lower/builder.h"

#include <algorithm>
#include <memory>
#include <ranges>
#include <utility>

#include "base/ir/build.h"

namespace polyc::lower {
namespace {

// An origin's `part` is a count, a role, and a category: the kind of a statement, or one of these.
constexpr std::uint32_t kLabelCategory = 30;
constexpr std::uint32_t kLocalCategory = 31;
constexpr unsigned kCategoryBits = 5;
constexpr unsigned kRoleAndCategoryBits = 10;

/// A free constant is the same in every variant, but an associated one depends on its type.
bool is_associated(const Instance& constant) {
  const Def* parent = constant.def->parent;
  return parent != nullptr && (parent->kind == DefKind::Impl || parent->kind == DefKind::Trait);
}

bool is_operand(const Expr& value) {
  if (value.op == Op::Item) return value.instance != nullptr && !is_associated(*value.instance);
  return value.is_place() || value.op == Op::Constant || value.op == Op::Zeroed || value.op == Op::Move;
}

bool can_leave_constant(const Expr& place) {
  const Expr& root = root_of(place);
  if (root.op != Op::Item || (root.instance != nullptr && root.instance->def->as<ConstDef>()->is_static)) return false;
  const auto path = path_of(place);
  return std::ranges::all_of(path.begin() + 1, path.end(),
                             [](const Expr* step) { return step->op != Op::Deref && step->op != Op::Index; });
}

bool ends_path(StmtKind kind) {
  return kind == StmtKind::Break || kind == StmtKind::Continue || kind == StmtKind::Return || kind == StmtKind::Fault ||
         kind == StmtKind::Unreachable;
}

}  // namespace

Builder::Builder(Context& context, ir::Function& function)
    : context_(context), types_(context.types), function_(function), block_(&function.body) {}

ir::Origin Builder::next_origin(Site site, std::uint32_t category) {
  const std::uint32_t sort = (static_cast<std::uint32_t>(site.role) << kCategoryBits) | category;
  const std::uint32_t count = origin_counts_[(std::uint64_t{site.node} << kRoleAndCategoryBits) | sort]++;
  return {site.node, (count << kRoleAndCategoryBits) | sort};
}

Expr Builder::boolean(bool value) const { return ir::constant(types_.boolean(), value ? 1 : 0); }

Expr Builder::size(std::uint64_t value) const { return ir::constant(types_.usize(), value); }

Expr Builder::text(std::string words) const {
  return ir::text_constant(types_.simple(TypeKind::Text), std::move(words));
}

Expr Builder::unit() const { return ir::make(Op::Zeroed, types_.unit()); }

Expr Builder::consume(Expr place) {
  // Each use of a `const` is a new value, so there is nothing to leave behind.
  if (context_.is_copy(place.type) || can_leave_constant(place)) return place;
  Expr moved{.op = Op::Move, .type = place.type, .span = place.span};
  moved.operands.push_back(std::move(place));
  return moved;
}

Expr Builder::reference(Expr place, bool is_mutable) {
  // `&*r` is `r`, but a closure would capture the two differently.
  const bool copies = !is_mutable && place.op == Op::Deref && is_shared_ref(place.operand().type);
  if (copies && !is_outer_variable(root_of(place))) return at(place.span, std::move(place.operand()));
  Expr borrow{.op = Op::Ref, .type = types_.ref(place.type, is_mutable), .span = place.span};
  borrow.operands.push_back(std::move(place));
  return borrow;
}

Expr Builder::field(Expr place, std::uint32_t index, std::uint32_t case_number) {
  const Type type = context_.field_types(place.type, case_number)[index];
  const Span span = place.span;
  return at(span, ir::field(type, std::move(place), index, case_number));
}

Expr Builder::written(Type type, const Annotation& annotation) {
  return {.op = Op::Zeroed, .type = type, .annotation = &annotation};
}

Expr Builder::call(Instance callee, Type result, std::vector<Expr> args) {
  Expr made = ir::make(Op::Call, result, std::move(args));
  made.instance = std::make_shared<const Instance>(std::move(callee));
  return made;
}

Expr Builder::add_local(Site site, ir::Local local) {
  local.origin = next_origin(site, kLocalCategory);
  local.span = site.span;
  return at(site.span, ir::local(function_, ir::add_local(function_, std::move(local))));
}

Expr Builder::temporary(Site site, Type type) { return add_local(site, {.type = type}); }

Expr Builder::spill(Site site, Expr value) {
  Expr held = temporary(site, value.type);
  assign(site, held, std::move(value));
  return held;
}

Expr Builder::operand(Site site, Expr value) {
  return is_operand(value) ? std::move(value) : consume(spill(site, std::move(value)));
}

Expr Builder::tag(Site site, Expr place) {
  const Type type = context_.items.tag_type(*adt_of(place.type));
  const Span span = place.span;
  return spill(site.as(Role::Tag), at(span, ir::make(Op::Tag, type, {std::move(place)})));
}

Expr Builder::length(Site site, Expr place, bool is_tested) {
  const Span span = place.span;
  Expr read = at(span, ir::make(Op::Length, types_.usize(), {std::move(place)}));
  if (is_tested) read.mark_tested();
  return spill(site.as(Role::Length), std::move(read));
}

Expr Builder::compute(Site site, Op op, Expr left, Expr right) {
  const Type type = ir::is_comparison(op) ? types_.boolean() : left.type;
  return spill(site, ir::make(op, type, {std::move(left), std::move(right)}));
}

void Builder::emit(Site site, StmtKind kind, std::vector<Expr> operands) {
  emit(site, {.kind = kind, .operands = std::move(operands)});
}

void Builder::keep_annotations(Site site, const ir::Stmt& dropped) {
  for (const Expr& operand : dropped.operands) {
    ir::for_each_expr(operand, [&](const Expr& expr) {
      if (expr.annotation == nullptr || expr.op == Op::Invoke) return;
      const Type type =
          expr.op == Op::Call ? types_.named(TypeKind::FnItem, *expr.instance->def, expr.instance->args) : expr.type;
      const Expr named = expr.op == Op::Item ? expr : written(type, *expr.annotation);
      ascribe({named, named, false, site.span});
    });
  }
}

void Builder::emit(Site site, ir::Stmt stmt) {
  if (!is_reachable_) return keep_annotations(site, stmt);
  stmt.origin = next_origin(site, static_cast<std::uint32_t>(stmt.kind));
  stmt.span = site.span;
  for (Expr& operand : stmt.operands) {
    ir::for_each_expr(operand, [&](Expr& expr) {
      if (expr.span == Span{}) expr.span = site.span;
      if (expr.op == Op::Ref) note_borrow(expr.operand());
    });
  }
  is_reachable_ = !ends_path(stmt.kind);
  block_->push_back(std::move(stmt));
}

void Builder::assign(Site site, Expr place, Expr value) {
  const bool diverges = value.type->is(TypeKind::Never);
  ir::Stmt stmt{.kind = StmtKind::Assign};
  stmt.operands.reserve(2);
  stmt.operands.push_back(std::move(place));
  stmt.operands.push_back(std::move(value));
  emit(site, std::move(stmt));
  if (diverges) emit(site, StmtKind::Unreachable);
}

void Builder::ascribe(ir::Ascription ascription) {
  // Code that never runs moves no value, but its types must still be well-formed.
  if (!is_reachable_) ascription.value = ascription.target;
  function_.ascriptions.push_back(std::move(ascription));
}

void Builder::check(Site site, ir::CheckKind kind, std::vector<Expr> operands) {
  emit(site, {.kind = StmtKind::Check, .operands = std::move(operands), .check = kind});
}

void Builder::write(Site site, Expr place, Lang trait) {
  place = through_references(std::move(place));
  const Type type = place.type;
  if (type->is_scalar() || type->is(TypeKind::Text)) {
    emit(site, StmtKind::Write, {std::move(place)});
    return;
  }
  Expr self = operand(site, reference(std::move(place), false));
  spill(site, call(context_.method(trait, "fmt", {type}), types_.unit(), {std::move(self)}));
}

bool Builder::add_arm(ir::Stmt& stmt, std::vector<Expr> values, const Emit& body) {
  ir::Block statements;
  ir::Block* outer = std::exchange(block_, &statements);
  const bool was_reachable = is_reachable_;
  if (body) body();
  block_ = outer;
  stmt.arms.push_back({std::move(values), std::move(statements)});
  return std::exchange(is_reachable_, was_reachable);
}

void Builder::branch(Site site, Expr condition, const Emit& then, const Emit& otherwise) {
  ir::Stmt stmt{.kind = StmtKind::If, .operands = {std::move(condition)}};
  const bool then_ends = add_arm(stmt, {}, then);
  const bool otherwise_ends = add_arm(stmt, {}, otherwise);
  emit(site, std::move(stmt));
  is_reachable_ = then_ends || otherwise_ends;
}

void Builder::choose(Site site, Expr value, std::vector<SwitchArm> arms) {
  if (arms.empty() || !arms.back().values.empty()) arms.push_back({{}, [&] { emit(site, StmtKind::Unreachable); }});
  ir::Stmt stmt{.kind = StmtKind::Switch, .operands = {std::move(value)}};
  bool some_arm_ends = false;
  for (SwitchArm& arm : arms) some_arm_ends = add_arm(stmt, std::move(arm.values), arm.body) || some_arm_ends;
  emit(site, std::move(stmt));
  is_reachable_ = some_arm_ends;
}

void Builder::short_circuit(Site site, const Expr& result, bool decisive, std::size_t count,
                            const std::function<void(std::size_t, const Expr&)>& part) {
  if (count == 0) return assign(site, result, boolean(!decisive));
  // As `(a && b) && c`, so that the depth doesn't grow with the count.
  Expr so_far = count == 1 ? result : temporary(site, types_.boolean());
  part(0, so_far);
  for (std::size_t i = 1; i < count; ++i) {
    Expr next = i + 1 == count ? result : temporary(site, types_.boolean());
    const Emit decided = [&] { assign(site, next, boolean(decisive)); };
    const Emit undecided = [&] { part(i, next); };
    branch(site, so_far, decisive ? decided : undecided, decisive ? undecided : decided);
    so_far = std::move(next);
  }
}

ir::LabelId Builder::add_label(Site site, std::string name) {
  is_left_by_break_.push_back(false);
  return ir::add_label(function_, {std::move(name), next_origin(site, kLabelCategory)});
}

void Builder::enclose(Site site, ir::Stmt head, const Emit& body) {
  const StmtKind kind = head.kind;
  const ir::LabelId label = head.label;
  const bool has_label = ir::has_label(head);
  const bool body_ends = add_arm(head, {}, [&] {
    body();
    if (!has_label) return;
    const auto length = std::ssize(*block_);
    const bool reaches_end = std::exchange(is_reachable_, true);
    end_storage_after({StmtKind::Continue, label});
    std::ranges::rotate(*block_, block_->begin() + length);
    is_reachable_ = reaches_end;
  });
  emit(site, std::move(head));
  if (kind == StmtKind::Block) is_reachable_ = body_ends || is_left_by_break_[label];
  if (kind == StmtKind::Loop) is_reachable_ = is_left_by_break_[label];
  if (has_label) end_storage_after({StmtKind::Break, label});
}

void Builder::block(Site site, const std::function<void(ir::LabelId)>& body) {
  const ir::LabelId label = add_label(site);
  enclose(site, {.kind = StmtKind::Block, .label = label}, [&] { body(label); });
}

void Builder::jump(Site site, StmtKind kind, ir::LabelId label, std::size_t kept) {
  if (!is_reachable_) return;
  if (kind == StmtKind::Break) is_left_by_break_[label] = true;
  for (std::size_t left = kept; left < scopes_.size(); ++left) scopes_[left].jumps_out.emplace(kind, label);
  emit(site, {.kind = kind, .label = label});
}

std::span<ir::Stmt> Builder::record(const Emit& body) {
  const std::size_t first = block_->size();
  body();
  return std::span(*block_).subspan(first);
}

void Builder::scope(Site site, ScopeKind kind, const Emit& body) {
  if (site.span.end > site.span.begin) site.span.begin = site.span.end - 1;
  scopes_.push_back({.end = site, .kind = kind});
  body();
  end_storage(site, scopes_.back().locals);
  for (const Jump& jump : scopes_.back().jumps_out) left_by_[jump].emplace_back(site, scopes_.back().borrowed);
  for (const ir::LocalId id : scopes_.back().locals) unborrowed_.erase(id);
  scopes_.pop_back();
}

std::size_t Builder::temporary_scope() const {
  std::size_t index = scopes_.size() - 1;
  while (scopes_[index].kind != ScopeKind::Temporaries) --index;
  return index;
}

void Builder::begin_storage(Site site, const Expr& local, std::size_t scope) {
  if (!is_reachable_) return;
  emit(site, StmtKind::Live, {local});
  adopt(local, scope);
}

void Builder::adopt(const Expr& local, std::size_t scope) {
  scopes_[scope].locals.push_back(local.local_id());
  unborrowed_.emplace(local.local_id(), scope);
}

void Builder::note_borrow(const Expr& place) {
  const Expr& root = root_of(place);
  if (root.op != Op::Local) return;
  if (const auto owner = unborrowed_.extract(root.local_id())) {
    scopes_[owner.mapped()].borrowed.push_back(root.local_id());
  }
}

// To end locals at every jump would take quadratic room. Only the borrowed ones matter, and it does no harm to end them
// again on other paths.
void Builder::end_storage_after(Jump jump) {
  const auto left = left_by_.extract(jump);
  if (!left) return;
  for (const auto& [end, borrowed] : left.mapped()) end_storage(end, borrowed);
}

void Builder::end_storage(Site site, std::span<const ir::LocalId> locals) {
  for (const ir::LocalId id : std::views::reverse(locals)) emit(site, StmtKind::Dead, {ir::local(function_, id)});
}

}  // namespace polyc::lower
