#include "driver/compile/reported.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <set>
#include <utility>

#include "base/support/render.h"
#include "front/check/codes.h"
#include "front/declare/codes.h"
#include "front/syntax/codes.h"

namespace polyc {
namespace {

bool is_refusal(const Diagnostic& diagnostic) {
  constexpr std::array kRefusals{syntax::codes::kUnsupported, syntax::codes::kUnknownMacro, declare::codes::kRefused,
                                 check::codes::kStringOutsideMessage};
  return std::ranges::find(kRefusals, diagnostic.code.id, &Code::id) != kRefusals.end();
}

/// `let all: Vec<u8> = Vec::new()` is one mistake, so a line's first refusal stands for the others.
void drop_repeated_refusals(std::vector<Diagnostic>& list, const Sources& sources) {
  std::set<std::pair<FileId, std::uint32_t>> refused_lines;
  std::vector<Diagnostic> kept;
  for (Diagnostic& diagnostic : list) {
    const Span span = diagnostic.span;
    if (!is_refusal(diagnostic) || refused_lines.emplace(span.file, sources.locate(span).line).second) {
      kept.push_back(std::move(diagnostic));
    }
  }
  list = std::move(kept);
}

/// Nobody reads more, and each takes as long to show as its line is.
void drop_excess(std::vector<Diagnostic>& list, Severity severity) {
  constexpr std::size_t kMostShown = 200;
  std::size_t count = 0;
  std::vector<Diagnostic> kept;
  for (Diagnostic& diagnostic : list) {
    if (diagnostic.severity != severity || ++count <= kMostShown) kept.push_back(std::move(diagnostic));
  }
  list = std::move(kept);
  if (count <= kMostShown) return;
  const auto last = std::ranges::find(list.rbegin(), list.rend(), severity, &Diagnostic::severity);
  last->note(fmt::format("only the first {} of {} {}s are shown", kMostShown, count, name_of(severity)));
}

}  // namespace

std::vector<Diagnostic> reported(const Diagnostics& diagnostics, const Sources& sources,
                                 const CompileOptions& options) {
  std::vector<Diagnostic> list = diagnostics.merged();
  std::erase_if(list, [&](const Diagnostic& diagnostic) {
    return diagnostic.severity == Severity::Warning && sources.file(diagnostic.span.file).is_library &&
           !options.check_library;
  });
  drop_repeated_refusals(list, sources);
  drop_excess(list, Severity::Error);
  drop_excess(list, Severity::Warning);
  if (!options.warnings_are_errors) return list;
  for (Diagnostic& diagnostic : list) {
    if (std::exchange(diagnostic.severity, Severity::Error) == Severity::Warning) {
      diagnostic.note("`-Werror` makes this warning an error");
    }
  }
  return list;
}

}  // namespace polyc
