#include "middle/merge/constants.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "base/ir/build.h"
#include "base/ir/queries.h"

namespace polyc::middle::merge {
namespace {

using ir::LocalId;
using ir::Op;
using ir::Stmt;

struct Setting {
  std::size_t variant = 0;
  const Stmt* stmt = nullptr;
};

/// By local: where each variant gives it its one value, if that is a scalar constant in all of them. Otherwise empty.
std::vector<std::vector<Setting>> find_settings(std::span<const VariantBody> variants, const ir::Function& function) {
  std::vector<std::vector<Setting>> settings(function.locals.size());
  std::vector<bool> varies(function.locals.size());
  for (std::size_t variant = 0; variant < variants.size(); ++variant) {
    ir::for_each_stmt(variants[variant].body, [&](const Stmt& stmt) {
      if (!ir::stores(stmt)) return;
      const ir::Expr& target = stmt.target();
      const ir::Expr& value = stmt.operands[1];
      if (value.op == Op::Ref && value.operand().op == Op::Local) varies[value.operand().local_id()] = true;
      if (target.op != Op::Local) return;
      std::vector<Setting>& own = settings[target.local_id()];
      const bool is_constant = stmt.kind == ir::StmtKind::Assign && value.op == Op::Constant && value.type->is_scalar();
      if (!is_constant || (!own.empty() && own.back().variant == variant)) varies[target.local_id()] = true;
      own.push_back({variant, &stmt});
    });
  }
  for (LocalId id = 0; id < settings.size(); ++id) {
    if (varies[id] || id <= function.param_count || !function.locals[id].name.empty()) settings[id].clear();
  }
  return settings;
}

/// The locals that have one type and one value in each variant, which is not the same in all.
std::vector<std::vector<LocalId>> find_twins(const std::vector<std::vector<Setting>>& settings,
                                             const ir::Function& function) {
  using Values = std::vector<std::pair<std::size_t, std::uint64_t>>;
  std::map<std::pair<std::uint32_t, Values>, std::size_t> group_of;
  std::vector<std::vector<LocalId>> groups;
  for (LocalId id = 0; id < settings.size(); ++id) {
    Values values;
    for (const auto [variant, stmt] : settings[id]) values.emplace_back(variant, stmt->value().bits());
    if (std::ranges::adjacent_find(values, std::not_equal_to(), &Values::value_type::second) == values.end()) continue;
    const auto [group, is_new] = group_of.try_emplace({function.locals[id].type->id, std::move(values)}, groups.size());
    if (is_new) groups.emplace_back();
    groups[group->second].push_back(id);
  }
  std::erase_if(groups, [](const std::vector<LocalId>& group) { return group.size() < 2; });
  return groups;
}

}  // namespace

void hoist_variant_constants(std::span<VariantBody> variants, const ir::Function& function) {
  const std::vector<std::vector<Setting>> settings = find_settings(variants, function);
  const std::vector<std::vector<LocalId>> groups = find_twins(settings, function);
  if (groups.empty()) return;

  std::vector<std::optional<LocalId>> homes(function.locals.size());
  std::vector<ir::Block> starts(variants.size());
  for (const std::vector<LocalId>& twins : groups) {
    for (const LocalId id : twins) homes[id] = twins[0];
    for (const auto [variant, stmt] : settings[twins[0]]) starts[variant].push_back(*stmt);
  }

  const auto home_of = [&](const ir::Expr& expr) {
    return expr.op == Op::Local ? homes[expr.local_id()] : std::nullopt;
  };
  const auto drop_settings = [&](ir::Block& block) {
    std::erase_if(block, [&](const Stmt& stmt) { return ir::stores(stmt) && home_of(stmt.target()); });
  };
  for (std::size_t variant = 0; variant < variants.size(); ++variant) {
    ir::Block& body = variants[variant].body;
    drop_settings(body);
    ir::for_each_stmt(body, [&](Stmt& stmt) {
      for (ir::Arm& arm : stmt.arms) drop_settings(arm.body);
    });
    ir::for_each_expr_in(body, [&](ir::Expr& expr) {
      if (const auto home = home_of(expr)) expr.set_local_id(*home);
    });
    body.insert(body.begin(), starts[variant].begin(), starts[variant].end());
  }
}

}  // namespace polyc::middle::merge
