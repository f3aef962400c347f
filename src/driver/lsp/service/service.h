// Answers requests about documents. It runs in a worker process, and keeps nothing but caches.
#pragma once

#include <string>
#include <string_view>

#include "driver/lsp/protocol/document.h"
#include "driver/lsp/protocol/json.h"

namespace polyc::lsp {

/// Not the client's to ask. Gives `{uri: diagnostics}` for the document, and for the files of its program that aren't
/// open.
inline constexpr std::string_view kDiagnose = "diagnose";
inline constexpr std::string_view kViewVariant = "polyc.viewVariant";
inline constexpr std::string_view kOpenAsRust = "polyc.openAsRust";

struct Request;

struct Method {
  std::string_view name;
  Json (*answer)(Request&) = nullptr;
  /// Only decorates the text, so an editor asks again after each edit.
  bool is_decoration = false;
  /// Needs more than the front end.
  bool is_slow = false;
};

/// Null if there is none of that name.
const Method* find_method(std::string_view name);

Json server_capabilities();
Json internal_error_diagnostic(const std::string& what);

using Answerer = std::function<Json(Snapshot, const Method&, const Json& params)>;

/// Files for the editor to open are written under `folder`.
Answerer make_answerer(const Client& client, const std::string& folder);

}  // namespace polyc::lsp
