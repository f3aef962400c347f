// Runs the kernel on values that say only whether they vary and where they point. It takes every arm of a branch,
// repeats a loop until its head settles, and walks a callee anew for each call.
#include "middle/analysis/uniformity.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <ranges>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "base/ir/calls.h"
#include "base/ir/queries.h"
#include "base/ir/usage.h"
#include "base/model/record.h"
#include "middle/analysis/leaves.h"
#include "middle/analysis/uniformity_store.h"

namespace polyc::middle {
namespace uniformity {
namespace {

using ir::Expr;
using ir::Op;
using ir::Stmt;
using ir::StmtKind;

/// In statements. Past it, calls aren't entered and loops aren't repeated, which keeps the time linear.
constexpr std::size_t kMaxWalked = 400'000;

Leaf scalar(bool varies) { return {true, varies}; }
bool any_varies(const Leaves& value) { return std::ranges::any_of(value, &Leaf::varies); }

void include(Leaves& whole, std::size_t first, const Leaves& part) {
  for (std::size_t i = 0; i < part.size() && first + i < whole.size(); ++i) whole[first + i].include(part[i]);
}

Leaves varying_if(bool varies, Leaves value) {
  for (Leaf& leaf : value) leaf.varies |= varies && leaf.is_set;
  return value;
}

struct Place {
  std::set<Target> targets;
  bool address_varies = false;
  bool length_varies = false;

  void step_in(std::uint32_t leaves, bool is_exact) {
    for (const Target& target : std::exchange(targets, {})) {
      targets.insert({target.first + leaves, target.is_exact && is_exact});
    }
  }
};

struct CallResult {
  Leaves value;
  std::shared_ptr<const Uniformity> uniformity;
};

/// What the walks of one kernel's calls share.
struct Machine {
  int rounds = 0;
  Store store = {};
  LeafLayouts layouts = {};
  std::size_t walked = 0;
  /// Of the calls that can't reach their callers' locals, by which leaves of their arguments vary.
  std::map<std::pair<const ir::Function*, std::vector<bool>>, CallResult> results = {};
};

/// One call of one function.
class CallWalk {
 public:
  CallWalk(Machine& machine, const ir::Function& function)
      : machine_(machine), store_(machine.store), function_(function) {}

  CallResult run(const std::vector<Leaves>& arguments) {
    Address count = 0;
    for (const ir::Local& local : function_.locals) {
      offsets_.push_back(count);
      count += count_of(local.type);
    }
    frame_ = store_.push_frame(count);
    for (ir::LocalId id = 1; id <= arguments.size(); ++id) store(place_of(id), arguments[id - 1]);
    Scope body = {StmtKind::Return};
    if (walk_in(body, function_.body)) store_.arrive(body.end);
    store_.resume(body.end);
    Leaves result = load(place_of(0), count_of(function_.result_type()));
    store_.pop_frame(frame_);
    return {std::move(result), std::make_shared<const Uniformity>(std::move(found_))};
  }

 private:
  /// Code at whose end the cells that entered it together are together again.
  struct Scope {
    StmtKind left_by = StmtKind::Unreachable;  ///< The jump that leads to its end, if one does.
    const Stmt* owner = nullptr;
    Store::Junction end = {};
  };

  // Each of these says whether what follows can be reached.

  bool walk_in(Scope& scope, const ir::Block& block) {
    scopes_.push_back(&scope);
    const bool goes_on = std::ranges::all_of(block, [&](const Stmt& stmt) { return walk(stmt); });
    scopes_.pop_back();
    return goes_on;
  }

  bool walk_to_end(Scope scope) {
    if (walk_in(scope, scope.owner->body())) store_.arrive(scope.end);
    return store_.resume(scope.end);
  }

  bool walk(const Stmt& stmt) {
    ++machine_.walked;
    switch (stmt.kind) {
      case StmtKind::Assign: assign(stmt.target(), value(stmt.value())); return true;
      case StmtKind::If:
      case StmtKind::Switch:
      case StmtKind::Dispatch: return walk_branch(stmt);
      case StmtKind::Block: return walk_to_end({StmtKind::Break, &stmt});
      case StmtKind::Loop:
      case StmtKind::For: return walk_loop(stmt);
      case StmtKind::Break:
      case StmtKind::Continue:
      case StmtKind::Return: jump(stmt); return false;
      case StmtKind::Fault:
      case StmtKind::Unreachable: return false;
      default: operands_vary(stmt.operands); return true;
    }
  }

  bool walk_branch(const Stmt& branch) {
    Scope scope = {.end = {.is_divergent = note_condition(branch, operands_vary(branch.operands))}};
    if (branch.kind == StmtKind::Switch && !ir::is_exhaustive(branch)) store_.arrive(scope.end);
    for (const ir::Arm& arm : branch.arms) {
      Store::Junction start;
      store_.arrive(start);
      if (walk_in(scope, arm.body)) store_.arrive(scope.end);
      store_.resume(start);
    }
    return store_.resume(scope.end);
  }

  bool walk_loop(const Stmt& loop) {
    const bool is_counted = loop.kind == StmtKind::For;
    const Leaves start = is_counted ? value(loop.start()) : Leaves();
    const bool bounds_vary = note_condition(loop, is_counted && (any_varies(value(loop.end())) || start[0].varies));
    if (!bounds_vary) found_.even_loops.insert(&loop);
    Scope scope = {StmtKind::Break, &loop, {.is_divergent = bounds_vary}};
    scopes_.push_back(&scope);
    Store::Junction head;
    store_.arrive(head);
    for (int round = 1;; ++round) {
      if (is_counted) {
        assign(loop.counter(), start);
        store_.arrive(scope.end);
      }
      if (!walk_to_end({StmtKind::Continue, &loop})) break;
      // Only a second round shows that the cells that leave in different rounds take different values along.
      const bool is_settled = !store_.arrive(head) && round > 1;
      if (is_settled || round == machine_.rounds || machine_.walked > kMaxWalked) break;
      store_.resume(head);
    }
    scopes_.pop_back();
    return store_.resume(scope.end);
  }

  /// Only some cells make a jump if they have gone different ways in a scope that it leaves.
  void jump(const Stmt& stmt) {
    if (!stmt.operands.empty()) store(place_of(0), value(stmt.value()));
    bool is_divergent = false;
    for (Scope* scope : std::views::reverse(scopes_)) {
      if (is_divergent && scope->left_by == StmtKind::Break) found_.even_loops.erase(scope->owner);
      if (scope->left_by == stmt.kind && (scope->owner == nullptr || scope->owner->label == stmt.label)) {
        store_.arrive(scope->end);
        scope->end.is_divergent |= is_divergent;
        return;
      }
      is_divergent |= scope->end.is_divergent;
    }
  }

  /// The last visit counts, as each starts from all that the earlier ones found.
  bool note_condition(const Stmt& stmt, bool varies) {
    if (varies) {
      found_.uniform_conditions.erase(&stmt);
      found_.even_loops.erase(&stmt);
    } else {
      found_.uniform_conditions.insert(&stmt);
    }
    return varies;
  }

  bool operands_vary(std::span<const Expr> operands) {
    bool varies = false;
    for (const Expr& operand : operands) varies |= any_varies(value(operand));
    return varies;
  }

  Leaves value(const Expr& expr) {
    if (expr.is_place()) return load(locate(expr), count_of(expr.type));
    switch (expr.op) {
      case Op::Zeroed: return Leaves(count_of(expr.type));
      case Op::Ref: return reference_to(locate(expr.operand()), expr.type);
      case Op::Unsize: return {value(expr.operand())[0], scalar(false)};
      case Op::Length: return {scalar(locate(expr.operand()).length_varies)};
      case Op::Tag: return load(locate(expr.operand()), 1);
      case Op::Aggregate:
      case Op::Repeat: return aggregate(expr);
      case Op::Select:
      case Op::And:
      case Op::Or: return lazy_value(expr);
      case Op::Call: return call(expr);
      default: break;
    }
    if (ir::has_hidden_effects(expr)) return opaque_call(expr, arguments_of(expr));
    const bool is_vote = expr.is(ir::Intrinsic::whole_warp);
    return Leaves(count_of(expr.type), scalar(operands_vary(expr.operands) && !is_vote));
  }

  static Leaves reference_to(Place place, Type type) {
    Leaves reference = {{true, place.address_varies, std::move(place.targets)}};
    if (type->is_slice_ref()) reference.push_back(scalar(place.length_varies));
    return reference;
  }

  Leaves aggregate(const Expr& expr) {
    const LeafLayout& layout = machine_.layouts.of(expr.type);
    const bool is_record = expr.type->is(TypeKind::Record);
    Leaves whole(layout.count);
    if (is_record && expr.type->record->is_enum()) whole[0] = scalar(false);
    for (std::size_t i = 0; i < expr.operands.size(); ++i) {
      include(whole, is_record ? layout.first_of_field[expr.case_number()][i] : 0, value(expr.operands[i]));
    }
    return whole;
  }

  Leaves lazy_value(const Expr& expr) {
    Store::Junction end = {.is_divergent = any_varies(value(expr.operands[0]))};
    Leaves result(count_of(expr.type));
    store_.arrive(end);
    for (const Expr& side : std::span(expr.operands).subspan(1)) include(result, 0, value(side));
    store_.arrive(end);
    store_.resume(end);
    return varying_if(end.is_divergent, std::move(result));
  }

  std::vector<Leaves> arguments_of(const Expr& expr) {
    std::vector<Leaves> arguments;
    for (const Expr& operand : expr.operands) arguments.push_back(value(operand));
    return arguments;
  }

  Leaves call(const Expr& expr) {
    const std::vector<Leaves> arguments = arguments_of(expr);
    if (ir::is_only_for_cpu(*expr.function)) return Leaves(count_of(expr.type));
    std::pair<const ir::Function*, std::vector<bool>> key = {expr.function, {}};
    bool reaches_locals = false;
    for (const Leaf& leaf : std::views::join(arguments)) {
      key.second.insert(key.second.end(), {leaf.is_set, leaf.varies});
      reaches_locals |= !leaf.targets.empty();
    }
    const auto known = reaches_locals ? machine_.results.end() : machine_.results.find(key);
    const bool is_new = known == machine_.results.end();
    if (is_new && machine_.walked > kMaxWalked) {
      found_.callees.erase(&expr);
      return opaque_call(expr, arguments);
    }
    CallResult result = is_new ? CallWalk(machine_, *expr.function).run(arguments) : known->second;
    if (is_new && !reaches_locals) machine_.results.emplace(std::move(key), result);
    found_.callees[&expr] = std::move(result.uniformity);
    return std::move(result.value);
  }

  /// Its result varies, and so does what it is lent.
  Leaves opaque_call(const Expr& expr, const std::vector<Leaves>& arguments) {
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const Type type = expr.operands[i].type;
      if (!type->is(TypeKind::Ref) || !type->is_mutable) continue;
      const Place lent = {arguments[i][0].targets, true};
      store(lent, load(lent, count_of(type->pointee())));
    }
    return Leaves(count_of(expr.type), scalar(true));
  }

  Place locate(const Expr& expr) {
    if (expr.op == Op::Local) return place_of(expr.local_id());
    if (expr.op == Op::Global) return {};
    if (!expr.is_place()) return {.address_varies = any_varies(value(expr))};
    if (expr.op == Op::Deref) {
      Leaves reference = value(expr.operand());
      return {std::move(reference[0].targets), reference[0].varies, reference.size() > 1 && reference[1].varies};
    }
    Place place = locate(expr.base());
    if (expr.op == Op::Field) {
      const LeafLayout& layout = machine_.layouts.of(expr.base().type);
      place.step_in(layout.first_of_field[expr.case_number()][expr.field()], !layout.fields_overlap);
      return place;
    }
    const bool start_varies = expr.op == Op::Element ? place.length_varies : any_varies(value(expr.operands[1]));
    place.step_in(0, false);
    place.address_varies |= start_varies;
    place.length_varies =
        expr.op == Op::Subslice && (any_varies(value(expr.end())) || start_varies) && expr.type->is(TypeKind::Slice);
    return place;
  }

  Place place_of(ir::LocalId id) const { return {{{frame_.first + offsets_[id]}}}; }

  Leaves load(const Place& place, std::uint32_t count) const {
    Leaves loaded(count, place.targets.empty() ? scalar(false) : Leaf());
    for (const Target& target : place.targets) {
      for (std::uint32_t i = 0; i < count; ++i) loaded[i].include(store_.read(target.first + i));
    }
    return varying_if(place.address_varies, std::move(loaded));
  }

  void store(const Place& place, const Leaves& value) {
    for (const Target& target : place.targets) {
      Address address = target.first;
      for (Leaf& leaf : varying_if(place.address_varies, value)) {
        if (!target.is_exact || place.targets.size() > 1) leaf.include(store_.read(address));
        store_.write(address++, std::move(leaf));
      }
    }
  }

  void assign(const Expr& place, const Leaves& value) { store(locate(place), value); }
  std::uint32_t count_of(Type type) const { return machine_.layouts.of(type).count; }

  Machine& machine_;
  Store& store_;
  const ir::Function& function_;
  Store::FrameMark frame_;
  std::vector<Address> offsets_;  ///< By local, from the start of the frame.
  std::vector<Scope*> scopes_;
  Uniformity found_;
};

/// A reference to a new `Space`, in which the cell's position varies and the sizes don't.
Leaves space_argument(Type type, Store& store) {
  const std::vector<RecordField>& fields = type->pointee()->record->cases[0].fields;
  const Address first = store.push_frame(fields.size()).first;
  Address address = first;
  for (const RecordField& field : fields) {
    store.write(address++, scalar(field.name != "width" && field.name != "height" && field.name != "depth"));
  }
  return {{true, false, {{first}}}};
}

Uniformity walk_kernel(const ir::Kernel& kernel, int rounds, RowLengths rows) {
  Machine machine = {rounds};
  std::vector<Leaves> arguments;
  for (const ir::KernelParam& param : kernel.params) {
    const Type type = kernel.function->locals[arguments.size() + 1].type;
    if (param.kind == ParamKind::Space) {
      arguments.push_back(space_argument(type, machine.store));
      continue;
    }
    // A cell has its own address for an element or a row.
    Leaves& argument = arguments.emplace_back(machine.layouts.of(type).count, scalar(false));
    if (properties_of(param.kind).differs_by_cell()) argument[0].varies = true;
    if (properties_of(param.kind).is_row() && rows == RowLengths::Ragged) argument.back().varies = true;
  }
  const CallResult result = CallWalk(machine, *kernel.function).run(arguments);
  return machine.store.has_given_up() ? Uniformity() : *result.uniformity;
}

}  // namespace
}  // namespace uniformity

bool Uniformity::condition_varies(const ir::Stmt& stmt) const { return !uniform_conditions.contains(&stmt); }

const Uniformity& Uniformity::in_callee(const ir::Expr& call) const {
  static const Uniformity kUnreached;
  const auto callee = callees.find(&call);
  return callee == callees.end() ? kUnreached : *callee->second;
}

Uniformity find_uniformity(const ir::Kernel& kernel, int rounds, RowLengths rows) {
  return uniformity::walk_kernel(kernel, rounds, rows);
}

}  // namespace polyc::middle
