// polyc explain FILE
#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/support/suggest.h"
#include "base/system/files.h"
#include "driver/cli/commands.h"
#include "driver/cli/compile_file.h"
#include "driver/jit/program.h"
#include "middle/explain/listing.h"
#include "poly/host/device.h"

namespace polyc::cli {
namespace {

constexpr std::size_t kFactColumn = 14;
constexpr std::size_t kDetailColumn = kFactColumn + 2;
constexpr std::size_t kPageWidth = 100;

/// One row of a kernel's table, wrapped at spaces.
void write_fact(StyledText& out, std::string_view label, std::string_view text, TextStyle style = TextStyle::Plain,
                std::size_t column = kFactColumn) {
  while (!text.empty()) {
    std::size_t end = text.size();
    if (end > kPageWidth - column) end = std::min(end, text.rfind(' ', kPageWidth - column));
    out.add(fmt::format("  {:{}}", std::exchange(label, ""), column - 2), TextStyle::Margin);
    out.add(text.substr(0, end), style);
    out.end_line();
    text.remove_prefix(std::min(end + 1, text.size()));
  }
}

std::string place_text(Span span, const KernelReport& kernel, const Sources& sources) {
  const std::string where = span.file == kernel.name_span.file ? "line " : sources.file(span.file).path + ":";
  return where + std::to_string(sources.locate(span).line);
}

/// A line of the source, with a remark before it.
void write_line(StyledText& out, Span span, std::string_view remark, TextStyle style, const KernelReport& kernel,
                const Sources& sources) {
  std::string_view text = sources.file(span.file).line_text(sources.locate(span).line);
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  out.add(fmt::format("{:{}}{}", "", kFactColumn, place_text(span, kernel, sources)), TextStyle::Margin);
  out.add(fmt::format(" ({})  ", remark), style);
  out.add(text);
  out.end_line();
}

void write_idling(StyledText& out, const KernelReport& kernel, const Sources& sources) {
  const explain::Idling& idling = kernel.idling;
  write_fact(out, "lanes",
             idling.spots.empty() ? "never idle for long"
                                  : fmt::format("would idle in {}:", counted(idling.spots.size(), "place")));
  std::set<std::string> named;
  for (const explain::Spot& spot : idling.spots) {
    named.insert(place_text(spot.span, kernel, sources));
    write_line(out, spot.span, spot.outcome, spot.is_left_alone ? TextStyle::Warning : TextStyle::Bold, kernel,
               sources);
    for (const std::string& sentence : explain::sentences_of(spot)) {
      write_fact(out, "", sentence, TextStyle::Plain, kDetailColumn);
    }
  }
  std::vector<std::string> even;
  for (const Span span : idling.even) {
    std::string place = place_text(span, kernel, sources);
    if (named.insert(place).second) even.push_back(std::move(place));
  }
  if (!even.empty())
    write_fact(out, "even", fmt::format("a loop or branch is the same in every cell, at {}", fmt::join(even, ", ")));
  for (const explain::Fact& fact : idling.frame) write_fact(out, fact.label, fact.text);
}

void write_row_walks(StyledText& out, const KernelReport& kernel, const Sources& sources) {
  if (kernel.row_walks.empty()) return;
  write_fact(out, "rows", fmt::format("are left to one thread in {}:", counted(kernel.row_walks.size(), "place")));
  std::set<std::string> said;
  for (const explain::RowWalk& walk : kernel.row_walks) {
    write_line(out, walk.span, walk.label, TextStyle::Warning, kernel, sources);
    if (said.insert(walk.cost).second) write_fact(out, "", walk.cost, TextStyle::Plain, kDetailColumn);
    write_fact(out, "", walk.advice, TextStyle::Plain, kDetailColumn);
  }
}

void write_loop_checks(StyledText& out, const KernelReport& kernel, const Sources& sources) {
  std::map<std::pair<FileId, std::uint32_t>, std::vector<explain::LoopCheck>> lines;
  for (const explain::LoopCheck& check : kernel.loop_checks) {
    lines[{check.span.file, sources.locate(check.span).line}].push_back(check);
  }
  write_fact(out, "checks",
             lines.empty() ? "none inside loops" : fmt::format("inside loops, on {}:", counted(lines.size(), "line")));
  for (const auto& [place, checks] : lines) {
    std::vector<std::string_view> kinds;
    for (const explain::LoopCheck& check : checks) kinds.push_back(check.kind);
    write_line(out, checks[0].span, fmt::format("{}", fmt::join(kinds, ", ")), TextStyle::Warning, kernel, sources);
  }
}

std::string resources_text(const jit::Resources& used, int architecture) {
  std::string text = fmt::format("{} on sm_{}, ", used.registers, architecture);
  text += used.spill_store_bytes + used.spill_load_bytes == 0
              ? "no spills"
              : fmt::format("spills of {} bytes stored and {} loaded", used.spill_store_bytes, used.spill_load_bytes);
  if (used.local_bytes != 0) text += fmt::format(", {} bytes of local memory", used.local_bytes);
  if (used.shared_bytes != 0) text += fmt::format(", {} bytes of shared memory", used.shared_bytes);
  return text;
}

void write_resources(StyledText& out, const Arguments& arguments, std::size_t overload) try {
  constexpr int kArchitectureWithNoGpu = 90;
  if (!jit::has_nvrtc()) return write_fact(out, "registers", "unknown, since NVRTC isn't installed");
  const int architecture = poly::Device::cuda_count() > 0 ? jit::architecture_of(0) : kArchitectureWithNoGpu;
  const jit::Program program = jit::Program::load(arguments.file, arguments.options);
  const poly::Spreading& spreading = program.kernel(overload).spreading;
  using poly::device::Layout;
  const Layout usual = !spreading.is_spread || spreading.is_measured ? Layout::Compact
                       : spreading.has_whole_rows                    ? Layout::Wide
                                                                     : Layout::Even;
  const jit::Resources used = program.resources(overload, architecture, usual);
  write_fact(out, "registers", resources_text(used, architecture),
             used.spill_store_bytes != 0 ? TextStyle::Warning : TextStyle::Plain);
} catch (const jit::InternalError&) {
  throw;
} catch (const poly::Error& failure) {
  const std::string_view text = failure.what();
  write_fact(out, "registers", fmt::format("unknown: {}", text.substr(0, text.find('\n'))));
}

}  // namespace

ExitStatus explain_file(const Arguments& arguments) {
  if (arguments.options.goal != Goal::Code) return check(arguments);
  CompileOptions options = arguments.options;
  options.goal = Goal::Explanation;
  const auto compilation = compile_file(arguments, options);
  if (!compilation) return ExitStatus::UserError;

  if (compilation->divergence.empty() && compilation->kernels.empty()) {
    print(stdout, "The program has no `poly fn` and no kernel.\n");
  }
  const bool has_color = wants_color(arguments.color, stdout);
  StyledText listings(has_color);
  explain::write_listings(listings, compilation->divergence, compilation->sources);
  print(stdout, std::move(listings).take());

  for (std::size_t i = 0; i < compilation->kernels.size(); ++i) {
    // NVRTC takes a while over each.
    std::fflush(stdout);
    const KernelReport& kernel = compilation->kernels[i];
    StyledText out(has_color);
    if (i != 0) out.end_line();
    explain::write_heading(out, "kernel " + kernel.name, kernel.name_span, compilation->sources);
    write_fact(out, "schedule", to_string(kernel.plan), TextStyle::Bold);
    write_fact(out, "why", kernel.reason);
    if (!kernel.hint_verdict.empty()) write_fact(out, "hint", kernel.hint_verdict);
    write_fact(out, "stencil", kernel.stencil);
    write_fact(out, "joins", kernel.joins);
    for (const std::string& verdict : kernel.atomics) write_fact(out, "atomics", verdict);
    for (const std::string& fact : kernel.moves) write_fact(out, "memory", fact);
    if (kernel.twin_plan) write_fact(out, "twin", to_string(*kernel.twin_plan) + "; a GPU runs it where it is faster");
    write_idling(out, kernel, compilation->sources);
    write_row_walks(out, kernel, compilation->sources);
    write_loop_checks(out, kernel, compilation->sources);
    write_resources(out, arguments, i);
    print(stdout, std::move(out).take());
  }
  return ExitStatus::Success;
}

}  // namespace polyc::cli
