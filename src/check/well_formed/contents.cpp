#include "check/well_formed/contents.h"

#include <cstddef>
#include <cstdint>
#include <unordered_set>

namespace polyc::well_formed {

Type find_inside(Type type, Traits& traits, const std::function<bool(Type)>& is_wanted) {
  // A type that refers to ever larger instances of itself has no end.
  constexpr std::size_t kMaxTypes = 100'000;
  constexpr std::uint32_t kMaxDepth = 256;
  TypeList parts{traits.normalize(type)};
  std::unordered_set<Type> seen;
  for (std::size_t next = 0; next < parts.size() && next < kMaxTypes; ++next) {
    const Type part = parts[next];
    if (part->depth > kMaxDepth || !seen.insert(part).second) continue;
    if (is_wanted(part)) return part;
    if (!part->is(TypeKind::Adt)) {
      parts.insert(parts.end(), part->args.begin(), part->args.end());
      continue;
    }
    for (const CaseDef* each : part->def->as<AdtDef>()->cases) {
      const TypeList fields = traits.field_types(part, *each);
      parts.insert(parts.end(), fields.begin(), fields.end());
    }
  }
  return nullptr;
}

}  // namespace polyc::well_formed
