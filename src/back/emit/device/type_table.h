// The records that a module uses, and the C++ names of all types.
#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "back/emit/device/literals.h"
#include "back/emit/namer.h"
#include "back/emit/writer.h"
#include "base/ir/module.h"
#include "base/model/record.h"

namespace polyc::emit {

struct CaseNames {
  std::string tag;
  std::string constructor;  ///< Empty if nothing makes this case.
  /// The member of the union, if the case stores anything: its one stored field, or a struct of type `payload_type`.
  std::string member;
  std::string payload_type;
  std::vector<std::string> fields;  ///< Empty names for those of no size.
};

struct RecordNames {
  std::string name;
  std::vector<CaseNames> cases;
  std::unordered_map<std::uint64_t, std::size_t> case_of_tag;
  bool is_plain_enum = false;  ///< It stores only its tag, and is an `enum class`.
  bool is_shared_with_host = false;
};

/// Whether a field or element of this type takes room.
bool is_stored(Type type);

class TypeTable {
 public:
  /// Claims the records' names from `names`, which must hold no others yet.
  TypeTable(const ir::Module& module, Namer& names);

  std::string value_type(Type type) const;
  std::string storage_type(Type type) const;
  /// `type` as the pointee of a reference, or the element of a slice.
  std::string viewed_type(Type type, bool is_mutable) const;

  const RecordNames& names_of(const Record& record) const { return names_.at(&record); }
  /// `Heading::North` or `Tile::Tag::Wall`.
  std::string tag_constant(const Record& record, std::uint64_t tag) const;
  /// What follows `.` to reach a field.
  std::string field_path(const Record& record, std::uint32_t case_number, std::size_t field) const;
  /// A value of an array or record type, from the text of its stored parts.
  std::string construct(Type type, std::uint32_t case_number, const std::vector<std::string>& parts,
                        TypeCarried carried) const;

  /// Each after those that it stores.
  const std::vector<const Record*>& records() const { return records_; }
  /// Those that a record may point to before they are defined.
  const std::vector<const Record*>& forward_declared() const { return forward_declared_; }

 private:
  void add(Type type);
  void add_constructors(Type type, const Value& value);
  void add_function(const ir::Function& function);
  void share_with_host(Type type);
  void find_forward_declarations();
  void name_members(const Record& record, const Namer& type_names);

  std::unordered_map<const Record*, RecordNames> names_;
  std::vector<const Record*> records_;
  std::vector<const Record*> forward_declared_;
  std::vector<Type> pointees_;  ///< Still to be added.
};

/// Writes the definition of every record.
void print_records(const TypeTable& types, Writer& out);

}  // namespace polyc::emit
