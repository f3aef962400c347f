#include "driver/lsp/features/wording.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/support/suggest.h"

namespace polyc::lsp {
namespace {

using Groups = std::vector<std::pair<std::string, std::vector<VariantIndex>>>;

Groups group_alike(const ByVariant& texts) {
  Groups groups;
  for (VariantIndex variant = 0; variant < texts.size(); ++variant) {
    if (!texts[variant]) continue;
    auto group = std::ranges::find(groups, *texts[variant], &Groups::value_type::first);
    if (group == groups.end()) group = groups.insert(group, {*texts[variant], {}});
    group->second.push_back(variant);
  }
  return groups;
}

/// `span`, moved to the left margin, and cut short if it is long.
std::string excerpt_of(const Sources& sources, Span span) {
  constexpr std::size_t kMostLines = 24;
  const std::size_t indent = sources.locate(span).column - 1;
  std::string_view rest = sources.text(span);
  rest = rest.substr(0, rest.find_last_not_of(" \t\r\n") + 1);
  std::string text;
  for (std::size_t line = 0; line < kMostLines; ++line) {
    const std::size_t end = rest.find('\n');
    text += rest.substr(0, std::min(end, rest.find('\r')));
    if (end == std::string_view::npos) return text;
    text += '\n';
    rest.remove_prefix(end + 1);
    rest.remove_prefix(std::min(indent, rest.find_first_not_of(" \t")));
  }
  return text + "    …";
}

const ast::Case* case_syntax(const CaseDef& of) {
  if (const auto* set = of.item->as<ast::Enumset>()) return &set->cases[of.number];
  const auto* enumeration = of.item->as<ast::Enum>();
  return enumeration != nullptr ? &enumeration->cases[of.number] : nullptr;
}

const ast::Fields& fields_syntax(const CaseDef& of) {
  const ast::Case* written = case_syntax(of);
  return written != nullptr ? written->fields : of.item->as<ast::Struct>()->fields;
}

std::string case_text(const Sources& sources, const CaseDef& of) {
  const ast::Case& written = *case_syntax(of);
  const bool is_named = of.style == CaseDef::Style::Named;
  std::vector<std::string> parts;
  for (const ast::FieldDecl& field : written.fields.list) {
    parts.push_back(fmt::format("{}{}", is_named ? field.name.text + ": " : "", sources.text(field.type->span)));
  }
  std::string text = fmt::format("{}::{}", of.adt->name, of.name);
  if (is_named) text += fmt::format(" {{ {} }}", fmt::join(parts, ", "));
  if (of.style == CaseDef::Style::Tuple) text += fmt::format("({})", fmt::join(parts, ", "));
  parts.clear();
  for (const ast::Name& member : written.members) parts.push_back(member.text);
  return parts.empty() ? text : fmt::format("{} {{ {} }}", text, fmt::join(parts, ", "));
}

std::string item_text(Analysis& analysis, const Def& def) {
  const Sources& sources = analysis.sources();
  if (const auto* of = def.as<CaseDef>(); of != nullptr && of->adt->is_enum) return case_text(sources, *of);
  if (const auto* param = def.as<ParamDef>(); param != nullptr && param->is_const) {
    return fmt::format("const {}: {}", def.name, to_string(analysis.items().type_of(def)));
  }
  if (def.kind == DefKind::Module) return "mod " + qualified_name(def);
  if (def.kind == DefKind::Trait) return "trait " + def.name;
  if (def.kind == DefKind::Impl) return to_string(analysis.items().type_of(def));
  if (def.item == nullptr) return def.name;
  Span span = def.item->span;
  const auto* function = def.item->as<ast::Function>();
  if (function != nullptr && function->body != nullptr) span.end = function->body->span.begin;
  return excerpt_of(sources, span);
}

std::string variant_generic_text(const Sources& sources, const FnDef& function, std::uint32_t index) {
  ByVariant texts;
  for (const ast::Variant& variant : function.syntax->variants) {
    const ast::GenericArg arg = index < variant.args.size() ? variant.args[index] : ast::GenericArg{};
    texts.emplace_back();
    if (arg.type != nullptr) texts.back() = sources.text(arg.type->span);
    if (arg.value != nullptr) texts.back() = sources.text(arg.value->span);
  }
  return fmt::format("{} = {}", function.syntax->variant_generics[index].name.text, phrase(function, texts));
}

}  // namespace

ByVariant types_by_variant(const std::vector<const Body*>& bodies, const std::function<Type(const Body&)>& type) {
  ByVariant texts;
  for (const Body* body : bodies) {
    const Type found = type(*body);
    texts.push_back(found != nullptr ? std::optional(to_string(found)) : std::nullopt);
  }
  return texts;
}

Type type_of_node(const Body& body, NodeId node) {
  if (const auto binding = body.bindings.find(node); binding != body.bindings.end()) return binding->second.type;
  const auto info = body.nodes.find(node);
  return info != body.nodes.end() ? info->second.type : nullptr;
}

bool varies(const ByVariant& texts) { return group_alike(texts).size() > 1; }

std::string variant_names(const Def& owner, const std::vector<VariantIndex>& variants) {
  std::vector<std::string_view> names;
  for (const VariantIndex variant : variants) names.emplace_back(owner.as<FnDef>()->variants[variant]);
  return fmt::format("{}", fmt::join(names, " | "));
}

std::string phrase(const Def& owner, const ByVariant& texts) {
  const Groups groups = group_alike(texts);
  if (groups.size() == 1 && groups[0].second.size() == texts.size()) return groups[0].first;
  std::vector<std::string> parts;
  for (const auto& [text, variants] : groups) {
    parts.push_back(fmt::format("{} in {}", text, variant_names(owner, variants)));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string short_phrase(const Def& owner, const ByVariant& texts) {
  constexpr std::size_t kLongestHint = 64;
  const Groups groups = group_alike(texts);
  if (groups.size() == 1) return groups[0].first;
  const std::string whole = phrase(owner, texts);
  return whole.size() <= kLongestHint ? whole : counted(groups.size(), "type") + " by variant";
}

std::string declaration_text(Analysis& analysis, const Referent& referent) {
  const Def* def = referent.def;
  if (def == nullptr) return referent.type != nullptr ? to_string(referent.type) : "";
  switch (referent.kind) {
    case Referent::Kind::Field: {
      const ast::FieldDecl& field = fields_syntax(*def->as<CaseDef>()).list[referent.index];
      return fmt::format("{}: {}", field.name.text, analysis.sources().text(field.type->span));
    }
    case Referent::Kind::Variant:
      return fmt::format("{}::[{}]", def->name,
                         analysis.sources().text(def->as<FnDef>()->syntax->variants[referent.index].span));
    case Referent::Kind::VariantGeneric:
      return variant_generic_text(analysis.sources(), *def->as<FnDef>(), referent.index);
    default: return item_text(analysis, *def);
  }
}

std::string documentation(const Referent& referent) {
  if (referent.def == nullptr || referent.def->item == nullptr) return "";
  const auto* of = referent.def->as<CaseDef>();
  if (referent.kind == Referent::Kind::Field) return fields_syntax(*of).list[referent.index].doc;
  if (referent.kind != Referent::Kind::Item) return "";
  return of != nullptr && of->adt->is_enum ? case_syntax(*of)->doc : referent.def->item->doc;
}

}  // namespace polyc::lsp
