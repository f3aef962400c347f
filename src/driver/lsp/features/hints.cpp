#include "driver/lsp/features/hints.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>
#include <unordered_map>

#include "driver/lsp/features/moves.h"
#include "driver/lsp/features/variant_view.h"
#include "driver/lsp/features/wording.h"
#include "middle/explain/wording.h"

namespace polyc::lsp {
namespace {

/// The types that were written for patterns, by pattern.
std::unordered_map<NodeId, const ast::Type*> find_annotations(const ast::Program& program, FileId file) {
  std::unordered_map<NodeId, const ast::Type*> found;
  const auto add_all = [&](const auto& list) {
    for (const auto& each : list) {
      if (each.type != nullptr) found[each.pattern->id] = each.type;
    }
  };
  for (const ast::Expr& expr : program.exprs) {
    if (expr.span.file != file) continue;
    if (const auto* block = expr.as<ast::Block>()) add_all(block->stmts);
    if (const auto* closure = expr.as<ast::Closure>()) add_all(closure->params);
  }
  for (const ast::Item& item : program.items) {
    if (item.span.file == file && item.is<ast::Function>()) add_all(item.as<ast::Function>()->params);
  }
  return found;
}

void add_type_hint(const FileView& view, const Occurrence& variable, const ast::Type* annotation,
                   std::optional<VariantIndex> viewed, std::vector<Hint>& found) {
  const Def& owner = *variable.owner;
  const ByVariant types = types_by_variant(view.analysis.bodies(owner), [&](const Body& body) {
    const Type type = type_of_node(body, variable.node);
    return type != nullptr && !type->has_error && !type->is(TypeKind::Closure) ? type : nullptr;
  });
  const std::string whole = phrase(owner, types);
  if (whole.empty() || (viewed && !types[*viewed]) || (annotation != nullptr && !varies(types))) return;
  const std::string text = viewed ? *types[*viewed] : short_phrase(owner, types);
  found.push_back({Hint::Kind::Type, annotation != nullptr ? annotation->span.end : variable.span.end,
                   (annotation != nullptr ? " = " : ": ") + text, text == whole ? "" : fmt::format("`{}`", whole)});
}

void add_move_hints(const FileView& view, const Occurrence& variable, std::optional<VariantIndex> viewed,
                    std::vector<Hint>& found) {
  for (const auto& [site, variants] : uneven_moves(view.analysis, variable)) {
    if (viewed && std::ranges::count(variants, *viewed) == 0) continue;
    const std::string names = variant_names(*variable.owner, variants);
    found.push_back({Hint::Kind::Move, site.end, viewed ? "moved" : "moved in " + names,
                     fmt::format("`{}` is moved here in `{}`. Other variants keep it.",
                                 view.sources().text(variable.span), names)});
  }
}

std::uint32_t end_of_line(const SourceFile& file, std::uint32_t line) {
  return static_cast<std::uint32_t>(file.line_starts[line - 1] + file.line_text(line).size());
}

void add_divergence_hints(const FileView& view, const explain::Listing& listing, std::vector<Hint>& found) {
  if (listing.span.file != view.file) return;
  const SourceFile& file = view.sources().file(view.file);
  const auto add = [&](std::uint32_t line, std::string label, std::string tooltip) {
    found.push_back({Hint::Kind::Divergence, end_of_line(file, line), std::move(label), std::move(tooltip)});
  };
  for (const explain::Line& line : listing.lines) {
    std::vector<std::string> reasons;
    for (const explain::Parting& parting : listing.partings) {
      const bool is_here = parting.span.file == view.file && file.locate(parting.span.begin).line <= line.number &&
                           line.number <= file.locate(parting.span.end).line;
      if (is_here && !parting.only_picks_values) reasons.push_back(explain::describe(parting));
    }
    if (!line.groups.empty() && !reasons.empty()) {
      add(line.number, "diverges: " + explain::describe(line),
          fmt::format("{}.\n\n{}", fmt::join(reasons, "; "), explain::summary(listing)));
    } else if (!line.parts_inside.empty()) {
      add(line.number, fmt::format("diverges inside {}", fmt::join(line.parts_inside, ", ")),
          explain::summary(listing));
    }
  }
}

/// A line has one hint for each outcome, which tells of all the kernels in which it has that.
void add_idling_hints(const FileView& view, std::vector<Hint>& found) {
  const SourceFile& file = view.sources().file(view.file);
  std::map<std::pair<std::uint32_t, std::string>, std::vector<std::string>> paragraphs;
  const auto add = [&](Span span, const std::string& label, std::string text) {
    if (span.file == view.file) paragraphs[{file.locate(span.begin).line, label}].push_back(std::move(text));
  };
  for (const KernelReport& kernel : view.analysis.kernels()) {
    for (const explain::RowWalk& walk : kernel.row_walks) {
      add(walk.span, walk.label, fmt::format("In `{}`: {}. {} {}", kernel.name, walk.label, walk.cost, walk.advice));
    }
    for (const std::string& verdict : kernel.atomics)
      add(kernel.name_span, "atomics", fmt::format("**atomics**: {}.", verdict));
    if (kernel.idling.spots.empty()) continue;
    const std::string plan = to_string(kernel.plan);
    const std::string hint = kernel.hint_verdict.empty() ? "" : fmt::format(" Its hint is {}.", kernel.hint_verdict);
    add(kernel.name_span, plan, fmt::format("`{}` has this plan: {}.{}", kernel.name, kernel.reason, hint));
    for (const explain::Fact& fact : kernel.idling.frame) {
      add(kernel.name_span, plan, fmt::format("**{}**: {}.", fact.label, fact.text));
    }
    for (const explain::Spot& spot : kernel.idling.spots) {
      add(spot.span, spot.is_left_alone ? "lanes idle: " + spot.reason : spot.outcome,
          fmt::format("In `{}`: {}. {}", kernel.name, spot.outcome, fmt::join(explain::sentences_of(spot), " ")));
    }
  }
  for (const auto& [key, texts] : paragraphs) {
    found.push_back(
        {Hint::Kind::Idling, end_of_line(file, key.first), key.second, fmt::format("{}", fmt::join(texts, "\n\n"))});
  }
}

}  // namespace

std::vector<Hint> hints(const FileView& view, const Document* document) {
  std::vector<Hint> found;
  const auto annotations = find_annotations(view.analysis.program(), view.file);
  for (const Occurrence& each : view.index.occurrences) {
    if (each.span.file != view.file || each.referent.kind != Referent::Kind::Variable) continue;
    if (!each.is_declaration || each.owner == nullptr) continue;
    const auto annotation = annotations.find(each.node);
    const std::optional<VariantIndex> viewed = viewed_variant(document, *each.owner);
    add_type_hint(view, each, annotation != annotations.end() ? annotation->second : nullptr, viewed, found);
    add_move_hints(view, each, viewed, found);
  }
  for (const explain::Divergence& function : view.analysis.divergence()) {
    add_divergence_hints(view, function, found);
    for (const explain::Listing& helper : function.helpers) add_divergence_hints(view, helper, found);
  }
  add_idling_hints(view, found);
  const auto key = [](const Hint& hint) { return std::tie(hint.offset, hint.kind, hint.label); };
  std::ranges::sort(found, {}, key);
  found.erase(std::ranges::unique(found, {}, key).begin(), found.end());
  return found;
}

}  // namespace polyc::lsp
