// Finds the statements that stand for one piece of source in several variants, and edits their bodies around them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "middle/merge/variant_body.h"

namespace polyc::middle::merge {

struct Site {
  const VariantBody* variant = nullptr;
  ir::Stmt* stmt = nullptr;
};

/// Statements with one origin, each in another variant.
using Sites = std::vector<Site>;

/// What statements must agree on, beside their origin and kind, to be of one group.
using Sort = std::pair<const void*, std::uint64_t>;

/// The groups of two or more among the statements to which `sort` gives a value, in order of appearance.
std::vector<Sites> find_sites(std::span<VariantBody> variants,
                              const std::function<std::optional<Sort>(const ir::Stmt&)>& sort);

/// Statements to add to the variants' bodies. They are held back so that `Site`s stay valid until all groups are done.
class Edits {
 public:
  /// `function` has the variants' locals.
  explicit Edits(ir::Function& function) : function_(function) {}

  ir::Function& function() const { return function_; }
  ir::Expr temporary(Type type, ir::Origin origin, Span span);
  void insert_before(const Site& site, ir::Stmt stmt) { around_[site.stmt].before.push_back(std::move(stmt)); }
  void insert_after(const Site& site, ir::Stmt stmt) { around_[site.stmt].after.push_back(std::move(stmt)); }

  /// An operand that has the value `values[i]` at `sites[i]`: their common expression, or else a temporary.
  /// `position` tells the operands of one statement apart.
  ir::Expr common_operand(const Sites& sites, const std::vector<ir::Expr>& values, Type type, std::uint32_t position);
  /// Gives the sites' statements one operand at `position`. They have one type there.
  void share_operand(const Sites& sites, std::uint32_t position);

  void apply(std::span<VariantBody> variants);

 private:
  struct Around {
    ir::Block before;
    ir::Block after;
  };

  void apply(ir::Block& block);

  ir::Function& function_;
  std::unordered_map<const ir::Stmt*, Around> around_;
};

bool all_same(const std::vector<ir::Expr>& values);

}  // namespace polyc::middle::merge
