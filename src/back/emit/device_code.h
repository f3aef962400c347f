// The C++ of a folded module's types, tables and functions, and what the code around it must know to call them.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "back/emit/namer.h"
#include "back/emit/writer.h"
#include "base/ir/module.h"
#include "base/model/record.h"
#include "base/support/source.h"

namespace polyc::emit {

enum class Target : std::uint8_t { Cuda, Cpu };

/// Every argument is passed by value, as `DeviceCode::type_name` spells its type.
struct Callee {
  std::string name;
  /// Whether a `Context` comes first: it can fault or print.
  bool takes_context = false;
  /// Whether it is a template, to be called as `name<Index>`.
  bool takes_index = false;
  /// If not zero, it is also a template on the type of this parameter: a spread kernel's team.
  ir::LocalId team = 0;
  /// For each parameter of the `ir::Function`. One of no size is left out of the call.
  std::vector<bool> is_passed;

  /// How a call spells it.
  std::string instance() const { return takes_index ? name + "<Index>" : name; }
};

/// What the numbers in a fault's or a message's record stand for.
struct MessageTables {
  std::vector<std::string> texts;
  std::vector<std::string> variants;  ///< By the value of the `Variant`.
  std::vector<std::string> files;     ///< The first is the file that `cx.at(line)` means.
};

class DeviceCode {
 public:
  DeviceCode(const ir::Module& module, const Sources& sources);
  ~DeviceCode();
  DeviceCode(const DeviceCode&) = delete;
  DeviceCode& operator=(const DeviceCode&) = delete;

  /// Writes all types, tables and functions; the types of kernels' parameters and elements are among them.
  /// The text belongs after `#include <poly/device/prelude.h>`, in a namespace inside `poly::device`,
  /// where the prelude's names and the program's hide those of the C library and of CUDA.
  void print(Writer& out, Target target) const;

  /// The type of a value or parameter: `bool`, `f32`, `Animal`, `const f32*`, `Slice<const f32>`, `Array<u8, 4>`.
  std::string type_name(Type type) const;
  /// The type of a field, an element or a pointee. It differs from `type_name` for `bool` alone, which is `Bool`.
  std::string storage_name(Type type) const;
  /// The member that holds a field of a struct or tuple. A field of no size has none. Structs are aggregates.
  const std::string& field_name(const Record& record, std::size_t field) const;

  /// The `Blame` for the offsets of a kernel's row parameter, made from a `Context`.
  std::string blame(const ir::Kernel& kernel, std::size_t param, std::string_view context) const;

  const Callee& callee(const ir::Function& function) const;
  const MessageTables& tables() const;
  const Sources& sources() const;
  /// The scope of the types, tables and functions. Claim here the names of whatever stands beside them.
  Namer& names();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace polyc::emit
