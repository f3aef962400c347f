#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "base/support/render.h"
#include "base/support/snippet.h"
#include "base/support/styled_text.h"
#include "base/support/suggest.h"

namespace polyc {
namespace {

/// Variants with the same types and message, which one note can speak of.
struct VariantGroup {
  const VariantContext* first = nullptr;
  std::vector<std::string> names;
};

std::vector<VariantGroup> group_variants(const std::vector<VariantContext>& variants) {
  std::vector<VariantGroup> groups;
  for (const VariantContext& variant : variants) {
    auto group = std::ranges::find_if(groups, [&](const VariantGroup& known) {
      return known.first->bindings == variant.bindings && known.first->message == variant.message;
    });
    if (group == groups.end()) group = groups.insert(group, {&variant, {}});
    group->names.push_back(variant.name);
  }
  return groups;
}

std::string name_variants(const std::vector<std::string>& names) {
  return fmt::format("in variant{} {}", names.size() == 1 ? "" : "s", quoted_list(names));
}

class TextRenderer {
 public:
  TextRenderer(const Diagnostic& diagnostic, const Sources& sources, bool has_color)
      : diagnostic_(diagnostic),
        sources_(sources),
        out_(has_color),
        accent_(diagnostic.severity == Severity::Error ? TextStyle::Error : TextStyle::Warning) {
    make_room_for(diagnostic.span);
    for (const Label& label : diagnostic.labels) make_room_for(label.span);
    for (const Fix& fix : diagnostic.fixes) make_room_for(fix.span);
  }

  std::string render() && {
    write_head();
    write_snippets();
    for (const std::string& note : variant_notes(diagnostic_)) write_remark("note", note);
    for (const std::string& note : diagnostic_.notes) write_remark("note", note);
    for (const std::string& help : diagnostic_.helps) write_remark("help", help);
    for (const Fix& fix : diagnostic_.fixes) write_fix(fix);
    out_.end_line();
    return std::move(out_).take();
  }

 private:
  void make_room_for(Span span) {
    gutter_ = std::max(gutter_, std::to_string(sources_.file(span.file).locate(span.end).line).size());
  }

  std::string location(Span span) const {
    const auto [line, column] = sources_.locate(span);
    return fmt::format("{}:{}:{}", sources_.file(span.file).path, line, column);
  }

  /// Indents every line but the first.
  void write_lines(std::string_view text, std::size_t indent, TextStyle style) {
    for (std::size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
      out_.add(text.substr(0, end), style);
      out_.end_line();
      out_.add(std::string(indent, ' '));
      text.remove_prefix(end + 1);
    }
    out_.add(text, style);
    out_.end_line();
  }

  void write_head() {
    out_.add(location(diagnostic_.span) + ": ", TextStyle::Bold);
    out_.add(fmt::format("{}[{}]", name_of(diagnostic_.severity), diagnostic_.code.id), accent_);
    write_lines(": " + diagnostic_.message, gutter_, TextStyle::Bold);
  }

  void write_snippets() {
    std::map<FileId, std::vector<SpanMark>> marks;
    marks[diagnostic_.span.file].push_back({diagnostic_.span, diagnostic_.caret_text, '^', accent_});
    for (const Label& label : diagnostic_.labels) marks[label.span.file].push_back({label.span, label.text});

    draw_snippet(out_, sources_.file(diagnostic_.span.file), marks[diagnostic_.span.file], gutter_);
    for (const auto& [file, in_file] : marks) {
      if (file == diagnostic_.span.file) continue;
      write_file_name(in_file.front().span);
      draw_snippet(out_, sources_.file(file), in_file, gutter_);
    }
  }

  void write_file_name(Span span) {
    out_.add(fmt::format("{:>{}}", "::: ", gutter_ + 3), TextStyle::Margin);
    out_.add(location(span));
    out_.end_line();
  }

  void write_remark(std::string_view kind, std::string_view text) {
    out_.add(fmt::format("{:>{}}", "= ", gutter_ + 3), TextStyle::Margin);
    out_.add(kind, TextStyle::Bold);
    out_.add(": ");
    write_lines(text, gutter_ + kind.size() + 5, TextStyle::Plain);
  }

  /// Shows the lines as they would be, or as they are if the fix only removes text.
  void write_fix(const Fix& fix) {
    write_remark("help", fix.title);
    if (fix.span.file != diagnostic_.span.file) write_file_name(fix.span);
    const SourceFile& file = sources_.file(fix.span.file);
    if (fix.replacement.empty()) {
      const SpanMark removed = {fix.span, "", '-', TextStyle::Error};
      draw_snippet(out_, file, {&removed, 1}, gutter_);
      return;
    }

    const std::uint32_t first_line = file.locate(fix.span.begin).line;
    const std::uint32_t start = file.line_starts[first_line - 1];
    const std::string before = file.text.substr(start, fix.span.begin - start);
    const std::string after = file.text.substr(fix.span.end, file.text.find('\n', fix.span.end) - fix.span.end);
    Sources excerpt;
    const SourceFile& mended = excerpt.add(file.path, before + fix.replacement + after);

    const std::size_t last_visible = fix.replacement.find_last_not_of(" \n");
    const std::size_t length = last_visible == std::string::npos ? 0 : last_visible + 1;
    const Span added = {mended.id, static_cast<std::uint32_t>(before.size()),
                        static_cast<std::uint32_t>(before.size() + length)};
    const SpanMark mark = {added, "", fix.span.begin == fix.span.end ? '+' : '~', TextStyle::Suggestion};
    draw_snippet(out_, mended, {&mark, 1}, gutter_, first_line - 1);
  }

  const Diagnostic& diagnostic_;
  const Sources& sources_;
  StyledText out_;
  TextStyle accent_;
  std::size_t gutter_ = 4;
};

}  // namespace

std::vector<std::string> variant_notes(const Diagnostic& diagnostic) {
  constexpr std::size_t kMostDetailed = 6;
  std::vector<std::string> notes;
  std::vector<std::string> others;
  for (const auto& [first, names] : group_variants(diagnostic.variants)) {
    if (notes.size() == kMostDetailed) {
      others.insert(others.end(), names.begin(), names.end());
      continue;
    }
    std::string note = name_variants(names);
    if (!first->bindings.empty()) note += ", where " + first->bindings;
    if (first->message != diagnostic.message) note += ": " + first->message;
    notes.push_back(std::move(note));
  }
  if (!others.empty()) notes.push_back("also " + name_variants(others));
  return notes;
}

std::string render_text(const Diagnostic& diagnostic, const Sources& sources, bool has_color) {
  return TextRenderer(diagnostic, sources, has_color).render();
}

}  // namespace polyc
