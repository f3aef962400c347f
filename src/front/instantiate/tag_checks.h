#pragma once

#include <unordered_set>

#include "base/ir/ir.h"

namespace polyc {
class Items;
}

namespace polyc::instantiate {

/// Notes the source type of an enum whose tag must be valid. `value` is its `Tag`; or else its place, or a call in a
/// `Dispatch` that gives it, where no tag is read: when a member is widened, or an enum of one case is taken apart.
ir::Expr with_source_enum(ir::Expr value, Type source);

/// Checks each tag so noted in `function` whose type is among `host_types`, unless it has just done so.
void add_tag_checks(ir::Function& function, const std::unordered_set<Type>& host_types, Items& items);

}  // namespace polyc::instantiate
