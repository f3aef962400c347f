#pragma once

#include <optional>
#include <string_view>

namespace polyc::declare {

/// A name of Rust's that Poly lacks on purpose.
struct Refusal {
  std::string_view reason;
  std::string_view advice;
};

/// Asked only about names that were not found, so a program may define them itself.
std::optional<Refusal> find_refusal(std::string_view name, bool is_in_library_path);
/// The same for a method of Rust's library.
std::optional<Refusal> find_method_refusal(std::string_view name);
/// The same for a method of Rayon's, on a parallel iterator or else on any other value.
std::optional<Refusal> find_rayon_refusal(std::string_view name, bool is_on_parallel_iterator);

}  // namespace polyc::declare
