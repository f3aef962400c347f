#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <unordered_map>

#include "base/ir/ir.h"

namespace polyc::instantiate {

struct Context;

/// Owns one concrete function for each instance. A body is made only when something needs it, so a constant depends
/// on nothing but the functions that it really calls.
class Instances {
 public:
  explicit Instances(Context& context) : context_(context) {}

  /// The function, perhaps still without its body. `promoted` is the generic body of a constant inside `instance`.
  const ir::Function& declare(const Instance& instance, const ir::Function* promoted = nullptr);

  enum class Status : std::uint8_t { Declared, InProgress, Defined, Failed };
  /// Gives a declared function its body. `InProgress` means that the body is waiting for the caller's own result.
  Status define(const ir::Function& function);
  void forget_bodies();

 private:
  struct Key {
    Instance instance;
    const ir::Function* promoted = nullptr;

    bool operator==(const Key&) const = default;
  };
  struct KeyHash {
    std::size_t operator()(const Key& key) const;
  };
  struct Entry {
    ir::Function function;
    const ir::Function* promoted = nullptr;
    Status status = Status::Declared;
  };

  const ir::Function* generic_body(const Entry& entry) const;

  Context& context_;
  std::unordered_map<Key, Entry, KeyHash> entries_;
  std::unordered_map<const ir::Function*, Entry*> by_function_;
};

/// How people know a function or constant: `roll`, `Dice::uniform`.
std::string display_name(const Def& def, Context& context);

}  // namespace polyc::instantiate
