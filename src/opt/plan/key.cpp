#include "opt/plan/key.h"

#include <algorithm>
#include <utility>

#include "ir/build.h"
#include "ir/queries.h"
#include "ir/usage.h"
#include "opt/simplify/rewrite.h"
#include "support/internal_error.h"

namespace polyc::opt::plan {

std::string describe(Obstacle::Kind kind) {
  switch (kind) {
    case Obstacle::Kind::NoSelector: return "it calls no `poly fn`";
    case Obstacle::Kind::OneGroup: return "all its cells run one variant";
    case Obstacle::Kind::Loop: return "its variant is known only after a loop";
    case Obstacle::Kind::Atomic: return "its variant depends on an atomic operation";
    case Obstacle::Kind::Written: return "its variant depends on what the cell itself writes";
    case Obstacle::Kind::Size: return "its variant is known only after much work";
    case Obstacle::Kind::Foreign: return "its variant depends on a function in another language";
  }
  internal_error("unknown obstacle");
}

namespace {

/// Replaces each last assignment in `block` of a variant to the selector of `choice` by what `choice` then does.
void shorten_ends(ir::Block& block, const ir::Stmt& choice) {
  if (block.empty()) return;
  ir::Stmt& last = block.back();
  for (ir::Arm& arm : last.arms) shorten_ends(arm.body, choice);
  if (last.kind != ir::StmtKind::Assign || last.operands[1].op != ir::Op::Constant ||
      !ir::are_alike(last.operands[0], choice.operands[0])) {
    return;
  }
  const auto taken = std::ranges::find_if(choice.arms, [&](const ir::Arm& arm) {
    return arm.values.empty() || std::ranges::count(arm.values, last.operands[1].text, &ir::Expr::text) != 0;
  });
  block.pop_back();
  block.insert(block.end(), taken->body.begin(), taken->body.end());
}

bool is_choice_of_group(const ir::Stmt& stmt) {
  const auto returns = [](const ir::Arm& arm) {
    return arm.body.size() == 2 && arm.body[1].kind == ir::StmtKind::Return;
  };
  return stmt.kind == ir::StmtKind::Switch && stmt.operands[0].op == ir::Op::Local &&
         stmt.operands[0].type->is(TypeKind::Variant) && ir::is_exhaustive(stmt) &&
         std::ranges::all_of(stmt.arms, returns);
}

/// Returns a group where its variant is picked, so that the key branches once and not twice.
void shorten_choices(ir::Block& body) {
  rewrite_stmts(body, [](ir::Stmt& stmt, ir::Block& out) {
    if (is_choice_of_group(stmt)) shorten_ends(out, stmt);
    out.push_back(std::move(stmt));
  });
}

}  // namespace

Key build_key(const ir::Function& kernel, Costs& costs, Types& types) {
  Memory memory;
  Key key = trace_path(kernel, costs, types, memory);
  if (key.function == nullptr) return key;
  prune_path(*key.function, memory);
  shorten_choices(key.function->body);
  guard_accesses(*key.function, types);
  return key;
}

void return_group(const ir::Function& key, std::uint32_t group, Span span, ir::Block& out) {
  out.push_back({.kind = ir::StmtKind::Assign,
                 .span = span,
                 .operands = {ir::local(key, 0), ir::constant(key.result_type(), group)}});
  out.push_back({.kind = ir::StmtKind::Return, .span = span});
}

}  // namespace polyc::opt::plan
