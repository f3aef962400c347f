#include "driver/jit/digest.h"

#include <fmt/core.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace polyc::jit {

std::string digest_of(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

Key& Key::add(std::string_view part) {
  parts_ += std::to_string(part.size()) + ':';
  parts_ += part;
  return *this;
}

}  // namespace polyc::jit
