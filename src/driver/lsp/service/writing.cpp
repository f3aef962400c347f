// The requests that help to change a program.
#include "driver/lsp/features/completion.h"
#include "driver/lsp/features/rename.h"
#include "driver/lsp/features/signature_help.h"
#include "driver/lsp/service/request.h"

namespace polyc::lsp {

Json answer_completion(Request& request) {
  constexpr int kTriggerCharacter = 2;
  const Json context = request.params.value("context", Json());
  const bool is_triggered = context.is_object() && context.value("triggerKind", 0) == kTriggerCharacter;
  const std::uint32_t offset = request.offset();
  const Completions found = complete(request.workspace, request.path, request.text, offset, is_triggered);
  const Json range = write_range(request.lines, found.begin, offset);
  Json items = Json::array();
  for (const Completion& each : found.list) {
    Json item = {{"label", each.name},
                 {"kind", codes_of(each.category).completion_kind},
                 {"sortText", fmt::format("{}{}", each.rank, each.name)},
                 {"textEdit", {{"range", range}, {"newText", each.name}}}};
    if (!each.detail.empty()) item["detail"] = each.detail;
    if (!each.doc.empty()) item["documentation"] = request.markup({}, {each.doc});
    items.push_back(std::move(item));
  }
  return {{"isIncomplete", false}, {"items", std::move(items)}};
}

Json answer_signature_help(Request& request) {
  const std::vector<CallHelp> found = signature_help(request.workspace, request.path, request.text, request.offset());
  if (found.empty()) return nullptr;
  Json signatures = Json::array();
  for (const CallHelp& each : found) {
    Json signature = {{"label", each.label}, {"parameters", Json::array()}, {"activeParameter", each.active}};
    const std::string_view label = each.label;
    for (const auto& [begin, end] : each.params) {
      const Json offsets = Json::array({count_utf16(label.substr(0, begin)), count_utf16(label.substr(0, end))});
      signature["parameters"].push_back(
          {{"label", request.client.has_label_offsets ? offsets : Json(label.substr(begin, end - begin))}});
    }
    if (!each.doc.empty()) signature["documentation"] = request.markup({}, {each.doc});
    signatures.push_back(std::move(signature));
  }
  return {{"signatures", std::move(signatures)}, {"activeSignature", 0}, {"activeParameter", found[0].active}};
}

Json answer_prepare_rename(Request& request) {
  const FileView view = request.view();
  return request.range(view.sources(), prepare_rename(view, request.offset()));
}

Json answer_rename(Request& request) {
  const auto new_name = request.params.at("newName").get<std::string>();
  Json changes = Json::object();
  for (const auto& [path, edits] : rename(request.workspace, request.path, request.offset(), new_name)) {
    const SourceFile file{.path = path, .text = request.workspace.reader()(path).value_or("")};
    const LineMap lines(file.text);
    Json& list = changes[request.workspace.uri_of(file)];
    for (const TextEdit& edit : edits)
      list.push_back({{"range", write_range(lines, edit.begin, edit.end)}, {"newText", edit.text}});
  }
  return {{"changes", std::move(changes)}};
}

}  // namespace polyc::lsp
