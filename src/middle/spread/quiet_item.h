// A fault ends its thread, so no load can start before the check in front of it, and a lane's gathers would wait in
// turn. A quiet item only notes that it would have faulted. Its branches are then short, and its loads overlap.
#pragma once

#include <memory>

#include "base/ir/ir.h"
#include "base/model/type.h"

namespace polyc::middle::spread {

/// Takes a `&mut usize`, and then what the folded `item` does. Where that would fault, it stores the
/// item's index there, and gives zero. Null if `item` can't fault, or has checks of other kinds than bounds.
std::unique_ptr<ir::Function> make_quiet(const ir::Function& item, Types& types);

}  // namespace polyc::middle::spread
