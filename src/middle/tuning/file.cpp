#include "middle/tuning/file.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <limits>
#include <nlohmann/json.hpp>
#include <set>
#include <tuple>
#include <utility>

#include "base/model/settings.h"

namespace polyc::tuning {
namespace {

using Json = nlohmann::json;

constexpr std::string_view kVersionKey = "polyc_tuning";
constexpr std::uint64_t kVersion = 1;
constexpr std::size_t kMaxSize = std::size_t{16} << 20;
constexpr int kMaxDepth = 16;

/// As a JSON string, which is safe to show too.
std::string as_json(std::string_view text) { return Json(text).dump(-1, ' ', true, Json::error_handler_t::replace); }

auto identity_of(const Entry& entry) { return std::tie(entry.source, entry.kernel, entry.card); }

/// One JSON object. Its errors say where it is.
class Object {
 public:
  Object(const Json& json, std::string place, const std::vector<std::string_view>& keys)
      : json_(json), place_(std::move(place)) {
    if (!json.is_object()) fail("it is not an object");
    for (const auto& item : json.items()) {
      if (std::ranges::find(keys, item.key()) == keys.end())
        fail(fmt::format("{} is no key here", as_json(item.key())));
    }
  }

  [[noreturn]] void fail(std::string_view reason) const { throw FormatError(fmt::format("{}: {}", place_, reason)); }

  bool has(const std::string& key) const { return json_.contains(key); }

  const Json& at(const std::string& key) const {
    if (!has(key)) fail(fmt::format("`{}` is missing", key));
    return json_.at(key);
  }

  Object object(const std::string& key, const std::vector<std::string_view>& keys) const {
    return {at(key), fmt::format("{}, `{}`", place_, key), keys};
  }

  std::string name(const std::string& key) const {
    const auto* text = at(key).get_ptr<const std::string*>();
    if (text == nullptr || text->empty() || std::ranges::any_of(*text, [](unsigned char c) { return c < ' '; })) {
      fail(fmt::format("`{}` is not a line of text", key));
    }
    return *text;
  }

  template <typename Number>
  Number count(const std::string& key) const {
    const Json& value = at(key);
    if (!value.is_number_unsigned()) fail(fmt::format("`{}` is not a whole number from 0 up", key));
    if (value.get<std::uint64_t>() > std::numeric_limits<Number>::max()) fail(fmt::format("`{}` is too large", key));
    return value.get<Number>();
  }

  double duration(const std::string& key) const {
    if (!at(key).is_number() || at(key).get<double>() < 0) fail(fmt::format("`{}` is not a number from 0 up", key));
    return at(key).get<double>();
  }

 private:
  const Json& json_;
  std::string place_;
};

Plan read_plan(const Object& entry) {
  std::vector<std::string_view> keys;
  for (const Setting& setting : plan_parts()) keys.push_back(setting.name);
  const Object object = entry.object("plan", keys);
  Plan plan;
  for (const Setting& setting : plan_parts()) {
    const std::string key(setting.name);
    if (!setting.is_in_every_file && !object.has(key)) continue;
    // An unknown word becomes a flaw of the plan.
    const auto unknown = static_cast<std::uint32_t>(setting.words.size());
    setting.part.set(plan, setting.words.empty() ? object.count<std::uint32_t>(key)
                                                 : setting.index_of(object.name(key)).value_or(unknown));
  }
  if (const auto flaw = flaw_of(plan)) object.fail(*flaw);
  return plan;
}

Entry read_entry(const Object& object) {
  Entry entry = {.source = object.name("source"),
                 .kernel = object.name("kernel"),
                 .card = object.name("card"),
                 .fingerprint = object.name("fingerprint"),
                 .plan = read_plan(object)};
  if (object.has("measured")) {
    const Object measured = object.object("measured", {"space", "ms", "untuned_ms"});
    entry.space = measured.count<std::uint64_t>("space");
    entry.milliseconds = measured.duration("ms");
    entry.untuned_milliseconds = measured.duration("untuned_ms");
  }
  return entry;
}

Json read_json(std::string_view text) {
  if (text.size() > kMaxSize) throw FormatError(fmt::format("it is larger than {} MiB", kMaxSize >> 20));
  const auto limit_depth = [](int depth, Json::parse_event_t /*event*/, const Json& /*value*/) {
    if (depth > kMaxDepth) throw FormatError("it is nested too deeply to be a tuning file");
    return true;
  };
  // The parser takes a null byte for the end, and would ignore what follows.
  std::size_t position = text.find('\0');
  try {
    if (position == std::string_view::npos) return Json::parse(text, limit_depth);
  } catch (const Json::parse_error& error) {
    position = error.byte - 1;
  } catch (const Json::out_of_range&) {
    throw FormatError("it has a number that is out of range");
  }
  if (position >= text.size()) throw FormatError(text.empty() ? "it is empty" : "it is cut short");
  throw FormatError(fmt::format("line {} is not valid JSON", std::ranges::count(text.substr(0, position), '\n') + 1));
}

/// Before all else, since another version may have any other keys.
void check_version(const Json& root) {
  if (!root.is_object() || !root.contains(kVersionKey)) {
    throw FormatError(fmt::format("it has no `{}` with its version, so `polyc tune` didn't write it", kVersionKey));
  }
  const Json& version = root.at(std::string(kVersionKey));
  const std::uint64_t number = version.is_number_unsigned() ? version.get<std::uint64_t>() : 0;
  if (number == kVersion) return;
  if (number == 0) throw FormatError(fmt::format("its version is unknown; this polyc reads version {}", kVersion));
  throw FormatError(fmt::format("it has version {}, from a newer polyc; this one reads version {}", number, kVersion));
}

std::string plan_text(const Plan& plan) {
  std::vector<std::string> items;
  for (const Setting& setting : plan_parts()) {
    if (!setting.is_in_every_file && setting.has_default(plan)) continue;
    const std::string value = setting.text_of(setting.part.get(plan));
    items.push_back(fmt::format("{}: {}", as_json(setting.name), setting.words.empty() ? value : as_json(value)));
  }
  return fmt::format("{{{}}}", fmt::join(items, ", "));
}

std::string entry_text(const Entry& entry) {
  return fmt::format(R"(
    {{
      "source": {},
      "kernel": {},
      "card": {},
      "fingerprint": {},
      "plan": {},
      "measured": {{"space": {}, "ms": {}, "untuned_ms": {}}}
    }})",
                     as_json(entry.source), as_json(entry.kernel), as_json(entry.card), as_json(entry.fingerprint),
                     plan_text(entry.plan), entry.space, entry.milliseconds, entry.untuned_milliseconds);
}

}  // namespace

void File::record(Entry entry) {
  const auto old = std::ranges::find(entries, identity_of(entry), identity_of);
  if (old != entries.end() && !entry.is_timed() && old->fingerprint == entry.fingerprint) return;
  (old == entries.end() ? entries.emplace_back() : *old) = std::move(entry);
}

File parse(std::string_view text) {
  const Json json = read_json(text);
  check_version(json);
  const Object root(json, "at the top", {kVersionKey, "kernels"});
  if (!root.at("kernels").is_array()) root.fail("`kernels` is not a list");

  File file;
  std::set<std::tuple<std::string, std::string, std::string>> seen;
  for (const Json& item : root.at("kernels")) {
    const Object object(item, fmt::format("in entry {}", file.entries.size() + 1),
                        {"source", "kernel", "card", "fingerprint", "plan", "measured"});
    const Entry& entry = file.entries.emplace_back(read_entry(object));
    if (!seen.insert(identity_of(entry)).second) object.fail("an earlier entry has the same source, kernel and card");
  }
  return file;
}

std::string to_text(const File& file) {
  std::string entries;
  for (const Entry& entry : file.entries) entries += (entries.empty() ? "" : ",") + entry_text(entry);
  return fmt::format("{{\n  \"{}\": {},\n  \"kernels\": [{}\n  ]\n}}\n", kVersionKey, kVersion, entries);
}

}  // namespace polyc::tuning
