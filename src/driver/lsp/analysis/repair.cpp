#include "driver/lsp/analysis/repair.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "driver/lsp/analysis/tokens.h"
#include "front/syntax/lex/token.h"
#include "front/syntax/modules.h"
#include "front/syntax/print.h"

namespace polyc::lsp {
namespace {

using syntax::Tok;
using syntax::Token;
using syntax::TokenIndex;

constexpr std::string_view kMarker = "polyc_cursor_";

/// What may be missing after a name, the likeliest first.
constexpr auto kEndings = std::to_array<std::string_view>({"", " {}", " => ()", ",", ";", ">", ">()", ">() {}", "> {}",
                                                           ">]() {}", "() {}", ": ()", " = ();", " for () {}", "};"});

bool starts_item(std::string_view line) {
  constexpr auto kWords = std::to_array<std::string_view>(
      {"pub", "fn", "poly", "struct", "enum", "enumset", "const", "static", "type", "trait", "impl", "mod", "use"});
  const std::string_view word(line.begin(), std::ranges::find_if_not(line, is_name_part));
  return std::ranges::find(kWords, word) != kWords.end();
}

/// The item around the cursor, going by indentation, which is quick to parse many times.
struct Excerpt {
  Excerpt(std::string_view text, std::uint32_t from, std::uint32_t to) {
    const auto line_start = [&](std::size_t at) { return at == 0 ? 0 : text.rfind('\n', at - 1) + 1; };
    for (begin = line_start(from); begin != 0 && !starts_item(text.substr(begin));) begin = line_start(begin - 1);
    for (end = text.find('\n', to); end != std::string_view::npos && !starts_item(text.substr(end + 1));) {
      end = text.find('\n', end + 1);
    }
    end = std::min(end, text.size());
    before = text.substr(begin, from - begin);
    after = text.substr(to, end - to);
  }

  std::size_t begin = 0;
  std::size_t end = 0;
  std::string before;
  std::string after;
};

/// The tokens of an excerpt that has the marker at the cursor.
class MarkedTokens {
 public:
  explicit MarkedTokens(const Excerpt& excerpt)
      : file_{.text = fmt::format("{}{}{}", excerpt.before, kMarker, excerpt.after)} {
    Diagnostics ignored;
    list_ = syntax::tokenize(file_, ignored);
    while (at(marker).kind != Tok::End && at(marker).end <= excerpt.before.size()) ++marker;
    for (TokenIndex index = marker; index-- > 0;) {
      if (syntax::is_opener(at(index).kind) && at(index).closer > marker) openers.push_back(index);
    }
  }

  const Token& at(TokenIndex index) const { return list_.tokens[index]; }
  Tok before(TokenIndex index) const { return index == 0 ? Tok::End : at(index - 1).kind; }
  const Token& closer(TokenIndex opener) const { return at(at(opener).closer); }
  bool is_unclosed(TokenIndex opener) const { return closer(opener).begin == closer(opener).end; }

  TokenIndex marker = 0;
  std::vector<TokenIndex> openers;  ///< Those around the marker, the innermost first.

 private:
  SourceFile file_;
  syntax::TokenList list_;
};

bool parses_marker(const std::string& text) {
  Sources sources;
  Diagnostics ignored;
  ast::Program program;
  const FileReader no_files = [](const std::string&) { return std::optional<std::string>(); };
  const ast::Item* root =
      syntax::parse_root(sources.add("", text), no_files, program, sources, ignored, Recovery::Hopeful);
  return ast::dump(*root).find(kMarker) != std::string::npos;
}

/// Gives the closers that could follow the marker at once. A selector also gets the arguments that it lacks.
std::string close_groups(Excerpt& excerpt) {
  const MarkedTokens tokens(excerpt);
  const std::size_t marker_end = excerpt.before.size() + kMarker.size();
  std::string closers;
  bool is_innermost = true;
  std::string braces;
  std::size_t added = 0;
  for (const TokenIndex opener : tokens.openers) {
    const Tok kind = tokens.at(opener).kind;
    const bool is_selector = tokens.before(opener) == Tok::Selector;
    is_innermost = is_innermost && tokens.is_unclosed(opener) && kind != Tok::OpenBrace;
    if (is_innermost) {
      closers += kind == Tok::OpenParen ? ")" : is_selector ? "]()" : "]";
    } else if (kind == Tok::OpenBrace && tokens.is_unclosed(opener)) {
      braces += '}';
    } else if (is_selector && tokens.at(tokens.at(opener).closer + 1).kind != Tok::OpenParen) {
      const std::string missing = std::exchange(braces, {}) + (tokens.is_unclosed(opener) ? "]()" : "()");
      excerpt.after.insert(tokens.closer(opener).end - marker_end + added, missing);
      added += missing.size();
    }
  }
  return closers;
}

/// What must follow the marker, up to the end of the excerpt, for the parser to keep it.
std::optional<std::string> finish_excerpt(Excerpt excerpt) {
  const std::string closers = close_groups(excerpt);
  const std::string& after = excerpt.after;
  const std::size_t line_end = std::min({after.find_first_of("\r\n"), after.find("//"), after.size()});
  const std::string line = after.substr(0, line_end);
  const std::string rest = after.substr(line_end);

  // Each is the text before an ending and the text after it. The last gives up the rest of the line.
  std::vector<std::pair<std::string, std::string>> gaps{{closers, after}, {line, rest}, {"", closers + after}};
  // An editor may have closed the brackets. A pair in a `polymatch` then lacks its pattern too.
  for (std::size_t at = 0; at < std::min(line.size(), line.find_first_not_of(" )]}")); ++at) {
    if (line[at] == ' ') continue;
    gaps.emplace_back(after.substr(0, at + 1), after.substr(at + 1));
    if (line[at] == ')') gaps.emplace_back(after.substr(0, at) + ", _)", after.substr(at + 1));
  }
  gaps.emplace_back(closers, rest);
  for (std::size_t gap = 0; gap < gaps.size(); ++gap) {
    if (std::ranges::find(gaps, gaps[gap]) != gaps.begin() + static_cast<std::ptrdiff_t>(gap)) continue;
    for (const std::string_view ending : kEndings) {
      std::string tail = fmt::format("{}{}{}", gaps[gap].first, ending, gaps[gap].second);
      if (parses_marker(fmt::format("{}{}{}", excerpt.before, kMarker, tail))) return tail;
    }
  }
  return std::nullopt;
}

/// Counts the commas that part arguments, and not those of a closure's parameters or of generic arguments.
std::uint32_t count_arguments(const MarkedTokens& tokens, TokenIndex opener) {
  std::uint32_t count = 0;
  int angles = 0;
  bool is_in_closure_head = false;
  for (TokenIndex at = opener + 1; at < tokens.marker; ++at) {
    const Tok kind = tokens.at(at).kind;
    const Tok previous = tokens.before(at);
    if (kind == Tok::Or) {
      is_in_closure_head = !is_in_closure_head && syntax::is_any(previous, Tok::OpenParen, Tok::Comma, Tok::Move);
    }
    if (syntax::is_any(kind, Tok::Lt, Tok::JointLt) && (angles > 0 || previous == Tok::Turbofish)) ++angles;
    if (syntax::is_any(kind, Tok::Gt, Tok::JointGt) && angles > 0) --angles;
    if (kind == Tok::Comma && angles == 0 && !is_in_closure_head) ++count;
    if (syntax::is_opener(kind)) at = tokens.at(at).closer;
  }
  return count;
}

}  // namespace

Probe probe(Workspace& workspace, const std::string& path, std::string_view text, std::uint32_t begin,
            std::uint32_t end) {
  const Excerpt excerpt(text, begin, end);
  const std::optional<std::string> tail = finish_excerpt(excerpt);
  if (!tail) return {};
  const std::string repaired = fmt::format("{}{}{}{}", text.substr(0, begin), kMarker, *tail, text.substr(excerpt.end));
  const FileReader files = workspace.reader();
  const FileReader read = [=](const std::string& wanted) { return wanted == path ? repaired : files(wanted); };
  auto analysis = std::make_unique<Analysis>(workspace.roots_of(path).front(), read, Recovery::Hopeful);
  const std::optional<FileId> file = analysis->find_file(path);
  if (!file) return {};
  const Span cursor{*file, begin, begin + static_cast<std::uint32_t>(kMarker.size())};
  analysis->probe(cursor);
  return {std::move(analysis), cursor};
}

bool is_in_prose(std::string_view text, std::uint32_t offset) {
  const Excerpt excerpt(text, offset, offset);
  const std::vector<Token> tokens = syntax::scan(excerpt.before + " x");
  return tokens.empty() || tokens.back().kind != Tok::Name;
}

std::optional<OpenCall> find_open_call(std::string_view text, std::uint32_t offset) {
  const Excerpt excerpt(text, offset, offset);
  const MarkedTokens tokens(excerpt);
  for (const TokenIndex opener : tokens.openers) {
    const bool is_call = syntax::is_any(tokens.before(opener), Tok::Name, Tok::SelfType, Tok::CloseBracket, Tok::Gt);
    if (tokens.at(opener).kind != Tok::OpenParen || !is_call) continue;
    return OpenCall{static_cast<std::uint32_t>(excerpt.begin + tokens.at(opener).end),
                    static_cast<std::uint32_t>(excerpt.begin + tokens.closer(opener).begin - kMarker.size()),
                    count_arguments(tokens, opener)};
  }
  return std::nullopt;
}

}  // namespace polyc::lsp
