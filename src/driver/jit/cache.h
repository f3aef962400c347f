// Bytes by key, on disk. Any number of threads and processes may share the folder, and none takes a lock.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "base/system/descriptor.h"

namespace polyc::jit {

/// A cache that can't be read or written is one that misses: nothing here fails.
class Cache {
 public:
  /// Where `POLY_CACHE_DIR` says, or in the user's cache folder, and as large as `POLY_CACHE_SIZE` says.
  /// Throws `SystemError` if that is no size.
  static Cache of_user();
  Cache(const std::filesystem::path& folder, std::uint64_t capacity);

  /// Gives nothing for a damaged entry too. A `key` is a digest.
  std::optional<std::string> find(const std::string& key) const;
  /// Replaces the entry whole or not at all, and then drops those that were used longest ago until the rest fit.
  void keep(const std::string& key, std::string_view bytes) const;

 private:
  void trim() const;

  /// All goes through this, so the folder that was found private can't be exchanged for another.
  Descriptor entries_;
  std::uint64_t capacity_;
};

}  // namespace polyc::jit
