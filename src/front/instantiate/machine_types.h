#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "base/model/defs.h"
#include "base/model/record.h"

namespace polyc {
class Lowering;
}

namespace polyc::instantiate {

/// Maps concrete, normalised source types to machine types, and owns their records.
///
/// It works in two steps. The first asks the earlier stages what a type holds, which may evaluate constants and so
/// come back here. The second makes the records, and calls nobody.
class MachineTypes {
 public:
  explicit MachineTypes(Lowering& lowering) : lowering_(lowering) {}

  /// Throws `Abandoned` if the type has errors or is too large, which it reports at `used_at`.
  Type of(Type source, Span used_at) { return convert(source, View::Machine, used_at); }
  /// The same layout, in which an enumset's members are records of their own.
  Type for_host(Type source, Span used_at) { return convert(source, View::Host, used_at); }

  /// The source types of all the fields of `source`, which has been through `of`. A member gives only its own cases'.
  TypeList parts_of(Type source) const;

 private:
  enum class View : std::uint8_t { Machine, Host };

  /// What a tuple, ADT or closure holds: a record whose types are still source types.
  struct Shape {
    std::uint64_t declaration = 0;
    Record record;
  };

  Type convert(Type source, View view, Span used_at);
  std::uint64_t count_parts(Type source);
  void explore(Type source, Span used_at, std::unordered_set<Type>& seen);
  Shape describe(Type source);
  Shape describe_adt(Type source);
  Shape describe_closure(Type source);

  Type build(Type source, View view);
  Type build_record(Type source, View view);
  Type build_host_member(Type source);
  void lay_out(Type type);
  void lay_out(Record& record);

  Lowering& lowering_;
  std::unordered_map<Type, Shape> shapes_;
  std::unordered_map<Type, std::uint64_t> part_counts_;
  std::array<std::unordered_map<Type, Type>, 2> converted_;
  /// The types being built. One that is met again, behind a reference, gets its record early.
  std::unordered_map<Type, Record*> open_;
  /// By declaration, and then the ids of the fields' types.
  std::map<std::vector<std::uint64_t>, Type> interned_;
  std::deque<Record> records_;
  std::unordered_map<const Record*, Record*> without_layout_;
};

}  // namespace polyc::instantiate
