// Paths in expressions and patterns.
#pragma once

#include "front/declare/queries.h"

namespace polyc::declare {

ValuePath resolve_value(const ast::Path& path, const NameContext& context, const LocalNames& locals, Queries& queries);
ValuePath resolve_struct(const ast::Path& path, const NameContext& context, Queries& queries);

}  // namespace polyc::declare
