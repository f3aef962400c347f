#include "front/syntax/print.h"

#include <fmt/core.h>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <map>
#include <optional>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "front/syntax/fields.h"

namespace polyc::ast {
namespace {

/// A value as `head(parts)` or `[parts]`. One with neither head nor parts is a default, and is left out.
struct Text {
  std::string head;
  std::vector<Text> parts;
  bool is_list = false;
  std::string_view label;
  std::size_t width = 0;  ///< On one line, less its label.
};

Text word(std::string text) {
  const std::size_t width = text.size();
  return {.head = std::move(text), .width = width};
}

void add_part(Text& whole, std::string_view label, Text part) {
  if (part.head.empty() && part.parts.empty()) return;
  part.label = label;
  whole.width += label.size() + part.width + 4;
  whole.parts.push_back(std::move(part));
}

/// Nothing for a value that isn't listed: the usual one.
template <typename Enum>
Text choice(Enum value, const std::map<Enum, const char*>& words) {
  return word(words.contains(value) ? words.at(value) : "");
}

struct Describe {
  Text operator()(bool flag) const { return word(flag ? "true" : ""); }
  Text operator()(std::uint32_t number) const { return word(number != 0 ? std::to_string(number) : ""); }
  Text operator()(std::uint64_t number) const { return word(std::to_string(number)); }
  Text operator()(std::optional<std::uint32_t> number) const { return word(number ? std::to_string(*number) : ""); }
  Text operator()(Span /*span*/) const { return {}; }
  Text operator()(const Name& name) const { return word(name.text); }
  Text operator()(UnaryOp op) const { return word(spelling(op)); }
  Text operator()(BinaryOp op) const { return word(spelling(op)); }
  Text operator()(Assert::Kind kind) const {
    return choice(kind, {{Assert::Kind::Equal, "Equal"}, {Assert::Kind::NotEqual, "NotEqual"}});
  }
  Text operator()(Attribute::Kind kind) const {
    return choice(
        kind,
        {{Attribute::Kind::String, "String"}, {Attribute::Kind::Integer, "Integer"}, {Attribute::Kind::List, "List"}});
  }
  Text operator()(Visibility::Kind kind) const {
    return choice(kind, {{Visibility::Kind::Public, "Public"}, {Visibility::Kind::Restricted, "Restricted"}});
  }
  Text operator()(GenericParam::Kind kind) const {
    return choice(kind, {{GenericParam::Kind::Lifetime, "Lifetime"}, {GenericParam::Kind::Const, "Const"}});
  }
  Text operator()(FieldStyle style) const {
    return choice(style, {{FieldStyle::Tuple, "Tuple"}, {FieldStyle::Named, "Named"}});
  }
  Text operator()(const BoolLiteral& literal) const { return word(literal.value ? "true" : "false"); }
  Text operator()(const IntLiteral& literal) const { return word(std::to_string(literal.value) + literal.suffix); }
  Text operator()(const PathExpr& expr) const { return (*this)(expr.path); }
  Text operator()(const PathType& type) const { return (*this)(type.path); }
  Text operator()(const GenericArg& arg) const { return arg.type != nullptr ? (*this)(arg.type) : (*this)(arg.value); }
  Text operator()(const PathSegment& segment) const { return segment.args ? fields(segment) : (*this)(segment.name); }

  Text operator()(const std::string& text) const {
    std::string escaped;
    for (const char c : text) {
      const bool is_plain = static_cast<unsigned char>(c) >= ' ' && c != '"' && c != '\\';
      if (c == '\n') {
        escaped += "\\n";
      } else {
        escaped += is_plain ? std::string(1, c) : fmt::format("\\x{:02x}", static_cast<unsigned char>(c));
      }
    }
    return word(text.empty() ? "" : '"' + escaped + '"');
  }

  Text operator()(const Path& path) const {
    const auto has_args = [](const PathSegment& segment) { return segment.args.has_value(); };
    if (path.self_type != nullptr || std::ranges::any_of(path.segments, has_args)) return fields(path);
    std::string text;
    for (const PathSegment& segment : path.segments)
      text += (text.empty() && !path.is_global ? "" : "::") + segment.name.text;
    return word(text);
  }

  template <typename Part>
  Text operator()(const std::vector<Part>& parts) const {
    Text list{.is_list = true};
    for (const Part& part : parts) add_part(list, {}, (*this)(part));
    return list;
  }

  template <typename Part>
  Text operator()(const std::optional<Part>& part) const {
    return part ? (*this)(*part) : Text{};
  }

  template <HasFields Part>
  Text operator()(const Part& part) const {
    Text text = fields(part);
    return text.parts.empty() ? Text{} : std::move(text);
  }

  template <IsNode Node>
  Text operator()(const Node* node) const {
    if (node == nullptr) return {};
    Text text = std::visit([this](const auto& form) { return this->named(form); }, node->form);
    if constexpr (std::same_as<Node, Item>) {
      Text item = word(text.head);
      add_part(item, "name", (*this)(node->name));
      add_part(item, "visibility", (*this)(node->visibility));
      add_part(item, "attributes", (*this)(node->attributes));
      add_part(item, "doc", (*this)(node->doc));
      for (Text& part : text.parts) {
        const std::string_view label = part.label;
        add_part(item, label, std::move(part));
      }
      return item;
    }
    return text;
  }

  /// A node's form shows even if all its fields have their defaults.
  template <typename Form>
  Text named(const Form& form) const {
    Text text = (*this)(form);
    return text.head.empty() ? word(std::string(FieldsOf<Form>::name)) : std::move(text);
  }

  template <typename Part>
  Text fields(const Part& part) const {
    Text text = word(std::string(FieldsOf<Part>::name));
    std::string_view names = FieldsOf<Part>::names;
    for_each_field(part, [&](const auto& field) {
      const std::string_view name = names.substr(0, names.find(','));
      names.remove_prefix(std::min(name.size() + 2, names.size()));
      if (name != "id") add_part(text, name, (*this)(field));
    });
    return text;
  }
};

void lay_out(const Text& text, std::size_t indent, std::string& out) {
  constexpr std::size_t kLongestPhrase = 100;
  constexpr std::size_t kDeepestIndent = 120;
  if (!text.label.empty()) out += fmt::format("{}: ", text.label);
  out += text.head;
  if (text.parts.empty()) return;
  const bool is_short = text.width <= kLongestPhrase;
  const std::size_t inner = std::min(indent + 2, kDeepestIndent);
  out += text.is_list ? '[' : '(';
  for (const Text& part : text.parts) {
    if (!is_short) {
      out.append("\n").append(inner, ' ');
    } else if (&part != &text.parts.front()) {
      out += ", ";
    }
    lay_out(part, inner, out);
  }
  out += text.is_list ? ']' : ')';
}

}  // namespace

std::string dump(const Item& root) {
  std::string out;
  lay_out(Describe{}(&root), 0, out);
  return out + '\n';
}

}  // namespace polyc::ast
