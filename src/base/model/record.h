#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/model/type.h"

namespace polyc {

struct RecordField {
  std::string name;  ///< A tuple field's is its decimal index.
  Type type = nullptr;
  std::uint64_t offset = 0;  ///< From the start of the record, not of the payload.
};

struct RecordCase {
  std::string name;
  std::uint64_t tag = 0;  ///< The discriminant's bits, in the tag's type.
  std::vector<RecordField> fields;
};

/// A struct, tuple, closure or enum as the machine holds it. Source types that come from one declaration and have the
/// same fields share a record; so do an enumset and its members.
struct Record {
  std::string name;  ///< The declaration's, with no path or arguments; empty for a tuple.
  TypeList args;     ///< The machine types of the generic arguments, to tell namesakes apart.
  std::string doc;
  Type tag = nullptr;             ///< An integer type; null for all but enums, and for a transparent one.
  std::vector<RecordCase> cases;  ///< Exactly one, for all but enums.
  std::uint64_t size = 0;
  std::uint64_t align = 1;
  const Record* set = nullptr;  ///< Only in `KernelParam::host_element`: the enumset that this is a member of.
  /// Each case is a struct that starts with the tag, as under `#[repr(u8)]`. Otherwise the cases follow the tag.
  bool has_tag_in_cases = false;
  bool has_index = false;  ///< A field is of the IR's `Index`, so that its size and offsets are upper bounds.

  bool is_enum() const { return tag != nullptr; }
  /// At the end of a struct that a pass makes. Returns its index.
  std::size_t add_field(std::string field_name, Type type);
};

/// For machine types: scalars, references, arrays and records.
std::uint64_t size_of(Type type);
std::uint64_t align_of(Type type);

}  // namespace polyc
