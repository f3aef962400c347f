// Keeps the diagnostics that the client shows in step with the latest analyses.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>

#include "driver/lsp/protocol/document.h"
#include "driver/lsp/protocol/json.h"

namespace polyc::lsp {

class Publisher {
 public:
  explicit Publisher(std::function<void(Json params)> publish) : publish_(std::move(publish)) {}

  /// `lists` has diagnostics by URI: those of `document`, and of the files of its program that aren't open.
  void update(const std::string& path, const Document& document, const Json& lists);
  void forget(const std::string& path);

 private:
  void withdraw_unclaimed();

  std::function<void(Json)> publish_;
  /// By the path of an open document: the paths that its last analysis spoke of.
  std::map<std::string, std::set<std::string>> claims_;
  std::map<std::string, Json> shown_;  ///< By path.
};

}  // namespace polyc::lsp
