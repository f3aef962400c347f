#include "front/lower/captures.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>

#include "base/ir/build.h"
#include "front/lower/codes.h"
#include "front/syntax/ast.h"

namespace polyc::lower {
namespace {

using Path = std::vector<const Expr*>;

bool is_deref(const Expr* step) { return step->op == Op::Deref; }
bool is_shared_deref(const Expr* step) { return is_deref(step) && is_shared_ref(step->operand().type); }

/// Elements, and the fields of an enum, are never captured apart from the whole.
bool is_inseparable(const Expr* step) {
  return ir::picks_elements(step->op) || (step->op == Op::Field && is_enum(step->base().type));
}

void cut_before(Path& path, bool (*is_step)(const Expr*)) {
  path.erase(std::ranges::find_if(path, is_step), path.end());
}

/// A use that the borrow checker will refuse in the closure's body asks for no more than a read does.
CallMode mode_needed(const Path& path, Use use) {
  if (use.kind == Use::Kind::Move) return std::ranges::any_of(path, is_deref) ? CallMode::Fn : CallMode::FnOnce;
  return use.mutates() && std::ranges::none_of(path, is_shared_deref) ? CallMode::FnMut : CallMode::Fn;
}

Capture capture_for(Path path, CallMode needed, bool is_move) {
  cut_before(path, is_inseparable);
  if (is_move || needed == CallMode::FnOnce) {
    cut_before(path, is_deref);
    return {Capture::Kind::Value, *path.back()};
  }
  // Nothing is gained by capturing only a part of what a shared reference points to.
  const auto last_deref = std::find_if(path.rbegin(), path.rend(), is_deref);
  const Expr& place = last_deref != path.rend() && is_shared_deref(*last_deref) ? **last_deref : *path.back();
  return {needed == CallMode::FnMut ? Capture::Kind::Mutable : Capture::Kind::Shared, place};
}

const char* trait_name(CallMode mode) {
  if (mode == CallMode::Fn) return "Fn";
  return mode == CallMode::FnMut ? "FnMut" : "FnOnce";
}

class CaptureResolver {
 public:
  CaptureResolver(Context& context, const ClosureDef& closure, ir::Function& function)
      : context_(context), closure_(closure), function_(function) {}

  std::vector<Capture> run() {
    for_each_use(function_.body, [&](const Expr& place, Use use) {
      if (use.kind != Use::Kind::Inspect && is_outer_variable(root_of(place))) note_use(place, use);
    });
    std::erase_if(captures_, [](const Capture& capture) { return capture.place.type == nullptr; });
    by_variable_.clear();
    for (std::size_t i = 0; i < captures_.size(); ++i) captures_of(captures_[i].place).push_back(i);
    complete_closure();
    for (const auto& [trait, required_at] : closure_.required_of_captures) require_of_captures(*trait, required_at);
    drop_idle_inspections(function_.body);
    for_each_use(function_.body, [&](Expr& place, Use /*use*/) {
      if (is_outer_variable(root_of(place))) redirect(place);
    });
    for (ir::Ascription& ascription : function_.ascriptions) {
      redirect_ascribed(ascription.value);
      redirect_ascribed(ascription.target);
    }
    return std::move(captures_);
  }

 private:
  /// Whether a bound met the closure where it is written, and so decides its mode.
  bool is_mode_expected() const { return closure_.required_at == closure_.expr->span; }

  std::vector<std::size_t>& captures_of(const Expr& place) { return by_variable_[binding_of(root_of(place))]; }

  /// As the source would name it, without its derefs.
  std::string name_of(const Expr& place) {
    std::string name = context_.variable_names[binding_of(root_of(place))];
    for (const Expr* step : path_of(place)) {
      if (is_inseparable(step)) break;
      if (step->op != Op::Field) continue;
      const AdtDef* adt = adt_of(step->base().type);
      name += "." + (adt != nullptr ? adt->cases[0]->fields[step->field()].name : std::to_string(step->field()));
    }
    return name;
  }

  void note_use(const Expr& place, Use use) {
    const Path path = path_of(place);
    const CallMode needed = mode_needed(path, use);
    if (needed > closure_.required_mode) report_mode(place, use, needed);
    mode_ = std::max(mode_, needed);
    add(capture_for(path, needed, closure_.expr->as<ast::Closure>()->is_move));
  }

  /// Keeps no capture that lies inside another. One that a larger one replaces is left with no type.
  void add(Capture added) {
    std::vector<std::size_t>& siblings = captures_of(added.place);
    for (const std::size_t index : siblings) {
      Capture& known = captures_[index];
      if (!starts_with(added.place, known.place)) continue;
      known.kind = std::max(known.kind, added.kind);
      return;
    }
    std::erase_if(siblings, [&](std::size_t index) {
      if (!starts_with(captures_[index].place, added.place)) return false;
      added.kind = std::max(added.kind, std::exchange(captures_[index], {}).kind);
      return true;
    });
    siblings.push_back(captures_.size());
    captures_.push_back(std::move(added));
  }

  Diagnostic& report_use(const Expr& place, Use use) {
    const std::string name = name_of(place);
    const std::string what = fmt::format("a captured variable in an `{}` closure", trait_name(closure_.required_mode));
    if (use.kind == Use::Kind::Move) {
      return context_.error(codes::kCannotMoveOut, use.span, "cannot move out of `{}`, {}", name, what);
    }
    if (use.kind == Use::Kind::Assign) {
      return context_.error(codes::kCannotAssign, use.span, "cannot assign to `{}`, {}", name, what);
    }
    return context_.error(codes::kCannotBorrowMutably, use.span, "cannot borrow `{}` as mutable, as it is {}", name,
                          what);
  }

  void report_mode(const Expr& place, Use use, CallMode needed) {
    const char* required = trait_name(closure_.required_mode);
    const bool moves = needed == CallMode::FnOnce;
    if (is_mode_expected()) {
      report_use(place, use)
          .label(closure_head(*closure_.expr), fmt::format("this closure must implement `{}`", required));
    } else if (mode_ <= closure_.required_mode) {
      context_
          .error(codes::kClosureModeTooStrict, closure_head(*closure_.expr),
                 "expected a closure that implements the `{}` trait, but this closure only implements `{}`", required,
                 trait_name(needed))
          .label(use.span, fmt::format("it {} `{}` here", moves ? "moves" : "mutates", name_of(place)))
          .label(closure_.required_at, fmt::format("the requirement to implement `{}` derives from here", required));
    }
  }

  void complete_closure() {
    closure_.mode = is_mode_expected() ? std::max(mode_, closure_.required_mode) : mode_;
    for (const Capture& capture : captures_) {
      const Type type = capture.place.type;
      const bool is_mutable = capture.kind == Capture::Kind::Mutable;
      closure_.capture_types.push_back(capture.kind == Capture::Kind::Value ? type
                                                                            : context_.types.ref(type, is_mutable));
      closure_.capture_names.push_back(name_of(capture.place));
    }
    closure_.is_lowered = true;
    Type& self = function_.locals[1].type;
    if (closure_.mode != CallMode::FnOnce) self = context_.types.ref(self, closure_.mode == CallMode::FnMut);
  }

  void require_of_captures(const TraitDef& trait, Span required_at) {
    for (std::size_t i = 0; i < captures_.size(); ++i) {
      const Type type = closure_.capture_types[i];
      if (context_.implements(type, trait)) continue;
      context_.error(codes::kClosureLacksTrait, required_at, "this closure does not implement `{}`", trait.name)
          .label(captures_[i].place.span, fmt::format("it captures `{}` as `{}`, which isn't `{}`",
                                                      closure_.capture_names[i], to_string(type), trait.name));
      return;
    }
  }

  std::optional<std::size_t> holder_of(const Expr& place) {
    const auto& siblings = captures_of(place);
    const auto found =
        std::ranges::find_if(siblings, [&](std::size_t i) { return starts_with(place, captures_[i].place); });
    return found != siblings.end() ? std::optional(*found) : std::nullopt;
  }

  /// To mention a place doesn't capture it.
  void drop_idle_inspections(ir::Block& block) {
    std::erase_if(block, [&](const ir::Stmt& stmt) {
      return stmt.kind == StmtKind::Inspect && is_outer_variable(root_of(stmt.subject())) && !holder_of(stmt.subject());
    });
    for (ir::Stmt& stmt : block) {
      for (ir::Arm& arm : stmt.arms) drop_idle_inspections(arm.body);
    }
  }

  /// Nor does giving it a type.
  void redirect_ascribed(Expr& expr) {
    if (!is_outer_variable(root_of(expr))) {
      for (Expr& operand : expr.operands) redirect_ascribed(operand);
    } else if (holder_of(expr)) {
      redirect(expr);
    } else {
      expr = ir::make(Op::Zeroed, expr.type);
    }
  }

  void redirect(Expr& place) {
    const std::size_t index = holder_of(place).value();
    const Capture& capture = captures_[index];
    Expr self = through_references(at(place.span, ir::local(function_, 1)));
    Expr field = at(place.span, ir::field(closure_.capture_types[index], std::move(self), index));
    if (capture.kind != Capture::Kind::Value) field = ir::deref(std::move(field));
    place = rebased(place, path_of(capture.place).size() - 1, std::move(field));
  }

  Context& context_;
  const ClosureDef& closure_;
  ir::Function& function_;
  CallMode mode_ = CallMode::Fn;
  std::vector<Capture> captures_;
  std::unordered_map<NodeId, std::vector<std::size_t>> by_variable_;
};

}  // namespace

Span closure_head(const ast::Expr& closure) {
  const auto& form = *closure.as<ast::Closure>();
  Span head = closure.span;
  head.end = head.begin + (form.is_move ? sizeof("move ||") : sizeof("||")) - 1;
  if (!form.params.empty()) {
    const ast::ClosureParam& last = form.params.back();
    head.end = (last.type != nullptr ? last.type->span : last.pattern->span).end + 1;
  }
  head.end = std::min(head.end, form.body->span.begin);
  return head;
}

std::vector<Capture> resolve_captures(Context& context, const ClosureDef& closure, ir::Function& function) {
  return CaptureResolver(context, closure, function).run();
}

}  // namespace polyc::lower
