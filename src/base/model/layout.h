#pragma once

#include "base/model/record.h"

namespace polyc {

/// Fills in the offsets, size and alignment of `record`, whose fields' types have theirs. A struct is laid out as in C,
/// and an enum as its tag followed by a union of its cases. `has_tag_in_cases` stays set only if it moves a field.
void assign_layout(Record& record);

}  // namespace polyc
