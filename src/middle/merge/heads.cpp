#include "middle/merge/heads.h"

#include <algorithm>
#include <cstddef>
#include <limits>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "base/ir/build.h"
#include "base/ir/derive.h"
#include "base/ir/queries.h"
#include "middle/merge/sites.h"
#include "middle/merge/structure.h"

namespace polyc::middle::merge {
namespace {

using ir::Arm;
using ir::Stmt;
using ir::StmtKind;

/// Stands for the arm that a `Switch` leaves out, which does nothing.
constexpr std::size_t kNoArm = std::numeric_limits<std::size_t>::max();

/// Whether `body` does no more than leave, so that a copy costs nothing.
bool can_repeat(const ir::Block& body) {
  return body.empty() || is_unreachable(body) || (body.size() == 1 && is_exit(body[0]) && body[0].arms.empty());
}

std::size_t default_arm(const Stmt& stmt) {
  return !stmt.arms.empty() && stmt.arms.back().values.empty() ? stmt.arms.size() - 1 : kNoArm;
}

/// Gives the `Switch`es that one `match` became in several variants the same arms.
class SwitchReconciler {
 public:
  SwitchReconciler(const Sites& sites, Edits& edits, Types& types) : sites_(sites), edits_(edits), types_(types) {}

  void run() {
    const Stmt& first = *sites_[0].stmt;
    const bool has_one_type = std::ranges::all_of(
        sites_, [&](const Site& site) { return site.stmt->operands[0].type == first.operands[0].type; });
    const bool shares_an_arm = identify_arms();
    if (has_one_type) {
      const std::vector<Class> classes = classes_of_values();
      if (emits_each_arm_once(classes)) {
        split_by_value(classes);
        return;
      }
    }
    if (shares_an_arm) switch_on_arm_numbers();
  }

 private:
  /// Values that every variant treats alike, and the arm that each variant has for them. The last has no values.
  struct Class {
    std::vector<ir::Expr> values;
    std::vector<std::size_t> arms;
  };

  /// Numbers the arms so that those made from one arm in the source agree, and says whether any do. They are known by
  /// how they end, because they start with the bindings of patterns that may differ.
  bool identify_arms() {
    bool shares_an_arm = false;
    std::map<std::pair<ir::Origin, std::size_t>, std::size_t> numbers;
    for (const Site& site : sites_) {
      std::map<ir::Origin, std::size_t> repeats;
      std::vector<std::size_t>& own = arm_numbers_.emplace_back();
      for (const Arm& arm : site.stmt->arms) {
        if (is_unreachable(arm.body)) {
          own.push_back(kNoArm);
          continue;
        }
        const auto last = std::find_if(arm.body.rbegin(), arm.body.rend(),
                                       [](const Stmt& stmt) { return !is_exit(stmt) || !stmt.arms.empty(); });
        const ir::Origin origin = last != arm.body.rend() ? last->origin : ir::Origin{};
        const auto [number, is_new] = numbers.try_emplace({origin, repeats[origin]++}, numbers.size());
        shares_an_arm |= !is_new && !can_repeat(arm.body);
        own.push_back(number->second);
      }
    }
    arm_count_ = numbers.size();
    return shares_an_arm;
  }

  std::vector<Class> classes_of_values() const {
    Class rest;
    for (const Site& site : sites_) rest.arms.push_back(default_arm(*site.stmt));

    std::vector<Class> singles;
    std::map<std::pair<std::uint64_t, std::string>, std::size_t> single_of;
    for (std::size_t site = 0; site < sites_.size(); ++site) {
      const std::vector<Arm>& arms = sites_[site].stmt->arms;
      for (std::size_t arm = 0; arm < arms.size(); ++arm) {
        for (const ir::Expr& value : arms[arm].values) {
          const auto [single, is_new] =
              single_of.try_emplace({value.bits(), value.type->is_scalar() ? "" : value.text}, singles.size());
          if (is_new) singles.push_back({{value}, rest.arms});
          singles[single->second].arms[site] = arm;
        }
      }
    }

    std::vector<Class> classes;
    std::map<std::vector<std::size_t>, std::size_t> class_of;
    for (Class& single : singles) {
      const auto [known, is_new] = class_of.try_emplace(single.arms, classes.size());
      if (is_new) classes.push_back({{}, std::move(single.arms)});
      classes[known->second].values.push_back(std::move(single.values[0]));
    }
    classes.push_back(std::move(rest));
    return classes;
  }

  bool emits_each_arm_once(const std::vector<Class>& classes) const {
    std::vector<const Class*> homes(arm_count_);
    for (const Class& values : classes) {
      for (std::size_t site = 0; site < sites_.size(); ++site) {
        const std::size_t arm = values.arms[site];
        if (arm == kNoArm || can_repeat(sites_[site].stmt->arms[arm].body)) continue;
        const Class* home = std::exchange(homes[arm_numbers_[site][arm]], &values);
        if (home != nullptr && home != &values) return false;
      }
    }
    return true;
  }

  void split_by_value(const std::vector<Class>& classes) {
    edits_.share_operand(sites_, 0);
    const bool has_rest = std::ranges::any_of(classes.back().arms, [](std::size_t arm) { return arm != kNoArm; });
    for (std::size_t site = 0; site < sites_.size(); ++site) {
      std::vector<Arm>& arms = sites_[site].stmt->arms;
      std::vector<Arm> old = std::exchange(arms, {});
      for (const Class& values : std::span(classes).first(classes.size() - (has_rest ? 0 : 1))) {
        Arm& arm = arms.emplace_back(Arm{values.values});
        if (values.arms[site] == kNoArm) continue;
        ir::Block& body = old[values.arms[site]].body;
        arm.body = can_repeat(body) ? ir::Block(body) : std::move(body);
      }
    }
  }

  /// Each variant first finds the number of its arm, in a `Switch` of its own, and then all take their arms together.
  void switch_on_arm_numbers() {
    const ir::Origin origin = ir::derive(sites_[0].stmt->origin, ir::Addition::Operand);
    const Span span = sites_[0].stmt->span;
    const Type type = types_.simple(TypeKind::U32);
    const ir::Expr chosen = edits_.temporary(type, origin, span);
    edits_.function().locals[chosen.local_id()].name = "arm";
    const auto choose = [&](std::size_t number) -> ir::Block {
      return {ir::assignment(origin, span, chosen, ir::constant(type, number))};
    };
    const bool may_do_nothing =
        std::ranges::any_of(sites_, [](const Site& site) { return default_arm(*site.stmt) == kNoArm; });

    for (std::size_t site = 0; site < sites_.size(); ++site) {
      Stmt& stmt = *sites_[site].stmt;
      Stmt choice = ir::head_of(stmt, std::exchange(stmt.operands, {chosen}));
      choice.origin = origin;
      std::vector<Arm> arms(arm_count_, unreachable_arm(stmt));
      for (std::size_t number = 0; number < arm_count_; ++number) arms[number].values = {ir::constant(type, number)};
      arms.push_back(may_do_nothing ? Arm{} : unreachable_arm(stmt));

      for (std::size_t i = 0; i < stmt.arms.size(); ++i) {
        Arm& own = stmt.arms[i];
        const std::size_t number = arm_numbers_[site][i];
        choice.arms.push_back({own.values, number == kNoArm ? own.body : choose(number)});
        if (number != kNoArm) arms[number].body = std::move(own.body);
      }
      if (default_arm(choice) == kNoArm) choice.arms.push_back({{}, choose(arm_count_)});
      stmt.arms = std::move(arms);
      edits_.insert_before(sites_[site], std::move(choice));
    }
  }

  const Sites& sites_;
  Edits& edits_;
  Types& types_;
  std::vector<std::vector<std::size_t>> arm_numbers_;  ///< By site and arm.
  std::size_t arm_count_ = 0;
};

std::optional<Sort> sort_of_head(const Stmt& stmt) {
  if (stmt.kind == StmtKind::If || stmt.kind == StmtKind::Switch) return Sort{};
  // An unrolled loop needs its bounds to stay constants.
  if (stmt.kind == StmtKind::For && !stmt.is_unrolled) return Sort{stmt.counter().type, stmt.is_inclusive};
  // It takes far longer than picking its operands does, unless it is by a constant.
  if (stmt.kind == StmtKind::Assign && stmt.value().op == ir::Op::Div && stmt.value().type->is_float() &&
      stmt.value().right().op != ir::Op::Constant) {
    return Sort{stmt.value().type, stmt.value().is_approximate()};
  }
  return std::nullopt;
}

void share_division(const Sites& sites, Edits& edits) {
  const Stmt& first = *sites[0].stmt;
  const Type type = first.value().type;
  for (std::uint32_t side = 0; side < 2; ++side) {
    std::vector<ir::Expr> values;
    for (const Site& site : sites) values.push_back(site.stmt->value().operands[side]);
    const ir::Expr common = edits.common_operand(sites, values, type, side);
    for (const Site& site : sites) site.stmt->value().operands[side] = common;
  }
  if (std::ranges::all_of(sites, [&](const Site& site) { return ir::are_alike(site.stmt->target(), first.target()); }))
    return;
  const ir::Origin origin = ir::derive(first.origin, ir::Addition::Result);
  const ir::Expr result = edits.temporary(type, origin, first.span);
  for (const Site& site : sites) {
    edits.insert_after(site, ir::assignment(origin, first.span, std::exchange(site.stmt->target(), result), result));
  }
}

}  // namespace

void reconcile_heads(std::span<VariantBody> variants, ir::Function& function, Types& types) {
  Edits edits(function);
  for (const Sites& sites : find_sites(variants, sort_of_head)) {
    const Stmt& first = *sites[0].stmt;
    if (first.kind == StmtKind::Switch) {
      SwitchReconciler(sites, edits, types).run();
    } else if (first.kind == StmtKind::Assign) {
      share_division(sites, edits);
    } else if (first.kind == StmtKind::If) {
      edits.share_operand(sites, 0);
    } else {
      edits.share_operand(sites, 1);
      edits.share_operand(sites, 2);
    }
  }
  edits.apply(variants);
}

}  // namespace polyc::middle::merge
