#include "driver/lsp/service/request.h"

#include <fmt/format.h>

#include "driver/lsp/protocol/uri.h"

namespace polyc::lsp {
namespace {

std::string required_text(const Workspace& workspace, const std::string& path) {
  std::optional<std::string> text = workspace.reader()(path);
  if (!text) throw RequestFailure(ErrorCode::InvalidParams, fmt::format("`{}` is not open, and is no file", path));
  return std::move(*text);
}

}  // namespace

Request::Request(Workspace& open_workspace, const Client& asking_client, const std::string& scratch_folder,
                 const Json& given)
    : workspace(open_workspace),
      client(asking_client),
      folder(scratch_folder),
      params(given),
      uri(params.at("textDocument").at("uri").get<std::string>()),
      path(path_of_uri(uri)),
      document(workspace.document(path)),
      text(required_text(workspace, path)),
      lines(text) {}

Span Request::span(FileId file) const {
  const Json& written = params.at("range");
  return {file, lines.offset(read_position(written.at("start"))), lines.offset(read_position(written.at("end")))};
}

Json Request::range(const Sources& sources, Span span) {
  const SourceFile& file = sources.file(span.file);
  return write_range(other_lines_.try_emplace(&file, file.text).first->second, span.begin, span.end);
}

Json Request::location(const Sources& sources, Span span) {
  return {{"uri", workspace.uri_of(sources.file(span.file))}, {"range", range(sources, span)}};
}

Json Request::markup(const std::vector<std::string>& code, const std::vector<std::string>& paragraphs) const {
  std::vector<std::string> parts;
  if (!code.empty()) parts.push_back(fmt::format("{}", fmt::join(code, "\n")));
  if (!code.empty() && client.has_markdown) parts[0] = fmt::format("```poly\n{}\n```", parts[0]);
  parts.insert(parts.end(), paragraphs.begin(), paragraphs.end());
  return {{"kind", client.has_markdown ? "markdown" : "plaintext"},
          {"value", fmt::format("{}", fmt::join(parts, "\n\n"))}};
}

Json write_range(const LineMap& lines, std::uint32_t begin, std::uint32_t end) {
  return {{"start", write_position(lines.position(begin))}, {"end", write_position(lines.position(end))}};
}

}  // namespace polyc::lsp
