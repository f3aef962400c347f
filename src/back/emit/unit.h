// What the three generated files agree on.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "back/emit/device_code.h"
#include "back/emit/emit.h"
#include "back/emit/writer.h"
#include "base/ir/module.h"
#include "base/model/record.h"

namespace polyc::emit {

/// One overload of a kernel.
struct KernelEntry {
  const ir::Kernel* kernel = nullptr;
  std::string name;            ///< Of its `__global__`, its CPU loop and its table.
  std::string twin_name = {};  ///< If it has one.
};

struct TestEntry {
  const ir::Test* test = nullptr;
  std::string name;
};

struct CompilationUnit {
  CompilationUnit(const ir::Module& module, DeviceCode& code, const Options& options);

  /// Starts a file with the notice that it is generated.
  void print_notice(Writer& out, std::string_view contents) const;
  /// The full name of an entry, or of one of its instances.
  std::string qualified(std::string_view entry, std::string_view layout = {}) const;
  /// The instances of a kernel's entry, as arguments: one for each `Layout`.
  std::string instances(const KernelEntry& entry) const;
  /// The namespace of the symbols that the files share. Its `part` is `tables` or `cuda`.
  std::string linked_namespace(std::string_view part) const;

  const ir::Module& module;
  DeviceCode& code;
  const Options& options;
  /// Holds the device code. It has a name because `poly::device::f` would find the prelude's `f` first.
  std::string program_namespace;
  std::string entry_namespace;  ///< Inside that.
  std::vector<KernelEntry> kernels;
  std::vector<KernelEntry> gpu_entries;  ///< The kernels, and then their twins.
  std::vector<TestEntry> tests;
  /// A namespace named for the code's contents. Two files with one stem may be in one program, and the linker must
  /// never take one's kernel for the other's.
  std::string build;
};

/// A machine type as part of an identifier: `f32`, `Option_u32`, `Array_u8_4`.
std::string identifier_for(Type type);
std::string identifier_for(const Record& record);
/// `name`, then each of `args` after an underscore.
std::string identifier_for(std::string name, const TypeList& args);

/// `head(a, b)tail` on one line if that fits, and otherwise with the items filling lines below the head.
std::string wrap_list(const Writer& out, std::string_view head, const std::vector<std::string>& items,
                      std::string_view tail);

}  // namespace polyc::emit
