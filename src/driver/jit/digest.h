#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace polyc::jit {

/// XXH3's 128 bits, as 32 hexadecimal digits.
std::string digest_of(std::string_view bytes);

/// The digest of a sequence of parts, where no two sequences run together into one text.
class Key {
 public:
  Key& add(std::string_view part);
  Key& add(std::uint64_t part) { return add(std::to_string(part)); }

  std::string digest() const { return digest_of(parts_); }

 private:
  std::string parts_;
};

}  // namespace polyc::jit
