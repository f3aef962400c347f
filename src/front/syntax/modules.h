#pragma once

#include "front/syntax/parse.h"

namespace polyc::syntax {

/// Builds the module that `root` holds, with all that it loads through `read`.
const ast::Item* parse_root(const SourceFile& root, const FileReader& read, ast::Program& program, Sources& sources,
                            Diagnostics& diagnostics, Recovery recovery = Recovery::Cautious);

}  // namespace polyc::syntax
