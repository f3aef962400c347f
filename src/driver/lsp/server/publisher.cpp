#include "driver/lsp/server/publisher.h"

#include <algorithm>

#include "driver/lsp/protocol/uri.h"

namespace polyc::lsp {

void Publisher::update(const std::string& path, const Document& document, const Json& lists) {
  std::set<std::string>& claimed = claims_[path];
  claimed.clear();
  for (const auto& [uri, list] : lists.items()) {
    const std::string file = path_of_uri(uri);
    claimed.insert(file);
    Json params = {{"uri", uri}, {"diagnostics", list}};
    if (file == path) params["version"] = document.version;
    if (shown_[file] != params) publish_(shown_[file] = std::move(params));
  }
  withdraw_unclaimed();
}

void Publisher::forget(const std::string& path) {
  claims_.erase(path);
  withdraw_unclaimed();
}

void Publisher::withdraw_unclaimed() {
  std::erase_if(shown_, [&](const auto& shown) {
    if (std::ranges::any_of(claims_, [&](const auto& claim) { return claim.second.contains(shown.first); }))
      return false;
    publish_({{"uri", shown.second.at("uri")}, {"diagnostics", Json::array()}});
    return true;
  });
}

}  // namespace polyc::lsp
