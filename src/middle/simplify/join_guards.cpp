// Merging leaves no two guards side by side that could be one. They come together when what stood between them is gone.
#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "base/ir/build.h"
#include "base/ir/rewrite.h"
#include "middle/analysis/variant_sets.h"
#include "middle/merge/frame.h"
#include "middle/merge/structure.h"
#include "middle/simplify/passes.h"

namespace polyc::middle {
namespace {

using ir::Block;
using ir::Stmt;

class GuardJoiner {
 public:
  explicit GuardJoiner(const ir::Function& function) : function_(function), sets_(function) {}

  bool run(Block& body) {
    visit(body, sets_.all());
    return changed_;
  }

 private:
  /// An arm that does something, with those of the variants at hand that enter it.
  struct Branch {
    VariantSet variants;
    Block* body = nullptr;
  };

  std::vector<Branch> branches_of(Stmt& guard, const VariantSet& present) const {
    std::vector<Branch> branches;
    const std::vector<VariantSet> entering = sets_.entering(guard);
    for (std::size_t i = 0; i < entering.size(); ++i) {
      const VariantSet variants = entering[i] & present;
      if (variants.any() && !guard.arms[i].body.empty()) branches.push_back({variants, &guard.arms[i].body});
    }
    return branches;
  }

  void visit(Block& block, const VariantSet& present) {
    for (Stmt& stmt : std::exchange(block, {})) {
      if (!VariantSets::is_guard(stmt)) {
        block.push_back(std::move(stmt));
      } else if (std::vector<Branch> branches = branches_of(stmt, present); branches.empty()) {
        changed_ = true;
      } else if (branches[0].variants == present) {
        append(block, std::move(*branches[0].body));
        changed_ = true;
      } else if (block.empty() || !VariantSets::is_guard(block.back()) || !join(block.back(), branches, present)) {
        block.push_back(std::move(stmt));
      }
    }
    for (Stmt& stmt : block) {
      const std::vector<VariantSet> entering = sets_.entering(stmt);
      for (std::size_t i = 0; i < entering.size(); ++i) visit(stmt.arms[i].body, entering[i] & present);
    }
  }

  /// Fails if that would take a copy of some arm.
  bool join(Stmt& guard, const std::vector<Branch>& later, const VariantSet& present) {
    std::vector<Branch> branches = branches_of(guard, present);
    VariantSet busy;
    for (const Branch& branch : branches) busy |= branch.variants;
    const auto partner_of = [&](const Branch& branch) {
      return std::ranges::find(branches, branch.variants, &Branch::variants);
    };
    const auto fits = [&](const Branch& branch) {
      return (branch.variants & busy).none() || partner_of(branch) != branches.end();
    };
    if (!std::ranges::all_of(later, fits)) return false;

    for (const Branch& branch : later) {
      if ((branch.variants & busy).none()) {
        branches.push_back(branch);
      } else {
        append(*partner_of(branch)->body, std::move(*branch.body));
      }
    }
    guard = make_guard(guard, branches, present);
    return changed_ = true;
  }

  Stmt make_guard(const Stmt& model, const std::vector<Branch>& branches, VariantSet idle) const {
    const ir::Expr tag = ir::local(function_, ir::kTagLocal);
    Stmt guard = stmt_like(model, ir::StmtKind::Switch, {tag});
    for (const Branch& branch : branches) {
      ir::Arm& arm = guard.arms.emplace_back(ir::Arm{{}, std::move(*branch.body)});
      for (std::size_t i = 0; i < function_.variants.size(); ++i) {
        if (branch.variants[i]) arm.values.push_back(ir::text_constant(tag.type, function_.variants[i]));
      }
      idle &= ~branch.variants;
    }
    if (idle.none()) guard.arms.push_back(merge::unreachable_arm(guard));
    return guard;
  }

  const ir::Function& function_;
  VariantSets sets_;
  bool changed_ = false;
};

}  // namespace

bool join_guards(ir::Function& function) {
  return function.variants.size() > 1 && GuardJoiner(function).run(function.body);
}

}  // namespace polyc::middle
