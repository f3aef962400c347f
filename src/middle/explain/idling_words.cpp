#include "middle/explain/idling_words.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <string>
#include <utility>

#include "base/ir/module.h"
#include "base/support/internal_error.h"
#include "base/support/suggest.h"
#include "middle/analysis/costs.h"

namespace polyc::explain {
namespace {

using middle::cut::Decision;
using middle::cut::Kept;
using middle::cut::Obstacle;
using middle::cut::Verdict;

struct Why {
  std::string reason;
  std::string advice = {};
};

std::string figure_of(const Seen& seen) {
  const std::string cost = middle::cost_text(seen.finding.cost);
  if (!seen.is_loop) {
    return fmt::format("a branch of {} ways, about {} instructions in all", seen.finding.ways, cost);
  }
  if (seen.finding.busy_share == 1) return fmt::format("an even loop, about {} instructions a round", cost);
  return fmt::format("an uneven loop, about {} instructions a round, perhaps {}% busy in order", cost,
                     std::lround(10 * seen.finding.busy_share) * 10);
}

std::string how_to_ask(const Seen& seen) {
  return fmt::format("`schedule = \"{}\"`", seen.is_loop ? "refill" : "pool");
}

/// Where the plan made no way for a cut.
Why why_in_order(const Seen& seen, const ir::Kernel& kernel) {
  const Schedule schedule = kernel.asked.schedule.value_or(Schedule::Auto);
  if (!kernel.tuned_for.empty()) return {"tuning found this plan faster"};
  if (schedule == Schedule::Merged || schedule == Schedule::Split) {
    return {fmt::format("the schedule `{}` says in order", name_of(schedule)), "Name no schedule, or `auto`"};
  }
  return {kernel.key != nullptr ? "the plan sorts the cells once, by something else" : "the plan keeps cells in order",
          how_to_ask(seen) + " cuts it"};
}

Why why_not_cut(const Seen& seen, const Decision& decision) {
  std::string reason(describe(decision.obstacle));
  switch (decision.obstacle) {
    case Obstacle::None: return why_in_order(seen, decision.kernel);
    case Obstacle::TooLong: return {"the kernel is too long to cut", "Make two kernels of it"};
    case Obstacle::Waits:
      return {"a loop of the kernel may wait on an atomic",
              "Use no atomic's result inside a loop, or move that loop to a kernel of its own"};
    case Obstacle::NoSites: return {reason};
    case Obstacle::LittleGain:
      return {"a cut promises too little gain for the whole kernel",
              fmt::format("`polyc tune` tries one on your data, and {} insists", how_to_ask(seen))};
    case Obstacle::TooManyPhases:
      return {"the kernel would have too many phases", "Call the costly code from fewer places, or make two kernels"};
    case Obstacle::FrameTooLarge:
      return {"the frame is too large for a pool", "Keep fewer or smaller values alive across it"};
  }
  internal_error("unknown obstacle to a cut");
}

Why why_left_alone(const Seen& seen, const Decision& decision) {
  switch (seen.finding.verdict) {
    case Verdict::Even: return {"it is the same in every cell"};
    case Verdict::Unrolled: return {"it is unrolled", "Without `#[unroll]` it can be cut"};
    case Verdict::FewRounds: return {"it has too few rounds"};
    case Verdict::InShortLoop: return {"the loop around it is unrolled, or has too few rounds"};
    case Verdict::Light:
      return {"a round is too light to be worth a cut",
              "If neighbours differ widely, try `polyc tune`, or `grain = 8`"};
    case Verdict::BelowGrain:
      return {"it is too light, as its lanes idle for less than the grain",
              fmt::format("{} with a smaller `grain` cuts it", how_to_ask(seen))};
    case Verdict::NeedsPool:
      if (decision.sites != nullptr && decision.obstacle != Obstacle::None) return why_not_cut(seen, decision);
      return {"refilling does nothing for a branch", how_to_ask(seen) + " sorts the cells here"};
    case Verdict::Sifted:
    case Verdict::CutInside:
    case Verdict::Cut: return why_not_cut(seen, decision);
  }
  internal_error("unknown verdict on a site");
}

std::string effect_of_cut(const Seen& seen, Phases phases) {
  if (seen.finding.verdict == Verdict::CutInside) return "it is cut inside, so each cell goes on to its own next round";
  if (!seen.is_loop) return "a cell waits before a costly arm, and runs it with others that chose it";
  return phases == Phases::Pool ? "cells that are still looping are put aside, and go on together"
                                : "a lane that leaves it goes on, or takes a new cell, while the others loop";
}

/// Of the values that are kept in one way. Empty if there are none.
std::string names_of(std::span<const Kept> kept, Kept::Way way) {
  std::vector<std::string> names;
  std::size_t temporaries = 0;
  for (const Kept& value : kept) {
    if (value.way != way) continue;
    std::string name = fmt::format("`{}`", value.name);
    std::ranges::replace(name, ' ', '.');
    if (value.name.empty() || value.name.starts_with(' ')) {
      ++temporaries;
    } else if (std::ranges::count(names, name) == 0) {
      names.push_back(std::move(name));
    }
  }
  if (temporaries != 0 && way != Kept::Way::Recomputed) names.push_back(counted(temporaries, "unnamed value"));
  return fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace

Spot spot_of(const Seen& seen, Span span, const Decision& decision) {
  const Plan& plan = decision.kernel.plan;
  Spot spot = {span, figure_of(seen)};
  if (decision.sites != nullptr && seen.finding.verdict >= Verdict::CutInside) {
    spot.outcome = plan.phases == Phases::Pool ? "pooled" : "refilled";
    spot.reason = effect_of_cut(seen, plan.phases);
  } else if (seen.finding.verdict == Verdict::Sifted) {
    spot.outcome = "sifted";
    spot.reason = "a lane tests many rounds of the loop first, and then runs only those that pass";
  } else if (plan.tile != 0 && decision.kernel.hint_words != 0) {
    spot.outcome = "sorted by the hint";
    spot.reason = "lanes stay together here as far as cells with near keys go the same way";
  } else if (seen.is_sorted) {
    spot.outcome = plan.tile != 0 ? "sorted in a tile" : "sorted";
    spot.reason = "before they start, cells are grouped by what they will first do here";
  } else {
    auto [reason, advice] = why_left_alone(seen, decision);
    spot.outcome = seen.is_merged ? "merged" : "left alone";
    spot.reason = seen.is_merged ? "the variants take turns here, as " + reason : reason;
    spot.advice = std::move(advice);
    spot.is_left_alone = true;
  }
  return spot;
}

std::vector<std::string> sentences_of(const Spot& spot) {
  std::vector<std::string> sentences = {spot.figure, spot.reason};
  if (!spot.advice.empty()) sentences.push_back(spot.advice);
  for (std::string& sentence : sentences) {
    sentence[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(sentence[0])));
    sentence += '.';
  }
  return sentences;
}

std::vector<Fact> frame_facts(const Decision& decision) {
  if (decision.sites == nullptr) return {};
  const ir::Cut& cut = *decision.kernel.cut;
  const bool is_pool = decision.kernel.plan.phases == Phases::Pool;
  const std::string in_frame = names_of(decision.kept, Kept::Way::InFrame);
  std::vector<Fact> facts = {{"frame", fmt::format("{} {}{}{}", counted(size_of(cut.frame), "byte"),
                                                   is_pool ? "that move through shared memory" : "in registers",
                                                   in_frame.empty() ? "" : ": ", in_frame)}};
  if (const std::string names = names_of(decision.kept, Kept::Way::Recomputed); !names.empty()) {
    facts.push_back({"recomputed", names});
  }

  std::vector<std::string> pinned;
  const auto add = [&](Kept::Way way, std::string_view why) {
    const std::string names = names_of(decision.kept, way);
    if (!names.empty()) pinned.push_back(fmt::format("{} ({})", names, why));
  };
  add(Kept::Way::ReferredTo, "a stored reference leads there");
  add(Kept::Way::Large, "too large to copy in each phase");
  add(Kept::Way::SeldomUsed, "used by few phases");
  if (!pinned.empty()) {
    facts.push_back({"pinned", fmt::format("{} in {}: {}", counted(size_of(cut.resident), "byte"),
                                           is_pool ? "shared memory" : "the thread", fmt::join(pinned, "; "))});
  }
  return facts;
}

}  // namespace polyc::explain
