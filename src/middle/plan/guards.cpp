#include <utility>

#include "base/ir/build.h"
#include "base/ir/queries.h"
#include "base/ir/rewrite.h"
#include "base/model/record.h"
#include "base/model/value.h"
#include "middle/plan/key.h"

namespace polyc::middle::plan {
namespace {

using ir::Expr;
using ir::Op;

/// Adds the tests that one statement needs before it.
class Guards {
 public:
  Guards(ir::Function& key, Types& types, const ir::Stmt& stmt, ir::Block& out)
      : key_(key), types_(types), stmt_(stmt), out_(out) {}

  void guard(const Expr& expr) {
    switch (expr.op) {
      case Op::Index: return give_up_if(Op::Ge, as_usize(expr.index()), length_of(expr.base()));
      case Op::Element:
        return give_up_if(expr.is_from_end() ? Op::Gt : Op::Ge, ir::constant(types_.usize(), expr.position()),
                          length_of(expr.base()));
      case Op::Subslice:
        give_up_if(Op::Gt, as_usize(expr.start()), as_usize(expr.end()));
        return give_up_if(Op::Gt, as_usize(expr.end()), length_of(expr.base()));
      case Op::Field: return guard_payload(expr);
      case Op::Div:
      case Op::Rem: return guard_divisor(expr.right());
      default: return;
    }
  }

 private:
  /// Later passes take a payload to be of its own case, and would drop the tests of what is done with another's bytes.
  void guard_payload(const Expr& field) {
    const Record& record = *field.base().type->record;
    if (!record.is_enum()) return;
    give_up_if(Op::Ne, named(ir::make(Op::Tag, record.tag, {field.base()})),
               ir::constant(record.tag, record.cases[field.case_number()].tag));
  }

  void guard_divisor(const Expr& divisor) {
    const Type type = divisor.type;
    if (!type->is_integer()) return;
    give_up_if(Op::Eq, divisor, ir::constant(type, 0));
    if (type->is_signed()) give_up_if(Op::Eq, divisor, ir::constant(type, truncate(~std::uint64_t{0}, type)));
  }

  void give_up_if(Op comparison, Expr left, Expr right) {
    const Expr fails = named(ir::make(comparison, types_.boolean(), list_of(std::move(left), std::move(right))));
    ir::Stmt test = stmt_like(stmt_, ir::StmtKind::If, {fails});
    test.arms.resize(2);
    return_group(key_, 0, stmt_.span, test.arms[0].body);
    out_.push_back(std::move(test));
  }

  Expr length_of(const Expr& sequence) { return named(ir::make(Op::Length, types_.usize(), {sequence})); }

  Expr as_usize(const Expr& index) {
    return index.type == types_.usize() ? index : named(ir::make(Op::Cast, types_.usize(), {index}));
  }

  Expr named(Expr value) { return add_temporary(key_, std::move(value), stmt_.span, out_); }

  ir::Function& key_;
  Types& types_;
  const ir::Stmt& stmt_;
  ir::Block& out_;
};

}  // namespace

void keep_tag_check(const ir::Function& key, const ir::Stmt& check, ir::Block& out) {
  if (check.check != ir::CheckKind::Tag || out.empty() || out.back().kind != ir::StmtKind::Assign) return;
  const Expr& read = out.back().value();
  if (!ir::are_alike(out.back().target(), check.operands[0]) || read.op != Op::Tag) return;
  if (!ir::holds_reference(read.operand().type)) return;
  ir::Stmt test = stmt_like(check, ir::StmtKind::Switch, check.operands);
  test.arms = {{check.arms[0].values}, {}};
  return_group(key, 0, check.span, test.arms[1].body);
  out.push_back(std::move(test));
}

void guard_accesses(ir::Function& key, Types& types) {
  rewrite_stmts(key.body, [&](ir::Stmt& stmt, ir::Block& out) {
    Guards guards(key, types, stmt, out);
    for (const Expr& operand : stmt.operands) ir::for_each_expr(operand, [&](const Expr& expr) { guards.guard(expr); });
    out.push_back(std::move(stmt));
  });
}

}  // namespace polyc::middle::plan
