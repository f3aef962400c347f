// What to say about a syntax error, and where to go on after it.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "front/syntax/lex/token.h"
#include "front/syntax/parser/recorder.h"

namespace polyc::syntax {

struct ExpectedToken {
  Tok kind;
  std::string spelling;  ///< Empty if the kind has no single one.
};

struct SyntaxError {
  TokenIndex found = 0;
  std::vector<ExpectedToken> expected;
  std::span<const Recorder::OpenRule> rules;  ///< Outermost first.

  bool expects(Tok kind) const;
};

/// Says nothing if the error follows from one that `tokenize` reported.
void report(const SyntaxError& error, const TokenList& list, Diagnostics& diagnostics);

/// Whether the error is a `;` or an arm's `,` left off the end of a line, so that parsing can go on as if it were
/// there.
bool is_missing_terminator(const SyntaxError& error, const TokenList& list);

/// The start of what follows the `statement`, `arm` or `listedItem` that starts at `first` and went wrong at `found`.
TokenIndex resume_point(const TokenList& list, Rule rule, TokenIndex first, TokenIndex found);

}  // namespace polyc::syntax
