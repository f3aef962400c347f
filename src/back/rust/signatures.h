// The signatures of a crate's functions. The symbols say how the machine passes each value, and the debug information
// what Rust type it has, wherever in the crate the function stands.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace polyc::rust {

/// A parameter or a result, as LLVM has it.
struct MachineValue {
  std::string type;
  std::string attributes;  ///< Those that a call must repeat.
};

struct CrateSignature {
  /// As `emit::RustValue::shape` has them. A raw pointer is written as a reference.
  std::string result_shape;
  std::vector<std::string> param_shapes;
  std::string convention;  ///< Empty for C's.
  MachineValue result;
  bool returns_in_memory = false;  ///< Through the first of `params`, which has no shape.
  std::vector<MachineValue> params;
};

class Signatures {
 public:
  /// Keeps views of the text.
  explicit Signatures(std::string_view module);

  /// Nothing unless the module defines and exports `symbol`.
  std::optional<CrateSignature> find(std::string_view symbol) const;

 private:
  std::string_view node(std::string_view id) const;
  std::vector<std::string_view> list(std::string_view id) const;
  std::string shape(std::string_view id, bool is_inner) const;
  std::string members(std::string_view type) const;

  std::unordered_map<std::string_view, std::string_view> nodes_;
  std::unordered_map<std::string_view, std::string_view> definitions_;
};

}  // namespace polyc::rust
