#include "front/syntax/parser/errors.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string_view>

#include "front/syntax/codes.h"

namespace polyc::syntax {
namespace {

bool is_joint(Tok kind) { return is_any(kind, Tok::JointGt, Tok::JointLt, Tok::JointAnd, Tok::JointOr); }

/// Words one error.
class ErrorWriter {
 public:
  ErrorWriter(const SyntaxError& error, const TokenList& list, Diagnostics& diagnostics)
      : error_(error), list_(list), diagnostics_(diagnostics), found_(list.tokens[error.found]) {
    if (found_.kind == Tok::Last) found_ = list.tokens[error.found + 1];
    for (TokenIndex at = error.found; is_joint(list.tokens[at].kind); ++at) found_.end = list.tokens[at + 1].end;
  }

  void report() {
    if (cast_before_less() || struct_literal_in_condition() || foreign_habit() || missing_terminator()) return;
    add_hint(unexpected(list_.span(found_)));
  }

 private:
  const Token& before(TokenIndex count = 1) const { return list_.tokens[error_.found - std::min(count, error_.found)]; }
  const Token& after() const { return list_.tokens[std::min<std::size_t>(error_.found + 1, list_.tokens.size() - 1)]; }
  Span just_after(const Token& token) const { return {list_.file->id, token.end, token.end}; }
  Rule innermost() const { return error_.rules.back().rule; }

  /// The innermost open `rule`, unless a block has been entered since.
  const Recorder::OpenRule* enclosing(Rule rule) const {
    for (auto open = error_.rules.rbegin(); open != error_.rules.rend() && open->rule != Rule::block; ++open) {
      if (open->rule == rule) return &*open;
    }
    return nullptr;
  }

  Diagnostic& unexpected(Span span) {
    const std::string expected = expectation();
    return diagnostics_.error(codes::kUnexpectedToken, span, "expected {}, found {}", expected, found_text())
        .caret(fmt::format("expected {}", expected));
  }

  std::string found_text() const {
    if (found_.kind == Tok::End) return "the end of the file";
    if (found_.kind == Tok::String) return "a string";
    std::string_view text = list_.text(found_);
    if (is_any(found_.kind, Tok::UnknownMacro, Tok::BraceMacro, Tok::MacroRules)) {
      text = text.substr(0, text.find('!') + 1);
    }
    const bool wanted_name = error_.expects(Tok::Name) && is_keyword(found_.kind);
    return fmt::format("{}`{}`", wanted_name ? "the keyword " : "", text);
  }

  /// The kind of phrase that could have started here.
  std::string_view expected_phrase() const {
    if (error_.expects(Tok::Return)) return error_.expects(Tok::Struct) ? "a statement" : "an expression";
    if (error_.expects(Tok::Struct)) return "an item, such as `fn` or `struct`";
    if (error_.expects(Tok::Dyn)) return "a type";
    if (error_.expects(Tok::Ref) && error_.expects(Tok::Underscore)) return "a pattern";
    if (error_.expects(Tok::Lifetime) && error_.expects(Tok::Question)) return "a trait";
    if (error_.expects(Tok::Name)) return "a name";
    if (error_.expects(Tok::Float)) return "a literal";
    return {};
  }

  std::string expectation() const {
    if (const std::string_view phrase = expected_phrase(); !phrase.empty()) return std::string(phrase);
    std::vector<std::string> choices;
    for (const ExpectedToken& token : error_.expected) {
      // Where an expression could go on, only the ways to end it are worth listing.
      const bool is_ending = is_closer(token.kind) || is_any(token.kind, Tok::Comma, Tok::Semicolon, Tok::OpenBrace);
      if (token.spelling.empty() || (error_.expects(Tok::Dot) && !is_ending)) continue;
      choices.insert(token.kind == Tok::Comma ? choices.begin() : choices.end(), fmt::format("`{}`", token.spelling));
    }
    if (choices.empty()) return error_.expects(Tok::Last) ? "`}`" : "something else";
    std::string text = choices.front();
    for (std::size_t i = 1; i < choices.size(); ++i) text += (i + 1 == choices.size() ? " or " : ", ") + choices[i];
    return text;
  }

  bool missing_terminator() {
    const bool is_semicolon =
        error_.expects(Tok::Semicolon) && !error_.expects(Tok::OpenBrace) && !error_.expects(Tok::Comma);
    if (!expected_phrase().empty() || (!is_semicolon && !error_.expects(Tok::Comma))) return false;
    if (!found_.starts_line && !is_missing_terminator(error_, list_)) return false;
    const std::string mark = is_semicolon ? ";" : ",";
    const Span gap = just_after(before());
    Diagnostic& diagnostic = unexpected(gap).fix(fmt::format("add `{}`", mark), gap, mark);
    if (found_.kind != Tok::End) diagnostic.label(list_.span(found_), "unexpected");
    return true;
  }

  /// `x as usize < y`.
  bool cast_before_less() {
    const auto* cast = enclosing(Rule::cast);
    const auto* args = enclosing(Rule::genericArgs);
    if (cast == nullptr || args == nullptr || args < cast) return false;
    args = &*std::ranges::find(cast, args, Rule::genericArgs, &Recorder::OpenRule::rule);
    const Token& less = list_.tokens[args->first_token];
    const bool is_shift = less.kind == Tok::JointLt;
    diagnostics_
        .error(codes::kUnexpectedToken, list_.span(less), "`{}` after a cast starts generic arguments, not a {}",
               is_shift ? "<<" : "<", is_shift ? "shift" : "comparison")
        .help(fmt::format("put the cast in parentheses: `(… as {}) {} …`",
                          list_.text(list_.tokens[args->first_token - 1]), is_shift ? "<<" : "<"));
    return true;
  }

  /// `if p == Point { x: 0 } { … }`, where the fields were taken for the body.
  bool struct_literal_in_condition() {
    if (!is_any(found_.kind, Tok::Colon, Tok::Comma) || error_.found < 3 || before().kind != Tok::Name) return false;
    if (before(2).kind != Tok::OpenBrace || !is_any(before(3).kind, Tok::Name, Tok::SelfType)) return false;
    if (!is_any(list_.tokens[before(2).closer + 1].kind, Tok::OpenBrace, Tok::Dot, Tok::EqEq, Tok::NotEq)) return false;
    const Span literal = list_.span(before(3)).to(list_.span(list_.tokens[before(2).closer]));
    diagnostics_
        .error(codes::kUnexpectedToken, literal, "a struct literal is not allowed here, where `{{` opens a body")
        .help("put it in parentheses");
    return true;
  }

  /// What programmers bring from C++ and Python.
  bool foreign_habit() {
    const Token& last = before();
    if (found_.kind == Tok::Plus && last.kind == Tok::Plus && last.end == found_.begin) {
      diagnostics_.error(codes::kUnexpectedToken, list_.span(last).to(list_.span(found_)), "there is no `++` operator")
          .help("write `+= 1`");
      return true;
    }
    if (last.kind == Tok::Minus && before(2).kind == Tok::Minus && before(2).end == last.begin) {
      diagnostics_
          .error(codes::kUnexpectedToken, list_.span(before(2)).to(list_.span(last)), "there is no `--` operator")
          .help("write `-= 1`");
      return true;
    }
    return false;
  }

  void add_hint(Diagnostic& diagnostic) const {
    const Span span = list_.span(found_);
    if (is_keyword_as_name()) {
      diagnostic.fix("to use a keyword as a name, write `r#` before it", span, fmt::format("r#{}", list_.text(found_)));
    } else if (const auto meant = replacement()) {
      diagnostic.fix(meant->empty() ? "remove it" : fmt::format("write `{}`", *meant), span, *meant);
    } else if (const std::string_view help = advice(); !help.empty()) {
      diagnostic.help(std::string(help));
    }
  }

  bool is_keyword_as_name() const {
    return is_keyword(found_.kind) && error_.expects(Tok::Name) &&
           is_any(after().kind, Tok::Colon, Tok::Eq, Tok::OpenParen, Tok::Comma) &&
           !is_any(found_.kind, Tok::Let, Tok::SelfValue, Tok::SelfType, Tok::Super, Tok::Crate);
  }

  /// What was probably meant in place of the token found.
  std::optional<std::string> replacement() const {
    const std::string_view text = list_.text(found_);
    const Tok kind = found_.kind;
    if (text == "and") return "&&";
    if (text == "or") return "||";
    if (kind == Tok::Semicolon && error_.expects(Tok::Struct)) return "";
    if (kind == Tok::Semicolon && error_.expects(Tok::Comma) && error_.expects(Tok::Last)) return ",";
    if (is_any(kind, Tok::Arrow, Tok::Eq, Tok::Colon) && error_.expects(Tok::FatArrow)) return "=>";
    if (is_any(kind, Tok::Colon, Tok::FatArrow) && innermost() == Rule::function) return "->";
    if (kind == Tok::Dot && after().kind == Tok::Integer && error_.expects(Tok::Return)) return "0.";
    return std::nullopt;
  }

  std::string_view advice() const {
    const Tok kind = found_.kind;
    if (kind == Tok::Let && error_.expects(Tok::Struct)) return "outside a function, write `const` or `static`";
    if (kind == Tok::Else && innermost() == Rule::letStatement) {
      return "the value of a `let … else` can't end with `}`: put it in parentheses";
    }
    if (kind == Tok::Colon && enclosing(Rule::enumsetCase) != nullptr) {
      return "an enumset's cases are unit or tuple cases; braces after one list its members";
    }
    if (enclosing(Rule::forExpr) != nullptr && enclosing(Rule::condition) == nullptr) {
      return "a loop over numbers is written `for i in 0..n { … }`";
    }
    if (innermost() == Rule::genericArgs && is_any(kind, Tok::Plus, Tok::Minus, Tok::Star, Tok::Slash, Tok::Percent)) {
      return "an expression among generic arguments goes in braces: `<{ N + 1 }>`";
    }
    if (before().kind == Tok::Question && is_any(kind, Tok::Name, Tok::Integer, Tok::Float)) {
      return "there is no `?:` operator: write `if condition { a } else { b }`";
    }
    if (before().kind == Tok::Pound && kind == Tok::Name)
      return "there is no preprocessor: see `mod`, `use` and `const`";
    if (kind != Tok::Name || before().kind != Tok::Name) return {};
    const auto starts_before = [this](Rule rule) {
      return enclosing(rule) != nullptr && enclosing(rule)->first_token + 1 == error_.found;
    };
    if (starts_before(Rule::statement)) return "a variable is declared as `let name = …` or `let name: Type = …`";
    if (innermost() == Rule::parameters && is_any(before(2).kind, Tok::OpenParen, Tok::Comma)) {
      return "a parameter is written `name: Type`";
    }
    return {};
  }

  const SyntaxError& error_;
  const TokenList& list_;
  Diagnostics& diagnostics_;
  Token found_;
};

}  // namespace

bool SyntaxError::expects(Tok kind) const {
  return std::ranges::find(expected, kind, &ExpectedToken::kind) != expected.end();
}

void report(const SyntaxError& error, const TokenList& list, Diagnostics& diagnostics) {
  const Token& found = list.tokens[error.found];
  if (found.kind != Tok::Invalid && !list.is_damaged(found.begin)) ErrorWriter(error, list, diagnostics).report();
}

bool is_missing_terminator(const SyntaxError& error, const TokenList& list) {
  const Recorder::OpenRule& rule = error.rules.back();
  const Tok terminator = rule.rule == Rule::arm ? Tok::Comma : Tok::Semicolon;
  if (!error.expects(terminator) || rule.rule == Rule::arrayType) return false;
  const Token& found = list.tokens[error.found];
  if (is_any(found.kind, Tok::Last, Tok::End, Tok::Let)) return true;
  const bool continues = is_any(found.kind, Tok::Invalid, Tok::Else, Tok::LetElse, Tok::OpenBrace);
  return found.starts_line && !continues && found.indent <= list.tokens[rule.first_token].indent;
}

TokenIndex resume_point(const TokenList& list, Rule rule, TokenIndex first, TokenIndex found) {
  const std::vector<Token>& tokens = list.tokens;
  const Tok terminator = rule == Rule::arm ? Tok::Comma : Tok::Semicolon;
  // One written as in C has semicolons of its own.
  bool is_in_for_head = tokens[first].kind == Tok::For;
  for (TokenIndex at = first;; at = (is_opener(tokens[at].kind) ? tokens[at].closer : at) + 1) {
    const Token& token = tokens[at];
    if (is_any(token.kind, Tok::Last, Tok::CloseBrace, Tok::End)) return at;
    is_in_for_head &= token.kind != Tok::OpenBrace;
    if (at < found) continue;
    if (token.kind == terminator && !is_in_for_head) return at + 1;
    if (at == first) continue;
    const bool continues = is_any(token.kind, Tok::Else, Tok::LetElse, Tok::OpenBrace, Tok::Where, Tok::Dot, Tok::Or);
    if (token.starts_line && token.indent <= tokens[first].indent && !continues) return at;
    const bool follows_block = tokens[at - 1].kind == Tok::CloseBrace;
    if (follows_block && (is_item_keyword(token.kind) || token.kind == Tok::Let)) return at;
  }
}

}  // namespace polyc::syntax
