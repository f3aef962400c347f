#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace polyc {

/// An open file or folder, or none.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

  /// From where it stands. Gives nothing after a failure.
  std::optional<std::string> read_all() const;
  bool write_all(std::string_view bytes) const;

 private:
  int number_;
};

/// A new file that is in no folder. Throws `SystemError`.
Descriptor memory_file();

}  // namespace polyc
