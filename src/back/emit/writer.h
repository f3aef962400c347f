// Builds C++ text line by line, and keeps the user's text from becoming code.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace polyc::emit {

class Writer {
 public:
  /// `file_name` is what `leave_source` calls the file that is being written.
  explicit Writer(std::string file_name = {}) : file_name_(std::move(file_name)) {}

  /// Indents each line of `text`, and ends the last.
  void line(std::string_view text);
  /// As `line`, with no indentation: for the preprocessor.
  void directive(std::string_view text);
  /// One empty line, unless there is one already or a block has just opened.
  void blank();
  /// Each line of `text`, whatever it holds, after `marker`.
  void comment(std::string_view text, std::string_view marker = "//");

  /// `head {`, with a `remark` as a comment after it, and indents what follows.
  void open(std::string_view head, std::string_view remark = {});
  /// `} head {`
  void reopen(std::string_view head, std::string_view remark = {});
  /// `}tail`
  void close(std::string_view tail = {});
  void indent() { ++depth_; }
  void dedent() { --depth_; }
  /// The columns that indentation takes.
  std::size_t margin() const { return 2 * depth_; }

  /// Makes the next line count as `number` of `path`, with a `#line` directive unless it does already.
  void enter_source(std::string_view path, std::uint32_t number);
  /// Makes lines count as this file's own again.
  void leave_source();

  const std::string& text() const { return text_; }
  std::string take() { return std::move(text_); }

 private:
  void append(std::string_view text, std::size_t margin);

  std::string file_name_;
  std::string text_;
  std::size_t depth_ = 0;
  std::uint32_t lines_ = 0;
  bool wants_blank_ = false;
  bool at_block_start_ = true;
  std::string source_path_;  ///< Empty outside `enter_source`.
  std::uint32_t source_line_ = 0;
};

/// A C++ string literal, quotes included, that holds exactly the bytes of `text`.
std::string string_literal(std::string_view text);

/// `text` on one line that can neither end nor extend a comment of either kind.
std::string comment_text(std::string_view text);

}  // namespace polyc::emit
