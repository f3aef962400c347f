// Diagnostics, the arms that are dimmed by way of them, and their fixes.
#include <algorithm>

#include "base/support/render.h"
#include "driver/lsp/features/variant_view.h"
#include "driver/lsp/service/request.h"
#include "front/check/codes.h"

namespace polyc::lsp {
namespace {

constexpr int kErrorSeverity = 1;
constexpr int kWarningSeverity = 2;
constexpr int kHintSeverity = 4;
constexpr int kUnnecessaryTag = 1;
/// More would only slow the editor down.
constexpr std::size_t kMostDiagnostics = 500;

/// An editor can't mark the library, so a diagnostic there moves to the first of the user's places that it mentions.
Span shown_at(const Diagnostic& diagnostic, const Sources& sources) {
  if (!sources.file(diagnostic.span.file).is_library) return diagnostic.span;
  for (const Label& label : diagnostic.labels) {
    if (!sources.file(label.span.file).is_library) return label.span;
  }
  return {};
}

std::string full_message(const Diagnostic& diagnostic) {
  std::string text = diagnostic.message;
  if (text.find(diagnostic.caret_text) == std::string::npos) text += "\n" + diagnostic.caret_text;
  for (const std::string& note : variant_notes(diagnostic)) text += "\nnote: " + note;
  for (const std::string& note : diagnostic.notes) text += "\nnote: " + note;
  for (const std::string& help : diagnostic.helps) text += "\nhelp: " + help;
  for (const Fix& fix : diagnostic.fixes) text += "\nhelp: " + fix.title;
  return text;
}

Json write_diagnostic(Request& request, const Sources& sources, const Diagnostic& diagnostic) {
  const Span span = shown_at(diagnostic, sources);
  Json written = {{"range", request.range(sources, span)},
                  {"severity", diagnostic.severity == Severity::Error ? kErrorSeverity : kWarningSeverity},
                  {"code", diagnostic.code.id},
                  {"source", "polyc"},
                  {"message", full_message(diagnostic)}};
  std::vector<Label> labels = diagnostic.labels;
  if (span != diagnostic.span) labels.push_back({diagnostic.span, "in the standard library"});
  for (const Label& label : labels) {
    written["relatedInformation"].push_back(
        {{"location", request.location(sources, label.span)}, {"message", label.text}});
  }
  for (const VariantContext& variant : diagnostic.variants) written["data"]["variants"].push_back(variant.name);
  const std::string_view lint = diagnostic.code.lint;
  if (lint == "unused_variables" || lint.starts_with("unreachable_")) written["tags"] = {kUnnecessaryTag};
  return written;
}

void add_dimmed_arms(Request& request, Json& list) {
  if (request.document == nullptr || request.document->views.empty()) return;
  const FileView view = request.view();
  for (const FnDef* function : poly_functions(view.analysis, view.file)) {
    const std::optional<VariantIndex> variant = viewed_variant(request.document, *function);
    if (!variant) continue;
    for (const Span arm : idle_arms(view.analysis, *function, *variant)) {
      list.push_back({{"range", request.range(view.sources(), arm)},
                      {"severity", kHintSeverity},
                      {"code", "other-variant"},
                      {"source", "polyc"},
                      {"tags", {kUnnecessaryTag}},
                      {"message", fmt::format("not in `{}`", function->variants[*variant])}});
    }
  }
}

/// The checker sees no layout, and adds arms in a row. Where the last arm has a line to itself, so do the new ones.
std::string with_layout(const Analysis& analysis, const Diagnostic& diagnostic, const Fix& fix) {
  const std::string_view code = diagnostic.code.id;
  if (code != check::codes::kUncoveredVariant.id && code != check::codes::kNonExhaustive.id) return fix.replacement;
  const std::string& text = analysis.sources().file(fix.span.file).text;
  const std::size_t rest = text.find_first_not_of(", \t", fix.span.end);
  if (!fix.replacement.starts_with(", ") || (text[rest] != '\n' && text[rest] != '\r')) return fix.replacement;

  const std::size_t line = text.rfind('\n', fix.span.begin) + 1;
  const std::string separator = fmt::format(",{}{}", text[rest] == '\r' ? "\r\n" : "\n",
                                            text.substr(line, text.find_first_not_of(" \t", line) - line));
  std::string arms = separator + fix.replacement.substr(2);
  constexpr std::string_view kEnd = "todo!()";
  for (std::size_t at = 0; (at = arms.find("todo!(), ", at)) != std::string::npos; at += kEnd.size()) {
    arms.replace(at + kEnd.size(), 2, separator);
  }
  return arms;
}

bool wants_action(const Request& request, std::string_view kind) {
  const Json only = request.params.at("context").value("only", Json());
  return only.is_null() || std::find(only.begin(), only.end(), kind) != only.end();
}

}  // namespace

Json answer_diagnose(Request& request) {
  Json lists = {{request.uri, Json::array()}};
  if (request.workspace.is_library_copy(request.path)) return lists;
  Analysis& analysis = request.workspace.analysis(request.workspace.roots_of(request.path).front());
  const Sources& sources = analysis.sources();
  for (const Diagnostic& diagnostic : analysis.diagnostics()) {
    const SourceFile& file = sources.file(shown_at(diagnostic, sources).file);
    if (file.path != request.path && request.workspace.document(file.path) != nullptr) continue;
    Json& list = lists[request.workspace.uri_of(file)];
    const bool has_room = list.size() < (diagnostic.severity == Severity::Error ? 2 : 1) * kMostDiagnostics;
    if (has_room) list.push_back(write_diagnostic(request, sources, diagnostic));
  }
  if (const auto& failure = analysis.internal_error())
    lists[request.uri].push_back(internal_error_diagnostic(*failure));
  add_dimmed_arms(request, lists[request.uri]);
  return lists;
}

Json internal_error_diagnostic(const std::string& what) {
  return {{"range", {{"start", write_position({})}, {"end", write_position({})}}},
          {"severity", kErrorSeverity},
          {"code", "internal"},
          {"source", "polyc"},
          {"message",
           fmt::format("internal error: {}\nThis is a fault of polyc, not of your program. Please report it.", what)}};
}

Json answer_code_action(Request& request) {
  Json actions = Json::array();
  if (request.workspace.is_library_copy(request.path)) return actions;
  Analysis& analysis = request.workspace.analysis(request.workspace.roots_of(request.path).front());
  const Sources& sources = analysis.sources();
  const FileId file = *analysis.find_file(request.path);
  const Span asked = request.span(file);
  for (const Diagnostic& diagnostic : analysis.diagnostics()) {
    if (!overlaps(diagnostic.span, asked) || !wants_action(request, "quickfix")) continue;
    for (const Fix& fix : diagnostic.fixes) {
      if (sources.file(fix.span.file).is_library) continue;
      Json action = {{"title", fix.title}, {"kind", "quickfix"}, {"isPreferred", diagnostic.fixes.size() == 1}};
      action["diagnostics"].push_back(write_diagnostic(request, sources, diagnostic));
      action["edit"]["changes"][request.workspace.uri_of(sources.file(fix.span.file))].push_back(
          {{"range", request.range(sources, fix.span)}, {"newText", with_layout(analysis, diagnostic, fix)}});
      actions.push_back(std::move(action));
    }
  }
  // For editors that have no code lenses.
  for (const FnDef* function : poly_functions(analysis, file)) {
    const Span head{file, function->item->span.begin, function->syntax->body->span.begin};
    if (!overlaps(head, asked) || !wants_action(request, "")) continue;
    for (const Json& command : variant_commands(request, *function, false)) actions.push_back(command);
  }
  return actions;
}

}  // namespace polyc::lsp
