#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "base/model/settings.h"
#include "base/support/styled_text.h"
#include "driver/tuner/tune.h"

namespace polyc::jit {
namespace {

std::string output_column(const Trial& trial) {
  switch (trial.verdict) {
    case Trial::Verdict::Same: return "same";
    case Trial::Verdict::Allowed: return fmt::format("may differ ({})", trial.remark);
    case Trial::Verdict::Differs: return "DIFFERS: " + trial.remark;
    case Trial::Verdict::TooSlow: return "too slow for the time limit";
    case Trial::Verdict::Failed: break;
  }
  return "FAILED: " + trial.remark;
}

/// Those that bear on the device, and that some plan has.
std::vector<Setting> shown_parts(const TuneResult& result) {
  std::vector<Setting> parts = plan_parts();
  std::erase_if(parts, [&](const Setting& part) {
    if (result.winner.card == tuning::kCpu) return part.name != "bodies";
    const auto lacks_it = [&](const Trial& trial) { return part.has_default(trial.plan); };
    return !part.phrase.empty() && std::ranges::all_of(result.trials, lacks_it);
  });
  return parts;
}

std::size_t width_of(const Setting& part) {
  std::size_t width = 6;
  for (const std::string_view word : part.words) width = std::max(width, word.size());
  return width;
}

std::string part_column(const Setting& part, const Plan& plan) {
  return !part.phrase.empty() && part.has_default(plan) ? "-" : part.text_of(part.part.get(plan));
}

void add_trials(StyledText& out, const TuneResult& result) {
  const std::vector<Setting> parts = shown_parts(result);
  const bool has_lanes = std::ranges::any_of(result.trials, [](const Trial& trial) { return bool(trial.busy_lanes); });
  const auto add_row = [&](std::string_view mark, const auto& text_of_part, const std::string& time,
                           const std::string& speed, const std::string& lanes, const std::string& output,
                           TextStyle style) {
    std::string row = fmt::format("  {:7}", mark);
    for (const Setting& part : parts) row += fmt::format(" {:>{}}", text_of_part(part), width_of(part));
    row += fmt::format(" {:>10} {:>8}{}  {}", time, speed, has_lanes ? fmt::format(" {:>5}", lanes) : "", output);
    out.add(row, style);
    out.end_line();
  };

  add_row("", [](const Setting& part) { return part.name; }, "ms", "speed", "busy", "output", TextStyle::Margin);
  for (const Trial& trial : result.trials) {
    std::string_view mark = trial.plan == result.untuned ? "untuned" : "";
    TextStyle style = trial.is_sound() ? TextStyle::Plain : TextStyle::Error;
    if (trial.plan == result.winner.plan) {
      mark = "winner";
      style = TextStyle::Suggestion;
    }
    add_row(
        mark, [&](const Setting& part) { return part_column(part, trial.plan); },
        trial.is_sound() ? fmt::format("{:.4f}", trial.milliseconds) : "-",
        trial.is_sound() ? fmt::format("{:.2f}x", result.winner.untuned_milliseconds / trial.milliseconds) : "-",
        trial.busy_lanes ? fmt::format("{:.0f}%", 100 * *trial.busy_lanes) : "", output_column(trial), style);
  }
}

}  // namespace

std::string results_table(const TuneResult& result, bool has_color) {
  const tuning::Entry& winner = result.winner;
  StyledText out(has_color);
  out.add(fmt::format("{} on {}, {} cells", winner.kernel, winner.card, winner.space), TextStyle::Bold);
  out.end_line();
  if (winner.is_timed()) add_trials(out, result);
  if (!result.is_complete) {
    out.add(winner.is_timed() ? "The time limit ended the search, so a faster plan may be left."
                              : "The time limit was too short to time any plan.",
            TextStyle::Plain);
    out.end_line();
  }
  return std::move(out).take();
}

}  // namespace polyc::jit
