// The requests that show variants.
#include <array>
#include <filesystem>

#include "base/system/files.h"
#include "driver/lsp/features/hints.h"
#include "driver/lsp/features/variant_view.h"
#include "driver/lsp/protocol/uri.h"
#include "driver/lsp/service/request.h"

namespace polyc::lsp {

Json variant_commands(const Request& request, const FnDef& function, bool is_lens) {
  Json commands = Json::array();
  const auto add = [&](const std::string& title, std::string_view command, const std::string& variant) {
    const Json argument = {
        {"textDocument", {{"uri", request.uri}}}, {"function", qualified_name(function)}, {"variant", variant}};
    commands.push_back({{"title", title}, {"command", command}, {"arguments", Json::array({argument})}});
  };
  const std::optional<VariantIndex> viewed = viewed_variant(request.document, function);
  const std::string current = viewed ? function.variants[*viewed] : "";
  const auto add_view = [&](const std::string& name, const std::string& variant) {
    if (is_lens) add(variant == current ? "● " + name : name, kViewVariant, variant);
    if (!is_lens && variant != current) add("View " + name, kViewVariant, variant);
  };
  add_view("all variants", "");
  for (const std::string& variant : function.variants) add_view(variant, variant);
  add(viewed ? fmt::format("Open {} as Rust", current) : "Open as Rust", kOpenAsRust, current);
  return commands;
}

Json answer_code_lens(Request& request) {
  const FileView view = request.view();
  Json lenses = Json::array();
  for (const FnDef* function : poly_functions(view.analysis, view.file)) {
    // Editors order the lenses of a line by their columns.
    Position at = request.lines.position(function->item->span.begin);
    for (const Json& command : variant_commands(request, *function, true)) {
      const std::uint32_t offset = request.lines.offset(at);
      lenses.push_back({{"range", write_range(request.lines, offset, offset)}, {"command", command}});
      ++at.character;
    }
  }
  return lenses;
}

Json answer_inlay_hint(Request& request) {
  constexpr int kTypeHint = 1;
  const FileView view = request.view();
  const Span asked = request.span(view.file);
  Json list = Json::array();
  for (const Hint& hint : hints(view, request.document)) {
    if (!touches(asked, view.file, hint.offset)) continue;
    Json written = {{"position", write_position(request.lines.position(hint.offset))}, {"label", hint.label}};
    if (hint.kind == Hint::Kind::Type) written["kind"] = kTypeHint;
    if (hint.kind != Hint::Kind::Type) written["paddingLeft"] = true;
    if (!hint.tooltip.empty()) written["tooltip"] = request.markup({}, {hint.tooltip});
    list.push_back(std::move(written));
  }
  return list;
}

Json answer_open_as_rust(Request& request) {
  const FileView view = request.view();
  const auto name = request.params.at("function").get<std::string>();
  const std::string variant = request.params.value("variant", "");
  for (const FnDef* function : poly_functions(view.analysis, view.file)) {
    if (qualified_name(*function) != name || !(variant.empty() || function->find_variant(variant))) continue;
    const Expansion rust = expand_variant(request.workspace, request.path, *function, variant);
    const std::filesystem::path root = view.sources().file(0).path;
    const std::string path = fmt::format("{}/rust/{:x}/{}{}{}.rs", request.folder, hash_value(root),
                                         root.stem().string(), variant.empty() ? "" : ".", variant);
    write_files(std::array{OutputFile{path, rust.text}});
    return {{"uri", uri_of_path(path)},
            {"selection", write_range(LineMap(rust.text), rust.function_at, rust.function_at)}};
  }
  throw RequestFailure(ErrorCode::InvalidParams, fmt::format("this file has no `poly fn {}` with that variant", name));
}

}  // namespace polyc::lsp
