// Attributes and documentation comments.
#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "front/syntax/codes.h"
#include "front/syntax/tree/builder.h"
#include "front/syntax/tree/literals.h"

namespace polyc::syntax {
namespace {

std::optional<LintLevel> level_set_by(const ast::Attribute& attribute) {
  const std::string& word = attribute.text;
  if (word == "allow" || word == "expect") return LintLevel::Allow;
  if (word == "warn") return LintLevel::Warn;
  if (word == "deny" || word == "forbid") return LintLevel::Deny;
  return std::nullopt;
}

bool is_lint_name(const ast::Attribute& term) {
  constexpr auto kTools =
      std::to_array<std::string_view>({"clippy", "rustdoc", "rustfmt", "rustc", "rust_analyzer", "miri", "diagnostic"});
  const std::size_t tool = term.text.find("::");
  return term.is_bare_word() &&
         (tool == std::string::npos || std::ranges::count(kTools, term.text.substr(0, tool)) != 0);
}

bool is_inert(const ast::Attribute& attribute) {
  const std::string& word = attribute.text;
  return level_set_by(attribute) || word == "doc" || word.starts_with("rustfmt::") || word.starts_with("clippy::");
}

}  // namespace

std::vector<ast::Attribute> Builder::attributes(ParseNode owner) {
  std::vector<ast::Attribute> found;
  for (ParseNode child = owner.first(); child.is(Rule::attribute) && child.is_whole(); child = child.next()) {
    found.push_back(term(child[Rule::term]));
  }
  set_lints(found, owner.span());
  return found;
}

std::vector<ast::Attribute> Builder::inner_attributes(ParseNode list, Span extent) {
  std::vector<ast::Attribute> found;
  bool is_late = false;
  for (ParseNode child = list.first(); child; child = child.next()) {
    if (!child.is(Rule::innerAttribute)) {
      is_late = true;
    } else if (child.is_whole() && is_late) {
      diagnostics_.error(codes::kMisplacedAttribute, child.span(), "an inner attribute must come before all else")
          .help("`#![…]` applies to what is around it, and `#[…]` to what follows it");
    } else if (child.is_whole()) {
      found.push_back(term(child[Rule::term]));
    }
  }
  set_lints(found, extent);
  return found;
}

ast::Attribute Builder::term(ParseNode node) {
  using Kind = ast::Attribute::Kind;
  ast::Attribute attribute{.span = node.span()};
  const ParseNode first = node.first();
  if (first.is(Tok::String)) {
    attribute.kind = Kind::String;
    if (auto content = decode_string(first.text(), first.span(), diagnostics_))
      attribute.text = std::move(content->text);
  } else if (first.is(Tok::Integer)) {
    attribute.kind = Kind::Integer;
    const Number number = decode_number(first.text(), first.span(), diagnostics_);
    const auto* integer = std::get_if<ast::IntLiteral>(&number);
    attribute.text = integer != nullptr ? std::to_string(integer->value) : std::string(first.text());
  } else if (first.is(Tok::OpenBracket)) {
    attribute.kind = Kind::List;
  }
  for (const ParseNode word : node.all(Rule::word))
    attribute.text += (attribute.text.empty() ? "" : "::") + name(word).text;
  attribute.is_assignment = node.has(Tok::Eq);
  attribute.has_list = node.has(Tok::OpenParen);
  const ParseNode holder = attribute.is_assignment ? node : node[Rule::terms];
  for (const ParseNode arg : holder.all(Rule::term)) attribute.args.push_back(term(arg));
  return attribute;
}

const ast::Expr* Builder::reducer(ParseNode parameter) {
  for (ParseNode child = parameter.first(); child.is(Rule::attribute) && child.is_whole(); child = child.next()) {
    const ParseNode node = child[Rule::term];
    if (node.first().text() != "reduce" || !node.has(Rule::terms)) continue;
    const ParseNode op = node[Rule::terms].first();
    ast::Path path{.span = op.span()};
    for (const ParseNode word : op.all(Rule::word)) path.segments.push_back({name(word)});
    if (!path.segments.empty()) return add(op.span(), ast::PathExpr{std::move(path)});
  }
  return nullptr;
}

std::vector<LintSetting> Builder::lint_settings(const std::vector<ast::Attribute>& attributes) {
  std::vector<LintSetting> settings;
  for (const ast::Attribute& attribute : attributes) {
    const std::optional<LintLevel> level = level_set_by(attribute);
    if (!level) continue;
    if (!attribute.has_list) {
      diagnostics_.error(codes::kMalformedLint, attribute.span, "`#[{0}]` takes a list, as in `#[{0}(…)]`",
                         attribute.text);
      continue;
    }
    for (const ast::Attribute& lint : attribute.args) {
      if (&lint == &attribute.args.back() && lint.text == "reason" && assigned_string(lint) != nullptr) break;
      if (is_lint_name(lint)) {
        settings.push_back({lint.text, *level});
      } else {
        diagnostics_.error(codes::kMalformedLint, lint.span, "expected the name of a lint")
            .note("the names may be followed by one `reason = \"…\"`");
      }
    }
  }
  return settings;
}

void Builder::set_lints(const std::vector<ast::Attribute>& attributes, Span extent) {
  for (LintSetting& setting : lint_settings(attributes)) diagnostics_.set_lint(std::move(setting), extent);
}

void Builder::drop_attributes(const std::vector<ast::Attribute>& attributes) {
  for (const ast::Attribute& attribute : attributes) {
    if (is_inert(attribute)) continue;
    if (attribute.text == "unroll") {
      diagnostics_.error(codes::kMisplacedAttribute, attribute.span, "`#[unroll]` applies only to a `for` loop")
          .note("the number of copies comes from the loop's constant bounds");
    } else {
      diagnostics_.error(codes::kMisplacedAttribute, attribute.span, "the attribute `{}` can't be used here",
                         attribute.text);
    }
  }
}

void Builder::apply_attributes(std::vector<ast::Attribute> attributes, const ast::Expr& expr) {
  if (attributes.empty() || expr.is<ast::Error>()) return;
  // A node is made after its parts, so this one is still the last.
  auto* loop = &program_.exprs.back() == &expr ? std::get_if<ast::For>(&program_.exprs.back().form) : nullptr;
  std::erase_if(attributes, [&](const ast::Attribute& attribute) {
    if (attribute.text == "inline") return expr.is<ast::Closure>();
    if (attribute.text != "unroll" || loop == nullptr) return false;
    if (!attribute.args.empty()) {
      diagnostics_.error(codes::kMisplacedAttribute, attribute.span, "`#[unroll]` takes no arguments")
          .fix("a loop is always unrolled in full", attribute.span, "unroll");
    }
    loop->is_unrolled = true;
    return true;
  });
  drop_attributes(attributes);
}

std::string Builder::doc(ParseNode owner) const {
  ParseNode subject = owner.first();
  while (subject.is(Rule::attribute)) subject = subject.next();
  return docs_between(owner.span().begin, (subject ? subject : owner).span().begin, false);
}

std::string Builder::docs_between(std::uint32_t first, std::uint32_t last, bool is_inner) const {
  std::string text;
  for (auto comment = std::ranges::lower_bound(tokens_.docs, first, {}, &DocComment::before);
       comment != tokens_.docs.end() && comment->before <= last; ++comment) {
    if (comment->is_inner != is_inner) continue;
    if (!text.empty()) text += '\n';
    text += comment->text;
  }
  return text;
}

}  // namespace polyc::syntax
