#include "driver/lsp/server/documents.h"

#include <fmt/core.h>

#include "driver/lsp/protocol/uri.h"

namespace polyc::lsp {
namespace {

std::string open_path(const Snapshot& snapshot, const Json& params) {
  const auto uri = params.at("textDocument").at("uri").get<std::string>();
  std::string path = path_of_uri(uri);
  if (!snapshot.documents.contains(path))
    throw RequestFailure(ErrorCode::InvalidParams, fmt::format("`{}` is not open", uri));
  return path;
}

void apply_change(std::string& text, const Json& change) {
  const auto& replacement = change.at("text").get_ref<const std::string&>();
  const Json range = change.value("range", Json());
  const LineMap lines(text);
  const std::size_t begin = range.is_null() ? 0 : lines.offset(read_position(range.at("start")));
  const std::size_t end = range.is_null() ? text.size() : lines.offset(read_position(range.at("end")));
  if (end < begin) throw RequestFailure(ErrorCode::InvalidParams, "a range ends before it starts");
  text.replace(begin, end - begin, replacement);
}

}  // namespace

std::string open_document(Snapshot& snapshot, const Json& params) {
  const Json& item = params.at("textDocument");
  auto document = std::make_shared<Document>(Document{item.at("uri"), item.at("version"), item.at("text")});
  std::string path = path_of_uri(document->uri);
  snapshot.documents[path] = std::move(document);
  ++snapshot.disk_revision;
  return path;
}

std::string change_document(Snapshot& snapshot, const Json& params) {
  std::string path = open_path(snapshot, params);
  auto document = std::make_shared<Document>(*snapshot.documents[path]);
  document->version = params.at("textDocument").at("version").get<std::int64_t>();
  for (const Json& change : params.at("contentChanges")) apply_change(document->text, change);
  snapshot.documents[path] = std::move(document);
  return path;
}

std::string close_document(Snapshot& snapshot, const Json& params) {
  std::string path = open_path(snapshot, params);
  snapshot.documents.erase(path);
  ++snapshot.disk_revision;
  return path;
}

std::string view_variant(Snapshot& snapshot, const Json& argument) {
  std::string path = open_path(snapshot, argument);
  auto document = std::make_shared<Document>(*snapshot.documents[path]);
  const auto function = argument.at("function").get<std::string>();
  document->views.erase(function);
  if (const std::string variant = argument.value("variant", ""); !variant.empty()) document->views[function] = variant;
  snapshot.documents[path] = std::move(document);
  return path;
}

}  // namespace polyc::lsp
