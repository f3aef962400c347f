#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>

namespace polyc::lsp {

/// A file as the editor holds it.
struct Document {
  std::string uri;  ///< As the editor spells it.
  std::int64_t version = 0;
  std::string text;
  /// The variant that is being viewed, by the qualified name of its function.
  std::map<std::string, std::string> views;
};

/// All that an answer depends on, but for the files on disk. Copies share their documents.
struct Snapshot {
  std::map<std::string, std::shared_ptr<const Document>> documents;  ///< By path.
  /// Grows whenever files may have come or gone.
  std::uint64_t disk_revision = 0;

  bool operator==(const Snapshot&) const = default;
};

}  // namespace polyc::lsp
