#pragma once

#include <algorithm>
#include <vector>

#include "base/model/defs.h"

namespace polyc {

/// The member with the name and kind of `like`. A name alone won't do: a type may share it with a function or a
/// constant, and a wrong `impl` may give it to another kind of item.
inline const Def* find_like(const std::vector<const Def*>& members, const Def& like) {
  const auto found = std::ranges::find_if(
      members, [&](const Def* member) { return member->name == like.name && member->kind == like.kind; });
  return found != members.end() ? *found : nullptr;
}

}  // namespace polyc
