// Faults in comments and strings, which the parser doesn't look into.
#pragma once

#include "front/syntax/lex/token.h"

namespace polyc::syntax {

/// Reports the characters that make an editor show the text around them in another order than it is compiled in.
void report_text_direction(const TokenList& list, Diagnostics& diagnostics);
/// Reports documentation that stands where there is nothing to document.
void report_stray_docs(const TokenList& list, Diagnostics& diagnostics);

}  // namespace polyc::syntax
