#include "back/emit/device/jumps.h"

#include <vector>

#include "base/ir/queries.h"

namespace polyc::emit {
namespace {

using ir::Stmt;
using ir::StmtKind;

/// What C++'s own jumps would go to.
struct Nearest {
  const Stmt* breakable = nullptr;
  const Stmt* loop = nullptr;
};

void visit(const ir::Block& block, Nearest nearest, std::vector<const Stmt*>& labelled, Gotos& gotos) {
  for (const Stmt& stmt : block) {
    if (stmt.kind == StmtKind::Break || stmt.kind == StmtKind::Continue) {
      const bool leaves = stmt.kind == StmtKind::Break;
      const Stmt* target = labelled[stmt.label];
      if (target == (leaves ? nearest.breakable : nearest.loop)) continue;
      gotos.jumps.insert(&stmt);
      (leaves ? gotos.left : gotos.continued).insert(target);
    }
    if (stmt.kind == StmtKind::Block || ir::is_loop(stmt)) labelled[stmt.label] = &stmt;
    Nearest inner = nearest;
    if (stmt.kind == StmtKind::Switch) inner.breakable = &stmt;
    if (ir::is_loop(stmt)) inner = {&stmt, &stmt};
    for (const ir::Arm& arm : stmt.arms) visit(arm.body, inner, labelled, gotos);
  }
}

}  // namespace

Gotos find_gotos(const ir::Function& function) {
  std::vector<const Stmt*> labelled(function.labels.size());
  Gotos gotos;
  visit(function.body, {}, labelled, gotos);
  return gotos;
}

}  // namespace polyc::emit
