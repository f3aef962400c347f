#include "middle/explain/listing.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "base/support/suggest.h"
#include "middle/explain/wording.h"

namespace polyc::explain {
namespace {

using LineRange = std::pair<std::uint32_t, std::uint32_t>;

LineRange lines_of(Span span, const SourceFile& file) {
  return {file.locate(span.begin).line, file.locate(std::max(span.begin + 1, span.end) - 1).line};
}

void write_source(StyledText& out, const Listing& listing, const SourceFile& file) {
  std::map<std::uint32_t, const Line*> marked;
  std::size_t label_width = 0;
  for (const Line& line : listing.lines) {
    marked[line.number] = &line;
    label_width = std::max(label_width, describe(line).size());
  }
  const std::uint32_t last = lines_of(listing.span, file).second;
  for (std::uint32_t number = file.locate(listing.name_span.begin).line; number <= last; ++number) {
    const auto found = marked.find(number);
    const Line* line = found == marked.end() ? nullptr : found->second;
    const bool parts = line != nullptr && !line->groups.empty();
    out.add(fmt::format("  {:>{}}", line != nullptr ? describe(*line) : "", label_width),
            parts ? TextStyle::Warning : TextStyle::Suggestion);
    out.add(fmt::format(" {:>{}} {} ", number, std::to_string(last).size() + 1, parts ? '>' : '|'), TextStyle::Margin);
    out.add(file.line_text(number), parts ? TextStyle::Bold : TextStyle::Plain);
    out.end_line();
  }
}

void write_partings(StyledText& out, const Listing& listing, const SourceFile& file) {
  std::multimap<LineRange, std::string> notes;
  const auto note = [&](LineRange lines, std::string text) {
    const auto [first, last] = notes.equal_range(lines);
    if (std::none_of(first, last, [&](const auto& known) { return known.second == text; })) {
      notes.emplace(lines, std::move(text));
    }
  };
  for (const Parting& parting : listing.partings) note(lines_of(parting.span, file), describe(parting));
  for (const Line& line : listing.lines) {
    if (!line.parts_inside.empty()) {
      note({line.number, line.number}, "threads part inside " + quoted_list(line.parts_inside));
    }
  }
  if (!notes.empty()) out.end_line();
  for (const auto& [lines, text] : notes) {
    const auto [first, last] = lines;
    out.add(first == last ? fmt::format("  line {}: ", first) : fmt::format("  lines {}-{}: ", first, last),
            TextStyle::Margin);
    out.add(text);
    out.end_line();
  }
}

void write_body(StyledText& out, const Listing& listing, const Sources& sources) {
  const SourceFile& file = sources.file(listing.span.file);
  out.add("  " + summary(listing));
  out.end_line();
  out.end_line();
  write_source(out, listing, file);
  write_partings(out, listing, file);
  out.end_line();
}

}  // namespace

void write_heading(StyledText& out, std::string_view title, Span name, const Sources& sources) {
  out.add(title, TextStyle::Bold);
  out.add(fmt::format("  {}:{}", sources.file(name.file).path, sources.locate(name).line), TextStyle::Margin);
  out.end_line();
}

void write_listings(StyledText& out, std::span<const Divergence> functions, const Sources& sources) {
  std::vector<Listing> shown_helpers;
  for (const Divergence& function : functions) {
    write_heading(out, fmt::format("poly fn {}[{}]", function.name, fmt::join(function.variants, ", ")),
                  function.name_span, sources);
    if (function.unavailable.empty()) {
      write_body(out, function, sources);
    } else {
      out.add(fmt::format("  Not merged: {}.", function.unavailable));
      out.end_line();
      out.end_line();
    }
    for (const Listing& helper : function.helpers) {
      if (std::ranges::find(shown_helpers, helper) != shown_helpers.end()) continue;
      shown_helpers.push_back(helper);
      write_heading(out, fmt::format("fn {}, as merged for {}", helper.name, function.name), helper.name_span, sources);
      write_body(out, helper, sources);
    }
  }
}

}  // namespace polyc::explain
