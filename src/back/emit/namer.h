// Turns the source's names into C++ identifiers.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

namespace polyc::emit {

/// One scope of identifiers. It keeps a name as it is wherever C++, the C library, CUDA and the prelude allow.
class Namer {
 public:
  enum class Kind : std::uint8_t {
    Device,  ///< Types, functions and variables in device code, which must not hide the prelude's names.
    Member,  ///< Fields, cases and the host's names, which need only keep clear of keywords and macros.
  };

  /// No name that `outer` has given out, now or later, is given out here.
  explicit Namer(Kind kind = Kind::Device, const Namer* outer = nullptr) : kind_(kind), outer_(outer) {}

  /// A fresh identifier that is as close to `wanted` as can be. `wanted` may be any text.
  std::string claim(std::string_view wanted);
  /// Keeps `identifier` from being given out.
  void reserve(std::string identifier) { taken_.insert(std::move(identifier)); }
  /// Lets `identifier` be given out again, once its C++ scope has ended.
  void release(const std::string& identifier);
  bool is_taken(const std::string& identifier) const;

 private:
  Kind kind_;
  const Namer* outer_;
  std::unordered_set<std::string> taken_;
  std::unordered_map<std::string, std::uint32_t> last_suffix_;
};

/// `HawkSight` as `hawk_sight`.
std::string snake_case(std::string_view name);

/// Whether `identifier` is a keyword of C++, or may be a macro of the compiler, the C library or CUDA.
bool is_keyword_or_macro(std::string_view identifier);
/// The same, without the names that only start as some macros do.
bool is_surely_taken(std::string_view identifier);
/// Whether generated device code uses `identifier` to mean something of the prelude's or of CUDA's.
bool is_prelude_name(std::string_view identifier);

}  // namespace polyc::emit
