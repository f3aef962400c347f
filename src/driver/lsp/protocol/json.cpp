#include "driver/lsp/protocol/json.h"

#include <algorithm>
#include <charconv>
#include <limits>

#include "driver/lsp/protocol/framing.h"

namespace polyc::lsp {
namespace {

/// Copying and printing a value recurse.
constexpr int kDeepestJson = 100;
constexpr std::size_t kEscapeSize = 6;

/// The top six bits of the `\uXXXX` at `at`, or zero.
unsigned escape_block(std::string_view text, std::size_t at) {
  unsigned unit = 0;
  if (at + kEscapeSize > text.size() || text.substr(at, 2) != "\\u") return 0;
  std::from_chars(text.data() + at + 2, text.data() + at + kEscapeSize, unit, 16);
  return unit & 0xFC00U;
}

/// An editor's text may hold half of a surrogate pair, which the parser would refuse. U+FFFD is as wide.
std::string screened(std::string_view message) {
  constexpr unsigned kHigh = 0xD800;
  constexpr unsigned kLow = 0xDC00;
  std::string text(message);
  int depth = 0;
  bool is_in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') is_in_string = !is_in_string;
    if (!is_in_string && (c == '}' || c == ']')) --depth;
    if (!is_in_string && (c == '{' || c == '[') && ++depth > kDeepestJson) {
      throw RequestFailure(ErrorCode::ParseError, "the message is nested too deep");
    }
    if (c != '\\') continue;
    const unsigned block = escape_block(text, at);
    if (block == kHigh && escape_block(text, at + kEscapeSize) == kLow) {
      at += kEscapeSize;
    } else if (block == kHigh || block == kLow) {
      text.replace(at, kEscapeSize, "\\uFFFD");
    }
    ++at;
  }
  return text;
}

std::uint32_t read_count(const Json& number) {
  if (!number.is_number_unsigned())
    throw RequestFailure(ErrorCode::InvalidParams, "a position has two whole numbers from 0");
  return static_cast<std::uint32_t>(
      std::min<std::uint64_t>(number.get<std::uint64_t>(), std::numeric_limits<std::uint32_t>::max()));
}

}  // namespace

Json parse_message(std::string_view text) {
  try {
    return Json::parse(screened(text));
  } catch (const Json::exception& failure) {
    throw RequestFailure(ErrorCode::ParseError, failure.what());
  }
}

std::string write_message(const Json& message) {
  // A message may quote a file that is not UTF-8.
  return framed(message.dump(-1, ' ', false, Json::error_handler_t::replace));
}

Json error_outcome(ErrorCode code, const std::string& message) {
  return {{"error", {{"code", static_cast<std::int32_t>(code)}, {"message", message}}}};
}

Json outcome_of(const std::function<Json()>& work) {
  try {
    Json outcome;
    outcome["result"] = work();
    return outcome;
  } catch (const RequestFailure& failure) {
    return error_outcome(failure.code(), failure.what());
  } catch (const Json::exception& failure) {
    return error_outcome(ErrorCode::InvalidParams, failure.what());
  } catch (const std::exception& failure) {
    return error_outcome(ErrorCode::InternalError, failure.what());
  }
}

Position read_position(const Json& position) {
  return {read_count(position.at("line")), read_count(position.at("character"))};
}

Json write_position(Position position) { return {{"line", position.line}, {"character", position.character}}; }

Client::Client(const Json& capabilities) {
  const auto find = [&](const char* path) {
    const Json::json_pointer pointer(path);
    return capabilities.contains(pointer) ? capabilities.at(pointer) : Json();
  };
  const Json formats = find("/textDocument/hover/contentFormat");
  has_markdown = std::find(formats.begin(), formats.end(), "markdown") != formats.end();
  has_nested_symbols = find("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport") == true;
  has_label_offsets =
      find("/textDocument/signatureHelp/signatureInformation/parameterInformation/labelOffsetSupport") == true;
  shows_documents = find("/window/showDocument/support") == true;
  refreshes_hints = find("/workspace/inlayHint/refreshSupport") == true;
  refreshes_lenses = find("/workspace/codeLens/refreshSupport") == true;
  refreshes_tokens = find("/workspace/semanticTokens/refreshSupport") == true;
  watches_files = find("/workspace/didChangeWatchedFiles/dynamicRegistration") == true;
}

}  // namespace polyc::lsp
