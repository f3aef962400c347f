#include "base/support/snippet.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <string>
#include <tuple>
#include <vector>

namespace polyc {
namespace {

constexpr std::string_view kTabText = "    ";
constexpr std::string_view kEllipsis = "...";
constexpr std::size_t kWidestLine = 160;
constexpr std::size_t kLeadingContext = 40;

std::size_t character_width(char32_t code) { return code == '\t' ? kTabText.size() : display_width(code); }

std::size_t width_of(std::string_view text) { return total_width(text, character_width); }

/// The part of a line that is shown: all of it, unless it is very long.
class LineWindow {
 public:
  LineWindow(std::string_view line, std::size_t column_to_show) {
    if (width_of(line) > kWidestLine && column_to_show > kWidestLine - kLeadingContext) {
      skipped_ = column_to_show - kLeadingContext;
      text_ = kEllipsis;
    }
    std::size_t column = 0;
    while (!line.empty() && column < skipped_ + kWidestLine) {
      const Character first = first_character(line);
      const bool is_shown = column >= skipped_;
      if (is_shown) text_ += first.code == '\t' ? kTabText : printable(line, first);
      column += character_width(first.code);
      if (!is_shown) skipped_ = std::max(skipped_, column);
      line.remove_prefix(first.size);
    }
    if (!line.empty()) text_ += kEllipsis;
  }

  const std::string& text() const { return text_; }

  /// Where a column of the line appears. What is cut off appears at the ellipsis.
  std::size_t place(std::size_t column) const {
    if (column < skipped_) return 0;
    return std::min(column - skipped_, kWidestLine) + (skipped_ == 0 ? 0 : kEllipsis.size());
  }

 private:
  std::string text_;
  std::size_t skipped_ = 0;
};

/// A row under a line of source: single characters at any column, and then perhaps a text.
class AnnotationRow {
 public:
  void put(std::size_t begin, std::size_t end, char symbol, TextStyle style) {
    cells_.resize(std::max(cells_.size(), end));
    for (std::size_t column = begin; column < end; ++column) cells_[column] = {symbol, style};
  }

  void put(std::size_t column, char symbol, TextStyle style) { put(column, column + 1, symbol, style); }

  void end_with(std::size_t column, std::string_view text, TextStyle style) {
    cells_.resize(column);
    text_ = text;
    text_style_ = style;
  }

  void write(StyledText& out) const {
    for (std::size_t column = 0; column < cells_.size();) {
      const TextStyle style = cells_[column].style;
      std::string run;
      for (; column < cells_.size() && cells_[column].style == style; ++column) run += cells_[column].symbol;
      out.add(run, style);
    }
    out.add(text_, text_style_);
    out.end_line();
  }

 private:
  struct Cell {
    char symbol = ' ';
    TextStyle style = TextStyle::Plain;
  };

  std::vector<Cell> cells_;
  std::string_view text_;
  TextStyle text_style_ = TextStyle::Plain;
};

struct PlacedMark : SpanMark {
  std::uint32_t first_line = 0;
  std::uint32_t last_line = 0;
  std::size_t begin = 0;  ///< A column of the first line.
  std::size_t end = 0;    ///< A column of the last line, past the mark.
  /// A mark of several lines has a bar of its own in the margin, which is open while its lines are drawn.
  std::size_t bar = 0;
  bool is_open = false;

  bool has_bar() const { return first_line != last_line; }
};

class Snippet {
 public:
  Snippet(StyledText& out, const SourceFile& file, std::span<const SpanMark> marks, std::size_t gutter,
          std::uint32_t lines_before)
      : out_(out), file_(file), gutter_(gutter), lines_before_(lines_before) {
    for (const SpanMark& mark : marks) marks_.push_back(locate(mark));
  }

  void draw() {
    std::uint32_t previous = 0;
    for (const std::uint32_t line : marked_lines()) {
      if (previous != 0 && line == previous + 2) draw_line(line - 1);
      if (previous != 0 && line > previous + 2) draw_gap();
      draw_line(line);
      previous = line;
    }
  }

 private:
  PlacedMark locate(const SpanMark& mark) {
    PlacedMark placed = {mark};
    const auto size = static_cast<std::uint32_t>(file_.text.size());
    const std::uint32_t begin = std::min(mark.span.begin, size);
    const std::uint32_t end = std::clamp(mark.span.end, begin, size);
    placed.first_line = file_.locate(begin).line;
    placed.last_line = file_.locate(end == begin ? begin : end - 1).line;
    placed.begin = column_of(placed.first_line, begin);
    placed.end = std::max<std::size_t>(column_of(placed.last_line, end), 1);
    if (placed.has_bar()) {
      placed.bar = margin_;
      margin_ += 2;
    }
    return placed;
  }

  std::size_t column_of(std::uint32_t line, std::uint32_t offset) const {
    return width_of(file_.line_text(line).substr(0, offset - file_.line_starts[line - 1]));
  }

  std::set<std::uint32_t> marked_lines() const {
    std::set<std::uint32_t> lines;
    for (const PlacedMark& mark : marks_) {
      lines.insert({mark.first_line, mark.last_line});
      if (mark.has_bar()) lines.insert({mark.first_line + 1, mark.last_line - 1});
    }
    return lines;
  }

  AnnotationRow margin_row() const {
    AnnotationRow row;
    for (const PlacedMark& mark : marks_) {
      if (mark.is_open) row.put(mark.bar, '|', mark.style);
    }
    return row;
  }

  void write(const AnnotationRow& row, std::string_view number = "") {
    out_.add(fmt::format("{:>{}} |", number, gutter_), TextStyle::Margin);
    out_.add(" ");
    row.write(out_);
  }

  void draw_gap() {
    out_.add(fmt::format("{:>{}}", kEllipsis, gutter_), TextStyle::Margin);
    out_.add("   ");
    margin_row().write(out_);
  }

  std::size_t column_to_show(std::uint32_t line) const {
    for (const PlacedMark& mark : marks_) {
      if (mark.first_line == line) return mark.begin;
      if (mark.last_line == line) return mark.end;
    }
    return 0;
  }

  void draw_line(std::uint32_t line) {
    const LineWindow window(without_byte_order_mark(file_.line_text(line)), column_to_show(line));
    AnnotationRow source = margin_row();
    source.end_with(margin_, window.text(), TextStyle::Plain);
    write(source, std::to_string(lines_before_ + line));

    std::vector<PlacedMark> within;
    for (PlacedMark mark : marks_) {
      if (mark.has_bar() || mark.first_line != line) continue;
      mark.begin = margin_ + window.place(mark.begin);
      mark.end = std::max(margin_ + window.place(mark.end), mark.begin + 1);
      within.push_back(mark);
    }
    if (!within.empty()) draw_underlines(std::move(within));

    for (PlacedMark& mark : marks_) {
      if (!mark.has_bar()) continue;
      if (mark.first_line == line) draw_corner(mark, margin_ + window.place(mark.begin));
      if (mark.last_line == line) draw_corner(mark, margin_ + window.place(mark.end - 1));
    }
  }

  /// Joins a mark's bar to its first or last character.
  void draw_corner(PlacedMark& mark, std::size_t column) {
    AnnotationRow row = margin_row();
    row.put(mark.bar + 1, column, '_', mark.style);
    row.put(column, mark.symbol, mark.style);
    if (mark.is_open) row.end_with(column + 2, mark.text, mark.style);
    write(row);
    mark.is_open = !mark.is_open;
  }

  void draw_underlines(std::vector<PlacedMark> marks) {
    AnnotationRow row = margin_row();
    std::size_t right_edge = 0;
    for (std::size_t i = marks.size(); i-- > 0;) {
      row.put(marks[i].begin, marks[i].end, marks[i].symbol, marks[i].style);
      right_edge = std::max(right_edge, marks[i].end);
    }

    std::erase_if(marks, [](const PlacedMark& mark) { return mark.text.empty(); });
    std::ranges::sort(marks, {}, [](const PlacedMark& mark) { return std::tie(mark.begin, mark.end, mark.text); });
    if (!marks.empty() && marks.back().end == right_edge) {
      row.end_with(right_edge + 1, marks.back().text, marks.back().style);
      marks.pop_back();
    }
    write(row);
    draw_hanging_texts(marks);
  }

  /// From right to left, so that no text crosses a thread.
  void draw_hanging_texts(std::span<const PlacedMark> marks) {
    if (marks.empty()) return;
    AnnotationRow row = margin_row();
    for (const PlacedMark& mark : marks) row.put(mark.begin, '|', mark.style);
    write(row);
    for (std::size_t i = marks.size(); i-- > 0;) {
      row.end_with(marks[i].begin, marks[i].text, marks[i].style);
      write(row);
    }
  }

  StyledText& out_;
  const SourceFile& file_;
  std::size_t gutter_;
  std::uint32_t lines_before_;
  std::size_t margin_ = 0;
  std::vector<PlacedMark> marks_;
};

}  // namespace

void draw_snippet(StyledText& out, const SourceFile& file, std::span<const SpanMark> marks, std::size_t gutter,
                  std::uint32_t lines_before) {
  Snippet(out, file, marks, gutter, lines_before).draw();
}

}  // namespace polyc
