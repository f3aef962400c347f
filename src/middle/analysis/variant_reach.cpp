#include "middle/analysis/variant_reach.h"

#include <cstddef>
#include <optional>
#include <utility>

namespace polyc::middle {
namespace {

using ir::Expr;
using ir::Op;

class ReachFinder {
 public:
  explicit ReachFinder(const ir::Function& function)
      : sets_(function), reach_(function.locals.size()), homes_(function.locals.size()) {
    regions_.push_back({sets_.all()});
    visit(function.body);
  }

  std::vector<Reach> finish() {
    for (std::size_t id = 0; id < reach_.size(); ++id) {
      reach_[id].spans_shared_code = homes_[id] && regions_[*homes_[id]].variants != reach_[id].variants;
    }
    return std::move(reach_);
  }

 private:
  /// Code that fewer variants come to than to its parent.
  struct Region {
    VariantSet variants;
    std::size_t parent = 0;
    bool is_open = true;
  };

  template <typename Node>
  void visit_in(const VariantSet& variants, const Node& node) {
    const std::size_t outer = current_;
    const VariantSet narrowed = variants & regions_[outer].variants;
    if (narrowed != regions_[outer].variants) {
      current_ = regions_.size();
      regions_.push_back({narrowed, outer});
    }
    visit(node);
    regions_[current_].is_open = current_ == outer;
    current_ = outer;
  }

  void visit(const ir::Block& block) {
    for (const ir::Stmt& stmt : block) {
      for (const Expr& operand : stmt.operands) visit(operand);
      const std::vector<VariantSet> entering = sets_.entering(stmt);
      for (std::size_t i = 0; i < entering.size(); ++i) visit_in(entering[i], stmt.arms[i].body);
    }
  }

  void visit(const Expr& expr) {
    if (expr.op == Op::Local) mention(expr.local_id());
    const bool is_lazy = expr.op == Op::Select || expr.op == Op::And || expr.op == Op::Or;
    for (std::size_t i = 0; i < expr.operands.size(); ++i) {
      if (is_lazy && i > 0) {
        visit_in(sets_.where(expr.operands[0], i == 1 && expr.op != Op::Or), expr.operands[i]);
      } else {
        visit(expr.operands[i]);
      }
    }
  }

  void mention(std::size_t id) {
    reach_[id].variants |= regions_[current_].variants;
    std::size_t home = homes_[id].value_or(current_);
    while (!regions_[home].is_open) home = regions_[home].parent;
    homes_[id] = home;
  }

  VariantSets sets_;
  std::vector<Region> regions_;
  std::size_t current_ = 0;
  std::vector<Reach> reach_;
  /// For each local, the innermost region around all its mentions.
  std::vector<std::optional<std::size_t>> homes_;
};

}  // namespace

std::vector<Reach> find_reach(const ir::Function& function) { return ReachFinder(function).finish(); }

}  // namespace polyc::middle
