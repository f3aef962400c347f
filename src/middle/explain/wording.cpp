#include "middle/explain/wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <vector>

#include "base/support/suggest.h"

namespace polyc::explain {
namespace {

constexpr std::size_t kMaxLabelWidth = 28;
constexpr std::size_t kMaxNamed = 6;

std::string group_text(const Variants& group) {
  return group.size() > kMaxNamed ? counted(group.size(), "variant") : quoted_list(group);
}

std::string turns_text(const std::vector<Variants>& groups) {
  if (groups.size() > kMaxNamed) return fmt::format("{} groups of variants run in turn", groups.size());
  std::string text = fmt::format("{} {}", group_text(groups[0]), groups[0].size() == 1 ? "runs" : "run");
  for (std::size_t i = 1; i < groups.size(); ++i) text += ", then " + group_text(groups[i]);
  return text;
}

}  // namespace

std::string describe(const Line& line) {
  if (line.groups.empty()) return "all";
  std::vector<std::string> groups;
  groups.reserve(line.groups.size());
  for (const Variants& group : line.groups) groups.push_back(fmt::format("{}", fmt::join(group, ", ")));
  const std::string prefix = line.has_shared_code ? "all + " : "";
  std::string label = fmt::format("{}{}", prefix, fmt::join(groups, " | "));
  if (label.size() <= kMaxLabelWidth || (groups.size() == 1 && line.groups[0].size() == 1)) return label;
  return prefix + (groups.size() == 1 ? counted(line.groups[0].size(), "variant") : counted(groups.size(), "group"));
}

std::string describe(const Parting& parting) {
  if (parting.only_picks_values) return "a value is picked by variant, which costs next to nothing";
  std::string text = turns_text(parting.groups);
  if (!parting.waiting.empty()) {
    text += fmt::format(" while {} {}", group_text(parting.waiting), parting.waiting.size() == 1 ? "waits" : "wait");
  }
  return parting.is_in_loop ? text + ", inside a loop" : text;
}

std::string summary(const Listing& listing) {
  const auto count = [](const auto& items, const auto& test) {
    return static_cast<std::size_t>(std::ranges::count_if(items, test));
  };
  const std::size_t places = count(listing.partings, [](const Parting& one) { return !one.only_picks_values; });
  const std::size_t in_loops =
      count(listing.partings, [](const Parting& one) { return !one.only_picks_values && one.is_in_loop; });
  const std::size_t calls = count(listing.lines, [](const Line& line) { return !line.parts_inside.empty(); });
  if (places + calls == 0) return "Threads never part by variant.";

  std::string where;
  if (places != 0) where = "in " + counted(places, "place");
  if (in_loops != 0) where += places == 1 ? " (inside a loop)" : fmt::format(" ({} inside a loop)", in_loops);
  if (calls != 0) where += fmt::format("{}under the calls on {}", places != 0 ? ", and " : "", counted(calls, "line"));
  const std::size_t shared = count(listing.lines, [](const Line& line) { return line.groups.empty(); });
  return fmt::format("Threads part {}. Wholly shared: {} of {} with code.", where, shared,
                     counted(listing.lines.size(), "line"));
}

}  // namespace polyc::explain
