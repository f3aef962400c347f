// What a tuning file knows a kernel by. It comes from the user's text alone, so that no change to the library, to
// lowering or to the IR can outdate a file.
#pragma once

#include <string>
#include <vector>

#include "base/ir/module.h"
#include "base/support/source.h"
#include "front/declare/items.h"
#include "front/syntax/items.h"

namespace polyc {

/// For each kernel of `module`, a digest of its `fp`, of `overflow_checks`, and of the wording of the kernel and of all
/// the user's items that it names, directly or through others. Names are matched by their spelling.
std::vector<std::string> fingerprints_of(const ir::Module& module, const ast::Item& root, Items& items,
                                         const Sources& sources, bool overflow_checks);

}  // namespace polyc
