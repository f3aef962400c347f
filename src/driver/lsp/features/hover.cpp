#include "driver/lsp/features/hover.h"

#include <algorithm>

#include "driver/lsp/analysis/repair.h"
#include "driver/lsp/analysis/tokens.h"
#include "driver/lsp/features/kernel_options.h"
#include "driver/lsp/features/moves.h"
#include "driver/lsp/features/param_attributes.h"
#include "driver/lsp/features/variant_view.h"
#include "driver/lsp/features/wording.h"

namespace polyc::lsp {
namespace {

ByVariant types_at(Analysis& analysis, const Def& owner, NodeId node) {
  return types_by_variant(analysis.bodies(owner), [&](const Body& body) { return type_of_node(body, node); });
}

void describe_moves(const FileView& view, const Occurrence& variable, Hover& result) {
  for (const Occurrence& declaration : view.index.at(variable.symbol.file, variable.symbol.begin)) {
    if (declaration.symbol != variable.symbol) continue;
    for (const auto& [site, variants] : uneven_moves(view.analysis, declaration)) {
      result.paragraphs.push_back(fmt::format("Moved in `{}` only, on line {}.",
                                              variant_names(*declaration.owner, variants),
                                              view.sources().locate(site).line));
    }
  }
}

/// A call, or a constant, whose type is not the same in every variant.
void describe_result(const FileView& view, const Occurrence& use, Hover& result) {
  NodeId node = use.node;
  for (const ast::Expr& expr : view.analysis.program().exprs) {
    if (const auto* call = expr.as<ast::Call>(); call != nullptr && call->callee->id == use.node) node = expr.id;
  }
  const ByVariant types = types_at(view.analysis, *use.owner, node);
  if (varies(types)) result.paragraphs.push_back(fmt::format("Here it gives `{}`.", phrase(*use.owner, types)));
}

void describe_name(const FileView& view, const Occurrence& use, Hover& result) {
  const Referent& referent = use.referent;
  const std::string_view name = view.sources().text(use.span);
  const bool is_place = referent.kind == Referent::Kind::Variable || referent.kind == Referent::Kind::Field;
  if (is_place && use.node != 0) {
    result.code.push_back(
        fmt::format("{}: {}", name, phrase(*use.owner, types_at(view.analysis, *use.owner, use.node))));
  } else if (referent.kind == Referent::Kind::Variable) {
    result.code.push_back(fmt::format("{}: {}", name, to_string(referent.type)));
  } else {
    result.code.push_back(declaration_text(view.analysis, referent));
  }
  if (referent.kind == Referent::Kind::Variable) describe_moves(view, use, result);
  if (referent.kind == Referent::Kind::Item && use.node != 0) describe_result(view, use, result);
  if (referent.kind == Referent::Kind::Variant) {
    const auto context = view.analysis.items().variant_context(*referent.def, referent.index);
    const std::string bindings = context && !context->bindings.empty() ? ", where " + context->bindings : "";
    result.paragraphs.push_back(fmt::format("A variant of `{}`{}.", referent.def->name, bindings));
  }
  if (std::string doc = documentation(referent); !doc.empty()) result.paragraphs.push_back(std::move(doc));
}

/// The type of the smallest expression around the cursor.
std::optional<Hover> hover_expression(const FileView& view, std::uint32_t offset) {
  if (offset >= view.text().size() || std::string_view(" \t\r\n").find(view.text()[offset]) != std::string_view::npos) {
    return std::nullopt;
  }
  const ast::Expr* smallest = nullptr;
  for (const ast::Expr& expr : view.analysis.program().exprs) {
    if (!touches(expr.span, view.file, offset) || expr.span.end == offset) continue;
    const auto size = [](const ast::Expr& each) { return each.span.end - each.span.begin; };
    if (smallest == nullptr || size(expr) <= size(*smallest)) smallest = &expr;
  }
  const Def* owner = body_around(view.analysis, view.file, offset);
  if (smallest == nullptr || owner == nullptr || smallest->is<ast::Block>()) return std::nullopt;
  const ByVariant types = types_by_variant(view.analysis.bodies(*owner), [&](const Body& body) {
    const Type type = type_of_node(body, smallest->id);
    return type != nullptr && !type->has_error ? type : nullptr;
  });
  const std::string text = phrase(*owner, types);
  return text.empty() ? std::nullopt : std::optional(Hover{smallest->span, {text}});
}

void drop_repeats(std::vector<std::string>& list) {
  std::vector<std::string> kept;
  for (std::string& text : list) {
    if (std::ranges::count(kept, text) == 0) kept.push_back(std::move(text));
  }
  list = std::move(kept);
}

}  // namespace

std::optional<Hover> hover(const FileView& view, std::uint32_t offset) {
  const std::string_view text = view.text();
  Span word = {view.file, offset, offset};
  while (word.begin > 0 && is_name_part(text[word.begin - 1])) --word.begin;
  while (word.end < text.size() && is_name_part(text[word.end])) ++word.end;
  if (std::optional<Hover> option = hover_option(view, word)) return option;
  if (std::optional<Hover> attribute = hover_param_attribute(view, word)) return attribute;
  const std::span<const Occurrence> uses = view.index.at(view.file, offset);
  if (uses.empty()) return hover_expression(view, offset);
  Hover result{uses[0].span, {}};
  for (const Occurrence& use : uses) describe_name(view, use, result);
  drop_repeats(result.code);
  drop_repeats(result.paragraphs);
  return result;
}

}  // namespace polyc::lsp
