#pragma once

#include <unordered_set>

#include "base/ir/ir.h"

namespace polyc::instantiate {

struct Context;

/// Foreign code takes every enum to be valid. So before each foreign call in `function`, this reads the tags in its
/// arguments whose source types are among `host_types`, which `add_tag_checks` then checks. It leaves out slices.
void read_tags_of_foreign_arguments(ir::Function& function, const std::unordered_set<Type>& host_types,
                                    Context& context);

}  // namespace polyc::instantiate
