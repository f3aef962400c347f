#include "middle/merge/weave.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/ir/build.h"
#include "base/ir/derive.h"
#include "base/ir/queries.h"
#include "base/support/internal_error.h"
#include "middle/merge/align.h"
#include "middle/merge/structure.h"

namespace polyc::middle::merge {
namespace {

using ir::Block;
using ir::Stmt;
/// A block of one variant.
struct VariantBlock {
  VariantIndex variant = 0;
  const Block* block = nullptr;
};

/// A statement of one variant.
struct Member {
  VariantIndex variant = 0;
  const Stmt* stmt = nullptr;
  bool leaves =
      false;  ///< It is an exit and the last of its block, so the variant needs no guard against what follows.
};

/// Statements with one head that are emitted as one, ordered by variant.
using Step = std::vector<Member>;

/// Gives equal heads equal numbers, but the second such head in a list another than the first, and so on.
class HeadNumbering {
 public:
  std::uint32_t number(const Stmt& stmt, VariantIndex variant) {
    Repeats& repeats = heads_[&stmt];
    if (std::exchange(repeats.variant, variant) != variant) repeats.used = 0;
    if (repeats.used == repeats.numbers.size()) repeats.numbers.push_back(count_++);
    return repeats.numbers[repeats.used++];
  }

 private:
  struct Hash {
    std::size_t operator()(const Stmt* stmt) const { return hash_head(*stmt); }
  };
  struct Equal {
    bool operator()(const Stmt* a, const Stmt* b) const { return same_head(*a, *b); }
  };
  struct Repeats {
    std::vector<std::uint32_t> numbers;
    VariantIndex variant = 0;
    std::size_t used = 0;
  };

  std::unordered_map<const Stmt*, Repeats, Hash, Equal> heads_;
  std::uint32_t count_ = 0;
};

std::vector<Step> steps_of(const std::vector<VariantBlock>& blocks) {
  HeadNumbering numbering;
  std::vector<std::vector<std::uint32_t>> keys;
  for (const auto [variant, block] : blocks) {
    std::vector<std::uint32_t>& list = keys.emplace_back();
    for (const Stmt& stmt : *block) list.push_back(numbering.number(stmt, variant));
  }

  const auto at = [&](Position position) -> const Stmt& { return (*blocks[position.list].block)[position.index]; };
  std::vector<Step> steps;
  for (const auto& aligned : align(keys, [&](Position position) { return weight_of(at(position)); })) {
    Step& step = steps.emplace_back();
    for (const Position position : aligned) {
      const VariantBlock& own = blocks[position.list];
      step.push_back({own.variant, &at(position), &at(position) == &own.block->back() && is_exit(at(position))});
    }
  }
  return steps;
}

/// Sorts a run of steps that only some variants take into as few guards as their order allows. Steps with no variant in
/// common commute, so each goes into the first guard that is not before an earlier step of one of its variants.
class GuardPlan {
 public:
  /// The first step has all the variants of the arm.
  using Arm = std::vector<Step>;
  using Guard = std::vector<Arm>;

  void add(Step step) {
    std::optional<Spot> latest;
    bool is_one_spot = true;
    for (const Member& member : step) {
      const auto last = last_spots_.find(member.variant);
      const std::optional<Spot> spot = last == last_spots_.end() ? std::nullopt : std::optional(last->second);
      is_one_spot &= &member == step.data() || spot == latest;
      latest = std::max(latest, spot);
    }

    if (!latest || !is_one_spot) {
      const std::size_t guard = latest ? latest->first + 1 : 0;
      if (guard == guards_.size()) guards_.emplace_back();
      latest = {guard, guards_[guard].size()};
      guards_[guard].emplace_back();
      for (const Member& member : step) last_spots_[member.variant] = *latest;
    }
    guards_[latest->first][latest->second].push_back(std::move(step));
  }

  std::vector<Guard> take() {
    last_spots_.clear();
    return std::exchange(guards_, {});
  }

 private:
  /// A guard, and an arm of it.
  using Spot = std::pair<std::size_t, std::size_t>;

  std::vector<Guard> guards_;
  std::unordered_map<VariantIndex, Spot> last_spots_;
};

/// Whether variants do more together in `block` than count rounds and find their way.
bool shares_more_than_counting(const Block& block) {
  return std::ranges::any_of(block, [](const Stmt& stmt) {
    if (stmt.kind == ir::StmtKind::Assign) {
      const Type type = stmt.target().type;
      return call_in(stmt) != nullptr || (!type->is(TypeKind::Usize) && !type->is(TypeKind::Bool));
    }
    return std::ranges::any_of(stmt.arms, [&](const ir::Arm& arm) {
      return (!is_guard(stmt) || arm.values.size() > 1) && shares_more_than_counting(arm.body);
    });
  });
}

bool has_guard(const Block& block) {
  bool found = false;
  ir::for_each_stmt(block, [&](const Stmt& stmt) { found |= is_guard(stmt); });
  return found;
}

class Weaver {
 public:
  Weaver(std::span<const VariantBody> variants, const ir::Expr& tag, IdleLoops idle_loops)
      : variants_(variants), tag_(tag), idle_loops_(idle_loops) {}

  Block weave(const std::vector<VariantBlock>& blocks) const {
    return blocks.size() == 1 ? *blocks[0].block : arrange(steps_of(blocks), blocks.size());
  }

 private:
  /// `present` variants come to the start of the steps.
  Block arrange(std::vector<Step> steps, std::size_t present) const {
    Block block;
    GuardPlan plan;
    std::size_t staying = present;
    const auto flush = [&] {
      for (GuardPlan::Guard& planned : plan.take()) block.push_back(guard(std::move(planned), present));
      present = staying;
    };
    for (Step& step : steps) {
      const auto leaving = static_cast<std::size_t>(std::ranges::count_if(step, &Member::leaves));
      // What a single variant does reads better in an arm that names it, even when all the others have left.
      if (step.size() == staying && (staying == present || staying > 1)) {
        staying -= leaving;
        flush();
        append(block, shared(step));
      } else {
        staying -= leaving;
        plan.add(std::move(step));
      }
    }
    flush();
    return block;
  }

  /// An `Unreachable` after a guard goes into its arms, where it tells that each one's last test can't fail.
  void append(Block& block, Stmt stmt) const {
    const bool follows_whole_guard = !block.empty() && block.back().kind == ir::StmtKind::Switch &&
                                     ir::are_alike(block.back().selector(), tag_) &&
                                     block.back().arms.back().values.empty();
    if (stmt.kind != ir::StmtKind::Unreachable || !follows_whole_guard) {
      block.push_back(std::move(stmt));
      return;
    }
    for (ir::Arm& arm : block.back().arms) {
      if (!arm.values.empty()) append(arm.body, stmt);
    }
  }

  Stmt guard(GuardPlan::Guard arms, std::size_t present) const {
    std::ranges::sort(arms, {}, [](const GuardPlan::Arm& arm) { return arm[0][0].variant; });
    const Stmt& first = *arms[0][0][0].stmt;
    Stmt branch = {.kind = ir::StmtKind::Switch,
                   .origin = ir::derive(first.origin, ir::Addition::Guard),
                   .span = first.span,
                   .operands = {tag_}};
    std::size_t covered = 0;
    for (GuardPlan::Arm& steps : arms) {
      ir::Arm& arm = branch.arms.emplace_back();
      for (const Member& member : steps[0]) {
        arm.values.push_back(ir::text_constant(tag_.type, variants_[member.variant].name));
      }
      covered += arm.values.size();
      arm.body = arrange(std::move(steps), arm.values.size());
    }
    if (covered == present) branch.arms.push_back(unreachable_arm(branch));
    return branch;
  }

  Stmt shared(const Step& step) const {
    const Stmt& first = *step[0].stmt;
    Stmt stmt = ir::head_of(first, first.operands);
    for (std::size_t i = 0; i < first.arms.size(); ++i) {
      std::vector<VariantBlock> entering;
      for (const Member& member : step) {
        const Block& body = member.stmt->arms[i].body;
        if (!is_unreachable(body)) entering.push_back({member.variant, &body});
      }
      stmt.arms.push_back({first.arms[i].values, entering.empty() ? first.arms[i].body : weave(entering)});
    }
    const bool is_idle = idle_loops_ == IdleLoops::Apart && step.size() > 1 && ir::is_loop(stmt) &&
                         has_guard(stmt.body()) && !shares_more_than_counting(stmt.body());
    if (!is_idle) return stmt;
    GuardPlan::Guard apart;
    for (const Member& member : step) apart.push_back({{member}});
    return guard(std::move(apart), step.size());
  }

  std::span<const VariantBody> variants_;
  const ir::Expr& tag_;
  IdleLoops idle_loops_;
};

}  // namespace

Block weave(std::span<const VariantBody> variants, const ir::Expr& tag, IdleLoops idle_loops) {
  std::vector<VariantBlock> blocks;
  for (VariantIndex variant = 0; variant < variants.size(); ++variant)
    blocks.push_back({variant, &variants[variant].body});
  Block woven = Weaver(variants, tag, idle_loops).weave(blocks);
  ensure(projects_to(woven, variants, tag), "merging changed what a variant does");
  return woven;
}

}  // namespace polyc::middle::merge
