#include "middle/plan/element_use.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>

#include "base/ir/queries.h"
#include "base/ir/usage.h"
#include "base/model/record.h"

namespace polyc::middle::plan {
namespace {

using ir::Op;

/// Follows one call of a function.
class UseFinder {
 public:
  struct Part {
    std::uint64_t start;
    std::uint64_t size;

    ElementUse::Bytes bytes() const { return ~(~ElementUse::Bytes() << size) << start; }
  };

  UseFinder(ElementUse& use, bool is_in_loop) : use_(use), is_in_loop_(is_in_loop) {}

  void bind(ir::LocalId reference, Part part) { targets_.insert_or_assign(reference, part); }

  void visit(const ir::Block& block) {
    for (const ir::Stmt& stmt : block) {
      if (stmt.kind == ir::StmtKind::Assign) {
        visit_assignment(stmt.target(), stmt.value());
        continue;
      }
      for (const ir::Expr& operand : stmt.operands) visit(operand);
      if (stmt.kind == ir::StmtKind::If || stmt.kind == ir::StmtKind::Switch) {
        visit_arms(stmt);
        continue;
      }
      const bool was_in_loop = is_in_loop_;
      is_in_loop_ |= ir::is_loop(stmt);
      for (const ir::Arm& arm : stmt.arms) visit(arm.body);
      is_in_loop_ = was_in_loop;
    }
  }

 private:
  void visit_arms(const ir::Stmt& branch) {
    const bool was_sure = use_.is_sure;
    bool all_touch = ir::is_exhaustive(branch);
    for (const ir::Arm& arm : branch.arms) {
      use_.is_sure = false;
      visit(arm.body);
      all_touch &= use_.is_sure || (!arm.body.empty() && info_of(arm.body.back().kind).flow == ir::Flow::Ends);
    }
    use_.is_sure = was_sure || all_touch;
  }

  void visit_assignment(const ir::Expr& target, const ir::Expr& value) {
    if (const auto part = target_of(value); part && target.op == Op::Local) return bind(target.local_id(), *part);
    visit(value);
    if (const auto part = part_of(target)) {
      use_.written |= part->bytes();
      use_.is_sure = true;
    }
  }

  void visit(const ir::Expr& expr) {
    if (expr.op == Op::Length) return;
    if (expr.op == Op::Call) return visit_call(expr);
    const std::optional<Part> escaping = target_of(expr);
    if (const auto part = escaping ? escaping : part_of(expr)) {
      use_.read |= part->bytes() & ~use_.written;
      use_.is_sure = true;
      if (escaping && expr.type->is_mutable) use_.written |= part->bytes();
      return;
    }
    for (const ir::Expr& operand : expr.operands) visit(operand);
  }

  void visit_call(const ir::Expr& call) {
    UseFinder callee(use_, is_in_loop_);
    for (ir::LocalId i = 0; i < call.operands.size(); ++i) {
      if (const auto part = target_of(call.operands[i])) {
        callee.bind(i + 1, *part);
      } else {
        visit(call.operands[i]);
      }
    }
    if (!callee.targets_.empty()) callee.visit(call.function->body);
  }

  std::optional<Part> target_of(const ir::Expr& reference) const {
    if (reference.op == Op::Ref) return part_of(reference.operand());
    if (reference.op == Op::Unsize) return target_of(reference.operand());
    const auto found = reference.op == Op::Local ? targets_.find(reference.local_id()) : targets_.end();
    return found == targets_.end() ? std::nullopt : std::optional(found->second);
  }

  std::optional<Part> part_of(const ir::Expr& place) const {
    if (place.op == Op::Deref) return target_of(place.operand());
    const std::optional<Part> whole = ir::is_part(place.op) ? part_of(place.base()) : std::nullopt;
    if (!whole || place.op == Op::Subslice) return whole;
    const std::uint64_t size = size_of(place.type);
    if (place.op == Op::Field) {
      const Type outer = place.base().type;
      // In a loop, it stands for all the elements of an array.
      if (whole->size != size_of(outer)) return whole;
      return Part{whole->start + outer->record->cases[place.case_number()].fields[place.field()].offset, size};
    }
    if (place.op == Op::Index && place.index().op == Op::Constant) {
      return Part{whole->start + std::min(place.index().bits(), whole->size) * size, size};
    }
    return is_in_loop_ ? *whole : Part{whole->start, size};
  }

  ElementUse& use_;
  bool is_in_loop_;
  std::map<ir::LocalId, Part> targets_;
};

}  // namespace

ElementUse guess_element_use(const ir::Function& kernel, ir::LocalId param) {
  ElementUse use;
  UseFinder finder(use, false);
  finder.bind(param, {0, size_of(kernel.locals[param].type->pointee())});
  finder.visit(kernel.body);
  return use;
}

}  // namespace polyc::middle::plan
