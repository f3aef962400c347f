#include "front/declare/privacy.h"

#include <unordered_set>

#include "front/declare/codes.h"
#include "front/declare/scope.h"

namespace polyc::declare {
namespace {

const Def* find_new_private_type(Type type, const Scope* reach, std::unordered_set<Type>& seen) {
  if (type->is(TypeKind::Adt) && !type->def->is_library && !is_at_least(type->def->visible_in, reach)) return type->def;
  if (type->depth > 2 && !seen.insert(type).second) return nullptr;
  for (const Type arg : type->args) {
    if (const Def* found = find_new_private_type(arg, reach, seen)) return found;
  }
  return nullptr;
}

}  // namespace

const Def* find_private_type(Type type, const Scope* reach) {
  std::unordered_set<Type> seen;
  return find_new_private_type(type, reach, seen);
}

bool check_type_privacy(Type type, const Scope& from, Span at, Diagnostics& diagnostics) {
  const Def* hidden = find_private_type(type, &from);
  if (hidden == nullptr) return true;
  diagnostics.error(codes::kPrivateType, at, "the type `{}` is private", hidden->name)
      .label(hidden->span, "declared here with no `pub`");
  return false;
}

}  // namespace polyc::declare
