#include "back/headers/links.h"

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <system_error>
#include <utility>

#include "back/headers/codes.h"
#include "base/model/foreign.h"

namespace polyc::headers {
namespace {

/// A name that the header spells otherwise, as after `using namespace`, is known only by its last part.
bool is_device_only(const std::string& symbol, const HostView& view) {
  if (view.device_functions.contains("::" + symbol)) return true;
  if (view.host_functions.contains("::" + symbol)) return false;
  const std::string_view name = std::string_view(symbol).substr(symbol.rfind(':') + 1);
  const bool is_built_in = name.starts_with("__") && !view.host_functions.contains(name);
  return is_built_in || view.device_functions.contains(name);
}

class LinkResolver {
 public:
  LinkResolver(const Sources& sources, const HeaderReader& read, Diagnostics& diagnostics)
      : sources_(sources), read_(read), diagnostics_(diagnostics) {}

  void resolve(const ForeignDef& function) {
    const Link& link = function.link;
    const auto written = std::filesystem::path(sources_.file(link.span.file).path).parent_path() / link.path;
    std::error_code ignored;
    const auto path = std::filesystem::absolute(written, ignored);
    const auto [known, is_new] = found_.try_emplace({link.language, path.lexically_normal().string()});
    Found& found = known->second;
    if (is_new) found = link.language == Language::Cuda ? find_header(path.string()) : find_crate(path.string());
    if (found.linked == nullptr) return report(link, written.string());

    function.linked = found.linked;
    function.is_device_only = link.language == Language::Cuda && is_device_only(function.symbol, found.view);
  }

  std::vector<std::string> take_files() { return std::move(files_); }

 private:
  struct Found {
    std::shared_ptr<const Linked> linked;
    HostView view;
  };

  Found find_header(const std::string& path) {
    std::optional<HostView> view = read_host_view(path, read_);
    if (!view) return {};
    files_.insert(files_.end(), view->files.begin(), view->files.end());
    // Whatever caches or names the generated code by its text thus follows the header's.
    const std::string include = fmt::format("{}  // contents {:016x}", include_line(path).value_or(""),
                                            std::hash<std::string>()(view->contents));
    Linked linked = {path, include, std::move(view->text), read_nvrtc_view(path, read_).value_or(""),
                     view->has_computed_include};
    return {std::make_shared<Linked>(std::move(linked)), std::move(*view)};
  }

  Found find_crate(const std::string& path) {
    if (!read_(path + "/Cargo.toml")) return {};
    files_.push_back(path + "/Cargo.toml");
    return {std::make_shared<Linked>(Linked{path})};
  }

  void report(const Link& link, const std::string& path) {
    if (link.language == Language::Cuda && !include_line(path)) {
      diagnostics_.error(codes::kMissingLink, link.span, "C++ can't include a header with this path")
          .note("it can't hold a control character, nor both `\"` and `>`");
      return;
    }
    diagnostics_
        .error(codes::kMissingLink, link.span, "there is no file `{}{}`", path,
               link.language == Language::Rust ? "/Cargo.toml" : "")
        .note("the path is relative to this file's folder");
  }

  const Sources& sources_;
  const HeaderReader& read_;
  Diagnostics& diagnostics_;
  std::map<std::pair<Language, std::string>, Found> found_;
  std::vector<std::string> files_;
};

}  // namespace

std::vector<std::string> resolve_links(std::span<const Def* const> defs, const Sources& sources,
                                       const HeaderReader& read, Diagnostics& diagnostics) {
  LinkResolver resolver(sources, read, diagnostics);
  for (const Def* def : defs) {
    if (const ForeignDef* function = as_foreign(def)) resolver.resolve(*function);
  }
  return resolver.take_files();
}

}  // namespace polyc::headers
