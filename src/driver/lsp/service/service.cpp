#include "driver/lsp/service/service.h"

#include <algorithm>
#include <array>
#include <memory>

#include "driver/lsp/features/category.h"
#include "driver/lsp/service/request.h"

namespace polyc::lsp {

const Method* find_method(std::string_view name) {
  static constexpr auto kMethods = std::to_array<Method>({
      {kDiagnose, answer_diagnose},
      {"textDocument/codeAction", answer_code_action},
      {"textDocument/codeLens", answer_code_lens, true},
      {"textDocument/completion", answer_completion},
      {"textDocument/definition", answer_definition},
      {"textDocument/documentHighlight", answer_document_highlight, true},
      {"textDocument/documentSymbol", answer_document_symbol},
      {"textDocument/hover", answer_hover},
      {"textDocument/inlayHint", answer_inlay_hint, true, true},
      {"textDocument/prepareRename", answer_prepare_rename},
      {"textDocument/references", answer_references},
      {"textDocument/rename", answer_rename},
      {"textDocument/semanticTokens/full", answer_semantic_tokens, true},
      {"textDocument/signatureHelp", answer_signature_help},
      {kOpenAsRust, answer_open_as_rust, false, true},
  });
  const auto* found = std::ranges::find(kMethods, name, &Method::name);
  return found != kMethods.end() ? found : nullptr;
}

Json server_capabilities() {
  constexpr int kIncremental = 2;
  const Json legend = {{"tokenTypes", token_types()},
                       {"tokenModifiers", {"declaration", "defaultLibrary", "readonly"}}};
  return {
      {"positionEncoding", "utf-16"},
      {"textDocumentSync", {{"openClose", true}, {"change", kIncremental}, {"save", true}}},
      {"codeActionProvider", true},
      {"codeLensProvider", {{"resolveProvider", false}}},
      {"completionProvider", {{"triggerCharacters", {".", ":", "["}}}},
      {"definitionProvider", true},
      {"documentHighlightProvider", true},
      {"documentSymbolProvider", true},
      {"executeCommandProvider", {{"commands", Json::array({kViewVariant, kOpenAsRust})}}},
      {"hoverProvider", true},
      {"inlayHintProvider", true},
      {"referencesProvider", true},
      {"renameProvider", {{"prepareProvider", true}}},
      {"semanticTokensProvider", {{"legend", legend}, {"full", true}}},
      {"signatureHelpProvider", {{"triggerCharacters", Json::array({"(", ","})}}},
  };
}

Answerer make_answerer(const Client& client, const std::string& folder) {
  const auto workspace = std::make_shared<Workspace>(folder + "/library");
  return [=](Snapshot snapshot, const Method& method, const Json& params) {
    workspace->update(std::move(snapshot));
    Request request(*workspace, client, folder, params);
    return method.answer(request);
  };
}

}  // namespace polyc::lsp
