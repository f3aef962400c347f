#include "middle/merge/sites.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <tuple>

#include "base/ir/build.h"
#include "base/ir/derive.h"
#include "base/ir/queries.h"
#include "base/model/record.h"

namespace polyc::middle::merge {

std::vector<Sites> find_sites(std::span<VariantBody> variants,
                              const std::function<std::optional<Sort>(const ir::Stmt&)>& sort) {
  using Key = std::tuple<ir::Origin, ir::StmtKind, Sort>;
  std::vector<Sites> groups;
  std::map<std::pair<Key, std::size_t>, std::size_t> group_of;
  for (VariantBody& variant : variants) {
    std::map<Key, std::size_t> repeats;
    ir::for_each_stmt(variant.body, [&](ir::Stmt& stmt) {
      const std::optional<Sort> sorted = sort(stmt);
      if (!sorted) return;
      const Key key = {stmt.origin, stmt.kind, *sorted};
      const auto [group, is_new] = group_of.try_emplace({key, repeats[key]++}, groups.size());
      if (is_new) groups.emplace_back();
      groups[group->second].push_back({&variant, &stmt});
    });
  }
  std::erase_if(groups, [](const Sites& sites) { return sites.size() < 2; });
  return groups;
}

bool all_same(const std::vector<ir::Expr>& values) {
  return std::ranges::all_of(values, [&](const ir::Expr& value) { return ir::are_alike(value, values[0]); });
}

ir::Expr Edits::temporary(Type type, ir::Origin origin, Span span) {
  return ir::local(function_, ir::add_local(function_, {.type = type, .origin = origin, .span = span}));
}

ir::Expr Edits::common_operand(const Sites& sites, const std::vector<ir::Expr>& values, Type type,
                               std::uint32_t position) {
  if (all_same(values)) return values[0];
  if (size_of(type) == 0) return ir::make(ir::Op::Zeroed, type);
  const ir::Stmt& first = *sites[0].stmt;
  const ir::Origin origin = ir::derive(first.origin, ir::Addition::Operand, position);
  ir::Expr common = temporary(type, origin, first.span);
  for (std::size_t i = 0; i < sites.size(); ++i) {
    insert_before(sites[i], ir::assignment(origin, first.span, common, values[i]));
  }
  return common;
}

void Edits::share_operand(const Sites& sites, std::uint32_t position) {
  std::vector<ir::Expr> values;
  for (const Site& site : sites) values.push_back(site.stmt->operands[position]);
  const ir::Expr common = common_operand(sites, values, values[0].type, position);
  for (const Site& site : sites) site.stmt->operands[position] = common;
}

void Edits::apply(std::span<VariantBody> variants) {
  if (around_.empty()) return;
  for (VariantBody& variant : variants) apply(variant.body);
}

void Edits::apply(ir::Block& block) {
  for (ir::Stmt& stmt : std::exchange(block, {})) {
    auto edit = around_.extract(&stmt);
    for (ir::Arm& arm : stmt.arms) apply(arm.body);
    if (edit) std::ranges::move(edit.mapped().before, std::back_inserter(block));
    block.push_back(std::move(stmt));
    if (edit) std::ranges::move(edit.mapped().after, std::back_inserter(block));
  }
}

}  // namespace polyc::middle::merge
