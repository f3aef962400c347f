#include "middle/merge/closures.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/ir/build.h"
#include "base/ir/derive.h"
#include "base/ir/queries.h"
#include "base/ir/rewrite.h"
#include "base/ir/usage.h"
#include "base/model/record.h"
#include "base/support/hash.h"
#include "middle/analysis/inliner.h"
#include "middle/merge/addresses.h"
#include "middle/merge/frame.h"
#include "middle/merge/structure.h"

namespace polyc::middle::merge {
namespace {

using ir::Expr;
using ir::LocalId;
using ir::Op;
using ir::Stmt;

/// Closures that each call the next one twice would otherwise grow without end.
constexpr std::size_t kMaxOpenedLocals = 4096;

/// The origin that `inner` has in the copy of its function that stands for the call at `call`.
ir::Origin within(ir::Origin call, ir::Origin inner) {
  return ir::derive(inner, ir::Addition::Instantiation,
                    static_cast<std::uint32_t>(combine_hashes(call.node, call.part)));
}

class CallOpener {
 public:
  CallOpener(ir::Function& member, const UnlikeTypes& unlike) : member_(member), unlike_(unlike) {}

  /// Callers come first, so that a closure keeps its lines inside the library's code, which takes the call's.
  void open(ir::Block& block) {
    for (Stmt& stmt : std::exchange(block, {})) {
      if (const Expr* call = call_in(stmt); call != nullptr && must_open(*call->function)) {
        ir::Block copy = written_out(std::move(stmt));
        open(copy);
        append(block, std::move(copy));
        continue;
      }
      for (ir::Arm& arm : stmt.arms) open(arm.body);
      block.push_back(std::move(stmt));
    }
  }

 private:
  /// A user's function stays one, and opens the closures that it is given when it is merged itself.
  bool must_open(const ir::Function& callee) const {
    const bool has_no_name = is_supplied(callee) || callee.source.def->as<ClosureDef>() != nullptr;
    if (!has_no_name || !callee.variants.empty() || member_.locals.size() > kMaxOpenedLocals) return false;
    const auto leads_to_closure = [&](const ir::Local& local) { return unlike_.leads_to_closure(local.type); };
    return std::any_of(callee.locals.begin(), callee.locals.begin() + callee.param_count + 1, leads_to_closure) &&
           size_of_large_locals(callee) == 0;
  }

  ir::Block written_out(Stmt call) {
    const ir::Function& callee = *call.value().function;
    const ir::Origin origin = call.origin;
    const std::size_t first_local = member_.locals.size();
    const std::size_t first_label = member_.labels.size();
    ir::Block copy = inline_call(member_, std::move(call), callee);
    for (std::size_t i = 0; i < callee.locals.size(); ++i) {
      ir::Local& local = member_.locals[first_local + i];
      if (!is_supplied(callee)) local = callee.locals[i];
      local.origin = within(origin, callee.locals[i].origin);
    }
    for (std::size_t i = 0; i < callee.labels.size(); ++i) {
      member_.labels[first_label + i].origin = within(origin, callee.labels[i].origin);
    }
    member_.labels.back().origin = within(origin, origin);
    ir::for_each_stmt(copy, [&](Stmt& stmt) { stmt.origin = within(origin, stmt.origin); });
    return copy;
  }

  ir::Function& member_;
  const UnlikeTypes& unlike_;
};

/// Replaces some records by a local for each field.
class RecordSplitter {
 public:
  RecordSplitter(ir::Function& member, const UnlikeTypes& unlike) : member_(member), unlike_(unlike) {}

  /// Says whether there was any record left to split.
  bool split() {
    const std::vector<LocalId> chosen = choose();
    if (chosen.empty()) return false;
    usage_ = ir::count_usage(member_);
    parts_.assign(member_.locals.size(), {});
    ir::Block start;
    for (const LocalId id : chosen) add_parts(id, start);
    rewrite_stmts(member_.body, [&](Stmt& stmt, ir::Block& out) { rewrite(std::move(stmt), out); });
    member_.body.insert(member_.body.begin(), start.begin(), start.end());
    return true;
  }

 private:
  std::vector<LocalId> choose() const {
    std::set<LocalId> opened;
    std::set<LocalId> lent;
    ir::for_each_expr_in(member_.body, [&](const Expr& expr) {
      if (expr.op != Op::Ref && expr.op != Op::Field) return;
      if (expr.operands[0].op == Op::Local) (expr.op == Op::Ref ? lent : opened).insert(expr.operands[0].local_id());
    });
    std::vector<LocalId> chosen;
    std::ranges::copy_if(opened, std::back_inserter(chosen), [&](LocalId id) {
      const Type type = member_.locals[id].type;
      return id != 0 && !lent.contains(id) && !receivers_.contains(id) && !type->record->is_enum() &&
             unlike_.leads_to_closure(type);
    });
    return chosen;
  }

  void add_parts(LocalId id, ir::Block& start) {
    const ir::Local whole = member_.locals[id];
    for (const RecordField& field : whole.type->record->cases[0].fields) {
      // By name, since one variant's closure may capture what another's doesn't.
      const auto name = static_cast<std::uint32_t>(std::hash<std::string>()(field.name));
      parts_[id].push_back(temporary(field.type, ir::derive(whole.origin, ir::Addition::Field, name), whole.span));
    }
    if (!ir::is_parameter(member_, id)) return;
    receivers_.insert(id);
    unpack(id, ir::local(member_, id), {.origin = whole.origin, .span = whole.span}, start);
  }

  Expr temporary(Type type, ir::Origin origin, Span span) {
    return ir::local(member_, ir::add_local(member_, {.type = type, .origin = origin, .span = span}));
  }

  const std::vector<Expr>* parts_of(const Expr& expr) const {
    const bool is_chosen = expr.op == Op::Local && expr.local_id() < parts_.size() && !parts_[expr.local_id()].empty();
    return is_chosen ? &parts_[expr.local_id()] : nullptr;
  }

  bool may_read(const Expr& value, LocalId id) const {
    return ir::is_local(value, id) || (value.op == Op::Deref && usage_[id].is_borrowed) ||
           std::ranges::any_of(value.operands, [&](const Expr& operand) { return may_read(operand, id); });
  }

  /// Sets the parts of the local `id` from `source`, which is an `Aggregate` or a place.
  void unpack(LocalId id, const Expr& source, const Stmt& model, ir::Block& out) const {
    for (std::size_t i = 0; i < parts_[id].size(); ++i) {
      const Expr& part = parts_[id][i];
      Expr value = source.op == Op::Aggregate ? source.operands[i] : ir::field(part.type, source, i);
      out.push_back(ir::assignment(model.origin, model.span, part, std::move(value)));
    }
  }

  void rewrite(Stmt stmt, ir::Block& out) {
    if (stmt.kind != ir::StmtKind::Assign || parts_of(stmt.target()) == nullptr) {
      add(std::move(stmt), out);
      return;
    }
    const Expr whole = stmt.target();
    const Stmt model = stmt_like(stmt, stmt.kind);
    if ((stmt.value().op == Op::Aggregate || stmt.value().is_place()) && !may_read(stmt.value(), whole.local_id())) {
      ir::Block copies;
      unpack(whole.local_id(), stmt.value(), model, copies);
      for (Stmt& copy : copies) add(std::move(copy), out);
      return;
    }
    use_parts(stmt.value(), model, out);
    const Expr receiver = temporary(whole.type, ir::derive(model.origin, ir::Addition::Result), model.span);
    receivers_.insert(receiver.local_id());
    stmt.target() = receiver;
    out.push_back(std::move(stmt));
    unpack(whole.local_id(), receiver, model, out);
  }

  void add(Stmt stmt, ir::Block& out) {
    for (Expr& operand : stmt.operands) use_parts(operand, stmt, out);
    out.push_back(std::move(stmt));
  }

  /// A record that is read whole is put together again first.
  void use_parts(Expr& expr, const Stmt& model, ir::Block& out) {
    if (const auto* parts = expr.op == Op::Field ? parts_of(expr.base()) : nullptr) {
      expr = (*parts)[expr.field()];
    } else if (const auto* all = parts_of(expr)) {
      Expr value = ir::aggregate(expr.type, *all);
      expr = temporary(expr.type, ir::derive(model.origin, ir::Addition::Operand), model.span);
      out.push_back(ir::assignment(model.origin, model.span, expr, std::move(value)));
    } else {
      for (Expr& operand : expr.operands) use_parts(operand, model, out);
    }
  }

  ir::Function& member_;
  const UnlikeTypes& unlike_;
  std::vector<ir::LocalUsage> usage_;
  std::set<LocalId> receivers_;           ///< They get a record whole, only to hand out its fields.
  std::vector<std::vector<Expr>> parts_;  ///< By local, for those that are being split.
};

}  // namespace

bool open_closures(ir::Function& member, const UnlikeTypes& unlike) {
  const std::size_t locals = member.locals.size();
  // Inlined in turn, it would take the closures' lines from them.
  if (!is_supplied(member)) CallOpener(member, unlike).open(member.body);
  const bool has_opened = member.locals.size() != locals;
  RecordSplitter splitter(member, unlike);
  // Each opens the way for the other: a record is lent until the references to it are gone, and holds further ones.
  bool changed = true;
  while (changed) {
    changed = forward_addresses(member, unlike);
    changed |= splitter.split();
  }
  return has_opened;
}

}  // namespace polyc::middle::merge
