#include "back/emit/writer.h"

#include <fmt/format.h>

#include <algorithm>

namespace polyc::emit {
namespace {

/// Deeper code is indented no further, or the text of a long `else` chain would grow with its square.
constexpr std::size_t kMaxMargin = 60;

template <typename Visit>
void for_each_line(std::string_view text, const Visit& visit) {
  if (text.ends_with('\n')) text.remove_suffix(1);
  for (std::size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
    visit(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  visit(text);
}

std::string with_remark(std::string code, std::string_view remark) {
  return remark.empty() ? code : fmt::format("{}  // {}", code, comment_text(remark));
}

/// U+202A to U+202E and U+2066 to U+2069 reorder the text around them, so compilers warn of them.
bool starts_with_direction_mark(std::string_view text) {
  if (text.size() < 3) return false;
  const auto last = static_cast<unsigned char>(text[2]);
  return (text.starts_with("\xe2\x80") && last >= 0xaa && last <= 0xae) ||
         (text.starts_with("\xe2\x81") && last >= 0xa6 && last <= 0xa9);
}

}  // namespace

void Writer::append(std::string_view text, std::size_t margin) {
  if (std::exchange(wants_blank_, false)) append("", 0);
  for_each_line(text, [&](std::string_view one) {
    if (!one.empty()) text_.append(margin, ' ').append(one);
    text_ += '\n';
    ++lines_;
    ++source_line_;
  });
  at_block_start_ = text.empty();
}

void Writer::line(std::string_view text) { append(text, std::min(margin(), kMaxMargin)); }

void Writer::directive(std::string_view text) { append(text, 0); }

void Writer::blank() { wants_blank_ = !at_block_start_; }

void Writer::comment(std::string_view text, std::string_view marker) {
  if (text.empty()) return;
  for_each_line(text, [&](std::string_view one) {
    const std::string safe = comment_text(one);
    line(fmt::format("{}{}{}", marker, safe.empty() || safe.starts_with(' ') ? "" : " ", safe));
  });
}

void Writer::open(std::string_view head, std::string_view remark) {
  line(with_remark(head.empty() ? "{" : fmt::format("{} {{", head), remark));
  at_block_start_ = true;
  indent();
}

void Writer::reopen(std::string_view head, std::string_view remark) {
  wants_blank_ = false;
  dedent();
  open(fmt::format("}} {}", head), remark);
}

void Writer::close(std::string_view tail) {
  wants_blank_ = false;
  dedent();
  line(fmt::format("}}{}", tail));
}

void Writer::enter_source(std::string_view path, std::uint32_t number) {
  if (path != source_path_) {
    directive(fmt::format("#line {} {}", number, string_literal(path)));
  } else if (source_line_ + (wants_blank_ ? 1 : 0) != number) {
    directive(fmt::format("#line {}", number));
  } else {
    return;
  }
  source_path_ = path;
  source_line_ = number;
}

void Writer::leave_source() {
  if (source_path_.empty()) return;
  source_path_.clear();
  directive(fmt::format("#line {} {}", lines_ + (wants_blank_ ? 3 : 2), string_literal(file_name_)));
}

std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    const bool would_be_trigraph = c == '?' && literal.back() == '?';
    if (c == '"' || c == '\\' || would_be_trigraph) {
      literal += {'\\', c};
    } else if (c == '\n') {
      literal += "\\n";
    } else if (c >= ' ' && c <= '~') {
      literal += c;
    } else {
      // Octal, because a hexadecimal escape would swallow the digits after it.
      literal += fmt::format("\\{:03o}", static_cast<unsigned char>(c));
    }
  }
  return literal + '"';
}

std::string comment_text(std::string_view text) {
  std::string safe;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (starts_with_direction_mark(text.substr(i))) {
      i += 2;
      continue;
    }
    const bool makes_token = (c == '/' && (safe.ends_with('*') || safe.ends_with("??"))) ||  //
                             (c == '*' && safe.ends_with('/'));
    if (makes_token) safe += ' ';
    safe += static_cast<unsigned char>(c) < ' ' || c == '\x7f' ? ' ' : c;
  }
  safe.erase(safe.find_last_not_of(' ') + 1);
  // A backslash at the end would splice the next line into the comment.
  if (safe.ends_with('\\')) safe += '.';
  return safe;
}

}  // namespace polyc::emit
