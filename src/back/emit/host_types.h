// The C++ types in which the host holds what kernels take.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "back/emit/namer.h"
#include "back/emit/writer.h"
#include "base/ir/module.h"
#include "base/model/record.h"

namespace polyc::emit {

class HostTypes {
 public:
  /// Names every record that a kernel's parameter or an export's signature reaches.
  HostTypes(const ir::Module& module, const ir::Module& exports, std::string name_space);

  void print(Writer& out) const;

  /// What the host passes for a parameter, or for a field of a struct of buffers.
  std::string passed_for(const ir::KernelParam& param) const;
  /// Of a struct of buffers, one for each field.
  std::vector<std::string> member_names(const ir::KernelParam& param) const;

  std::string name(Type type) const { return spell(type, ""); }
  /// For use inside a record, where a case may hide a type: `Shape::Ball(Ball)`.
  std::string qualified_name(Type type) const { return spell(type, prefix_); }
  const std::string& name(const Record& record) const { return record_names_.at(&record); }
  std::string qualified_name(const Record& record) const { return prefix_ + name(record); }
  /// Equal for types that C++ may take for one, such as `std::size_t` and `std::uint64_t`.
  std::string identity(Type type) const;
  /// What stands before a function that device code must be able to call, where there are exports.
  std::string_view everywhere() const { return has_exports_ ? "POLY_HOST_DEVICE " : ""; }
  /// The scope that holds the types.
  const Namer& names() const { return names_; }

 private:
  void collect(Type type);
  void collect(const Record& record);
  void collect(const ir::KernelParam& param);
  std::string spell(Type type, const std::string& prefix) const;

  std::string prefix_;
  bool has_exports_;
  Namer names_{Namer::Kind::Member};
  std::vector<const Record*> records_;           ///< Each after those that it needs.
  std::vector<const ir::KernelParam*> structs_;  ///< Of buffers: one for each type, in the same order.
  std::unordered_map<const Record*, std::string> record_names_;
};

}  // namespace polyc::emit
