#include "middle/merge/unlike_types.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <vector>

#include "base/model/record.h"

namespace polyc::middle::merge {
namespace {

using TypeSet = std::unordered_set<Type>;

void add_with_parts(Type type, TypeSet& found) {
  if (!found.insert(type).second) return;
  if (type->is(TypeKind::Ref)) add_with_parts(type->pointee(), found);
  if (type->is(TypeKind::Array) || type->is(TypeKind::Slice)) add_with_parts(type->element(), found);
  if (!type->is(TypeKind::Record)) return;
  for (const RecordCase& record_case : type->record->cases) {
    for (const RecordField& field : record_case.fields) add_with_parts(field.type, found);
  }
}

}  // namespace

UnlikeTypes::UnlikeTypes(const Family& family) {
  std::map<ir::Origin, std::map<std::size_t, Type>> namesakes;  // And then by member.
  for (std::size_t member = 0; member < family.size(); ++member) {
    for (const ir::Local& local : family[member].function->locals) namesakes[local.origin].emplace(member, local.type);
  }
  for (const auto& [origin, types] : namesakes) {
    const Type first = types.begin()->second;
    if (std::ranges::all_of(types, [&](const auto& own) { return own.second == first; })) continue;
    std::map<Type, std::size_t> counts;
    for (const auto& [member, type] : types) {
      TypeSet parts;
      add_with_parts(type, parts);
      for (const Type part : parts) ++counts[part];
    }
    for (const auto& [part, count] : counts) {
      if (count == types.size()) continue;
      types_.insert(part);
      // A user's type of the same name only has its library calls inlined too.
      if (part->is(TypeKind::Record) && part->record->name == "Closure") closures_.insert(part);
    }
  }
}

bool UnlikeTypes::leads_to_closure(Type type) const {
  if (closures_.empty() || type->is_scalar()) return false;
  TypeSet parts;
  add_with_parts(type, parts);
  return std::ranges::any_of(parts, [&](Type part) { return closures_.contains(part); });
}

}  // namespace polyc::middle::merge
