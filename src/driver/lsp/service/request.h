// One request about one document, and the functions that answer each kind.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "driver/lsp/analysis/workspace.h"
#include "driver/lsp/service/service.h"

namespace polyc::lsp {

struct Request {
  Request(Workspace& open_workspace, const Client& asking_client, const std::string& scratch_folder, const Json& given);

  FileView view() { return workspace.view(path); }
  /// Of `params.position`.
  std::uint32_t offset() const { return lines.offset(read_position(params.at("position"))); }
  /// Of `params.range`.
  Span span(FileId file) const;

  Json range(const Sources& sources, Span span);
  Json location(const Sources& sources, Span span);
  /// Fences `code`, if the client reads Markdown.
  Json markup(const std::vector<std::string>& code, const std::vector<std::string>& paragraphs) const;

  Workspace& workspace;
  const Client& client;
  const std::string& folder;
  const Json& params;
  std::string uri;
  std::string path;
  const Document* document;  ///< Null unless it is open.
  std::string text;
  LineMap lines;

 private:
  std::map<const SourceFile*, LineMap> other_lines_;
};

Json write_range(const LineMap& lines, std::uint32_t begin, std::uint32_t end);

// diagnostics.cpp
Json answer_diagnose(Request& request);
Json answer_code_action(Request& request);

// variants.cpp
Json answer_code_lens(Request& request);
Json answer_inlay_hint(Request& request);
Json answer_open_as_rust(Request& request);
/// The commands that are offered on a `poly fn`.
Json variant_commands(const Request& request, const FnDef& function, bool is_lens);

// reading.cpp
Json answer_hover(Request& request);
Json answer_definition(Request& request);
Json answer_references(Request& request);
Json answer_document_highlight(Request& request);
Json answer_document_symbol(Request& request);
Json answer_semantic_tokens(Request& request);
std::vector<std::string_view> token_types();

// writing.cpp
Json answer_completion(Request& request);
Json answer_signature_help(Request& request);
Json answer_prepare_rename(Request& request);
Json answer_rename(Request& request);

}  // namespace polyc::lsp
