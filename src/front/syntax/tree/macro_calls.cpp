// The built-in macros.
#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/support/suggest.h"
#include "front/syntax/codes.h"
#include "front/syntax/tree/builder.h"
#include "front/syntax/tree/format_string.h"

namespace polyc::syntax {
namespace {

constexpr std::string_view kSpace = " \t\r\n";

std::string on_one_line(std::string_view text) {
  std::string line;
  for (const char c : text) {
    const bool is_space = kSpace.find(c) != std::string_view::npos;
    if (!is_space || !line.ends_with(' ')) line += is_space ? ' ' : c;
  }
  return line;
}

void prepend(ast::Format& format, std::string_view text) {
  if (format.pieces.empty()) format.pieces.emplace_back();
  format.pieces.front().text.insert(0, text);
}

void append(ast::Format& format, std::string_view text) {
  if (text.empty()) return;
  if (format.pieces.empty() || format.pieces.back().arg) format.pieces.emplace_back();
  format.pieces.back().text += text;
}

/// The name in an argument of the form `name = value`.
const ast::Name* argument_name(const ast::Expr& arg) {
  const auto* assign = arg.as<ast::Assign>();
  const auto* target = assign != nullptr ? assign->target->as<ast::PathExpr>() : nullptr;
  return target != nullptr ? target->path.bare_name() : nullptr;
}

bool uses_every_argument(const ast::Format& format, Diagnostics& diagnostics) {
  std::vector<bool> is_used(format.args.size());
  for (const ast::FormatPiece& piece : format.pieces) {
    if (piece.arg) is_used[*piece.arg] = true;
  }
  const auto unused = static_cast<std::size_t>(std::find(is_used.begin(), is_used.end(), false) - is_used.begin());
  if (unused == is_used.size()) return true;
  diagnostics.error(codes::kFormat, format.args[unused]->span, "this argument is never used by the format string")
      .help("add a `{}` for it");
  return false;
}

}  // namespace

const ast::Expr* Builder::macro_call(ParseNode path_node, ParseNode node) {
  const Span span = path_node.span().to(node.span());
  const std::vector<ParseNode> segments = path_node.all(Rule::segment);
  const Macro& macro = *find_macro(segments.back().text());
  const std::string_view root = segments.front().text();
  if (segments.size() > 2 || (segments.size() == 2 && root != "core" && root != "std")) {
    diagnostics_.error(codes::kUnknownMacro, path_node.span(), "there is no macro `{}!`", path_node.text())
        .fix("write its name alone", path_node.span(), std::string(macro.name));
    return add(span, ast::Error{});
  }
  if (macro.kind == Macro::Kind::Matches) return add(span, matches(node, span));

  const std::vector<ParseNode> args = node[Rule::arguments].all(Rule::expr);
  const bool is_print = macro.kind == Macro::Kind::Print || macro.kind == Macro::Kind::PrintLine;
  if (!is_print && macro.kind != Macro::Kind::Panic) return add(span, assertion(macro, args, span));
  if (macro.kind == Macro::Kind::Print && args.empty())
    diagnostics_.error(codes::kFormat, span, "`print!` needs a format");
  std::optional<ast::Format> message = format(args);
  if (!message) return add(span, ast::Error{});
  if (macro.kind == Macro::Kind::PrintLine) append(*message, "\n");
  if (is_print) return add(span, ast::Print{std::move(*message)});
  if (args.empty()) {
    prepend(*message, macro.lead.empty() ? "explicit panic" : macro.lead);
  } else if (!macro.lead.empty()) {
    prepend(*message, fmt::format("{}: ", macro.lead));
  }
  return add(span, ast::Panic{std::move(*message)});
}

Builder::ExprForm Builder::matches(ParseNode node, Span span) {
  ast::Match match{.value = expr(node[Rule::expr])};
  const auto add_arm = [&](const ast::Pattern* arm_pattern, const ast::Expr* guard, bool value) {
    const ast::Expr* body = add(span, ast::BoolLiteral{value});
    match.arms.push_back({program_.next_id++, arm_pattern->span, arm_pattern, guard, body});
  };
  const ast::Pattern* wanted = pattern(node[Rule::pattern]);
  add_arm(wanted, expr(node[Rule::guard][Rule::expr]), true);
  const Span closer = node[Tok::CloseParen].span();
  add_arm(add_pattern(closer, ast::WildcardPattern{}), nullptr, false);
  diagnostics_.set_lint({"unreachable_patterns", LintLevel::Allow}, closer);
  return match;
}

Builder::ExprForm Builder::assertion(const Macro& macro, const std::vector<ParseNode>& args, Span span) {
  ast::Assert result{.is_debug = macro.name.starts_with("debug_")};
  if (macro.kind == Macro::Kind::AssertEqual) result.kind = ast::Assert::Kind::Equal;
  if (macro.kind == Macro::Kind::AssertNotEqual) result.kind = ast::Assert::Kind::NotEqual;
  const bool is_binary = result.kind != ast::Assert::Kind::True;
  if (args.size() < (is_binary ? 2U : 1U)) {
    diagnostics_.error(codes::kMalformed, span, "`{}!` needs {}", macro.name,
                       is_binary ? "two values to compare" : "a condition");
    return ast::Error{};
  }
  result.left = expr(args[0]);
  if (is_binary) result.right = expr(args[1]);
  std::optional<ast::Format> message = format({args.begin() + (is_binary ? 2 : 1), args.end()});
  if (!message) return ast::Error{};
  result.message = std::move(*message);
  if (args.size() == 1) append(result.message, "assertion failed: " + on_one_line(args[0].text()));
  return result;
}

/// `args` is empty, or a format string and its arguments.
std::optional<ast::Format> Builder::format(const std::vector<ParseNode>& args) {
  ast::Format result;
  if (args.empty()) return result;
  const Span span = args[0].span();
  const Token& token = args[0].first_token();
  if (token.kind == Tok::UnknownMacro) {
    expr(args[0]);
    return std::nullopt;
  }
  if (token.kind != Tok::String || token.end != span.end || args[0].text()[0] == 'b' || args[0].text()[0] == 'c') {
    diagnostics_.error(codes::kFormat, span, "a format must be a string literal")
        .fix("to print a value, put `\"{}\"` before it", {span.file, span.begin, span.begin}, "\"{}\", ");
    return std::nullopt;
  }
  const std::optional<StringContent> content = decode_string(args[0].text(), span, diagnostics_);
  std::optional<FormatString> parsed = content ? parse_format_string(*content, diagnostics_) : std::nullopt;
  if (!parsed) return std::nullopt;

  std::map<std::string, std::uint32_t> named;
  for (std::uint32_t index = 0; index + 1 < args.size(); ++index) {
    const ast::Expr* arg = expr(args[index + 1]);
    const ast::Name* label = argument_name(*arg);
    if (label != nullptr ? !named.emplace(label->text, index).second : !named.empty()) {
      diagnostics_.error(codes::kFormat, arg->span, "{}",
                         label != nullptr ? "two arguments have this name" : "named arguments must come last");
      return std::nullopt;
    }
    result.args.push_back(label != nullptr ? arg->as<ast::Assign>()->value : arg);
  }
  for (Placeholder& placeholder : parsed->placeholders) {
    if (!placeholder.name.text.empty()) {
      const auto [entry, is_new] = named.emplace(placeholder.name.text, static_cast<std::uint32_t>(result.args.size()));
      if (is_new) result.args.push_back(name_expr(placeholder.name));
      placeholder.position = entry->second;
    } else if (placeholder.position + 1 >= args.size()) {
      diagnostics_.error(codes::kFormat, placeholder.span, "this placeholder has no argument: the format is given {}",
                         counted(args.size() - 1, "argument"));
      return std::nullopt;
    }
    placeholder.piece.arg = placeholder.position;
    result.pieces.push_back(std::move(placeholder.piece));
  }
  append(result, parsed->trailing_text);
  if (!uses_every_argument(result, diagnostics_)) return std::nullopt;
  return result;
}

void Builder::refuse_macro(ParseNode token) {
  const std::string_view text = token.text();
  const std::size_t bang = text.find('!');
  const Span span{token.span().file, token.span().begin, token.span().begin + static_cast<std::uint32_t>(bang) + 1};
  if (token.is(Tok::MacroRules)) {
    refuse(span, "`macro_rules!`").help("write a function, generic or `const` if need be");
    return;
  }
  std::string_view called = text.substr(0, bang);
  called = called.substr(0, called.find_last_not_of(kSpace) + 1);
  called.remove_prefix(called.find_last_of(": ") + 1);
  // A call of a macro that the file defines is part of the same mistake.
  if (tokens_.defined_macros.contains(called)) return;

  Diagnostic& error = diagnostics_.error(codes::kUnknownMacro, span, "Poly has no macro `{}!`", called);
  std::vector<std::string> names;
  for (const Macro& macro : kMacros) names.emplace_back(macro.name);
  if (called == "vec" || called == "format") {
    error.note(fmt::format("it makes a `{}`, and Poly has no heap types", called == "vec" ? "Vec" : "String"));
    if (called == "vec") error.help("use an array: `[1, 2, 3]` or `[0; 16]`");
  } else if (const auto meant = closest_name(called, names)) {
    error.fix(fmt::format("did you mean `{}!`?", *meant), span, *meant + "!");
  } else {
    error.note(fmt::format("its macros are {}", quoted_list(names)));
  }
}

}  // namespace polyc::syntax
