#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>

#include "base/support/styled_text.h"
#include "driver/tuner/tune.h"

namespace polyc::jit {
namespace {

std::string output_column(const Trial& trial) {
  switch (trial.verdict) {
    case Trial::Verdict::Same: return "same";
    case Trial::Verdict::Allowed: return fmt::format("may differ ({})", trial.remark);
    case Trial::Verdict::Differs: return "DIFFERS: " + trial.remark;
    case Trial::Verdict::Failed: break;
  }
  return "FAILED: " + trial.remark;
}

}  // namespace

std::string results_table(const TuneResult& result, bool has_color) {
  const tuning::Entry& winner = result.winner;
  const bool is_on_gpu = winner.card != tuning::kCpu;
  const auto shape = [&](const auto& tile, const auto& block, const auto& cells) {
    return is_on_gpu ? fmt::format(" {:>6} {:>6} {:>6}", tile, block, cells) : std::string();
  };

  StyledText out(has_color);
  out.add(fmt::format("{} on {}, {} cells", winner.kernel, winner.card, winner.space), TextStyle::Bold);
  out.end_line();
  out.add(fmt::format("{:10}{:7}{} {:>10} {:>8}  output", "", "bodies", shape("tile", "block", "cells"), "ms", "speed"),
          TextStyle::Margin);
  out.end_line();
  for (const Trial& trial : result.trials) {
    const Plan& plan = trial.plan;
    const bool has_won = plan == winner.plan;
    std::string_view mark = plan == result.untuned ? "untuned" : "";
    TextStyle style = trial.is_sound() ? TextStyle::Plain : TextStyle::Error;
    if (has_won) {
      mark = "winner";
      style = TextStyle::Suggestion;
    }
    const std::string times = trial.is_sound() ? fmt::format("{:10.4f} {:7.2f}x", trial.milliseconds,
                                                             winner.untuned_milliseconds / trial.milliseconds)
                                               : fmt::format("{:>10} {:>8}", "-", "-");
    out.add(fmt::format("  {:8}{:7}{} {}  {}", mark, name_of(plan.bodies),
                        shape(plan.tile == 0 ? "-" : std::to_string(plan.tile), plan.block, plan.cells), times,
                        output_column(trial)),
            style);
    out.end_line();
  }
  return std::move(out).take();
}

}  // namespace polyc::jit
