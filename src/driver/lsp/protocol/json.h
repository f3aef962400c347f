// Messages as JSON.
#pragma once

#include <functional>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "driver/lsp/protocol/failure.h"
#include "driver/lsp/protocol/line_map.h"

namespace polyc::lsp {

using Json = nlohmann::json;

/// Throws `RequestFailure`.
Json parse_message(std::string_view text);
/// With its header.
std::string write_message(const Json& message);

/// `{"error": …}`.
Json error_outcome(ErrorCode code, const std::string& message);
/// `{"result": …}`, or the error that stands for what `work` throws.
Json outcome_of(const std::function<Json()>& work);

Position read_position(const Json& position);
Json write_position(Position position);

/// What the client said that it can do.
struct Client {
  Client() = default;
  explicit Client(const Json& capabilities);

  bool has_markdown = false;
  bool has_nested_symbols = false;
  bool has_label_offsets = false;
  bool shows_documents = false;
  bool refreshes_hints = false;
  bool refreshes_lenses = false;
  bool refreshes_tokens = false;
  bool watches_files = false;
};

}  // namespace polyc::lsp
