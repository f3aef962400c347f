// The requests that help to read a program.
#include <algorithm>
#include <set>

#include "driver/lsp/features/highlight.h"
#include "driver/lsp/features/hover.h"
#include "driver/lsp/features/navigation.h"
#include "driver/lsp/features/outline.h"
#include "driver/lsp/service/request.h"

namespace polyc::lsp {
namespace {

void write_outline(Request& request, const Sources& sources, const std::vector<OutlineEntry>& entries, Json& into) {
  for (const OutlineEntry& entry : entries) {
    Json symbol = {{"name", entry.name}, {"kind", codes_of(entry.category).symbol_kind}};
    if (request.client.has_nested_symbols) {
      symbol["range"] = request.range(sources, entry.span);
      symbol["selectionRange"] = request.range(sources, entry.name_span);
      if (!entry.children.empty()) write_outline(request, sources, entry.children, symbol["children"]);
    } else {
      symbol["location"] = request.location(sources, entry.span);
    }
    into.push_back(std::move(symbol));
    if (!request.client.has_nested_symbols) write_outline(request, sources, entry.children, into);
  }
}

}  // namespace

Json answer_hover(Request& request) {
  const FileView view = request.view();
  const std::optional<Hover> found = hover(view, request.offset());
  if (!found) return nullptr;
  return {{"contents", request.markup(found->code, found->paragraphs)},
          {"range", request.range(view.sources(), found->span)}};
}

Json answer_definition(Request& request) {
  const FileView view = request.view();
  Json locations = Json::array();
  for (const Span span : definitions(view, request.offset()))
    locations.push_back(request.location(view.sources(), span));
  return locations;
}

Json answer_references(Request& request) {
  const bool with_declaration = request.params.at("context").value("includeDeclaration", true);
  const bool is_library = request.workspace.is_library_copy(request.path);
  std::set<std::pair<std::string, std::uint32_t>> seen;
  Json locations = Json::array();
  for (const std::string& root : is_library ? std::vector<std::string>{""} : request.workspace.roots_of(request.path)) {
    const FileView view = request.workspace.view(root, request.path);
    for (const Occurrence* use : references(view, request.offset())) {
      const bool is_new = seen.emplace(view.sources().file(use->span.file).path, use->span.begin).second;
      if (is_new && (with_declaration || !use->is_declaration))
        locations.push_back(request.location(view.sources(), use->span));
    }
  }
  return locations;
}

Json answer_document_highlight(Request& request) {
  const FileView view = request.view();
  Json ranges = Json::array();
  for (const Occurrence* use : references(view, request.offset())) {
    if (use->span.file == view.file) ranges.push_back({{"range", request.range(view.sources(), use->span)}});
  }
  return ranges;
}

Json answer_document_symbol(Request& request) {
  const FileView view = request.view();
  Json symbols = Json::array();
  write_outline(request, view.sources(), outline(view), symbols);
  return symbols;
}

std::vector<std::string_view> token_types() {
  std::vector<std::string_view> types;
  for (const CategoryCodes& codes : kCategoryCodes) {
    if (std::ranges::count(types, codes.token_type) == 0) types.push_back(codes.token_type);
  }
  return types;
}

Json answer_semantic_tokens(Request& request) {
  const std::vector<std::string_view> types = token_types();
  const LineMap& lines = request.lines;
  std::vector<std::uint32_t> data;
  Position previous;
  for (const Highlight& token : highlights(request.view())) {
    const auto type =
        static_cast<std::uint32_t>(std::ranges::find(types, codes_of(token.category).token_type) - types.begin());
    const std::uint32_t modifiers = (token.is_declaration ? 1U : 0U) | (token.is_library ? 2U : 0U) |
                                    (token.category == Category::Constant ? 4U : 0U);
    // Few editors take a token of several lines.
    const Position last = lines.position(token.span.end);
    for (Position at = lines.position(token.span.begin); at.line <= last.line; at = {at.line + 1, 0}) {
      const Position end = at.line == last.line ? last : lines.position(lines.line_end(at.line));
      if (end.character == at.character) continue;
      data.insert(data.end(),
                  {at.line - previous.line, at.character - (at.line == previous.line ? previous.character : 0),
                   end.character - at.character, type, modifiers});
      previous = at;
    }
  }
  return {{"data", data}};
}

}  // namespace polyc::lsp
