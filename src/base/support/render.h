// Diagnostics as people and programs read them.
#pragma once

#include <string>
#include <vector>

#include "base/support/diagnostics.h"
#include "base/support/source.h"

namespace polyc {

/// Starts `FILE:LINE:COL: error[CODE]: message`, which no other line of it resembles, and ends with an empty line.
std::string render_text(const Diagnostic& diagnostic, const Sources& sources, bool has_color);

/// "in variant `Quiet`, where `Energy` = `()`": one for each group of variants in which it holds alike.
std::vector<std::string> variant_notes(const Diagnostic& diagnostic);

/// One JSON object, on one line.
std::string render_json(const Diagnostic& diagnostic, const Sources& sources);

inline std::string_view name_of(Severity severity) { return severity == Severity::Error ? "error" : "warning"; }

}  // namespace polyc
