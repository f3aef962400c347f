#include "front/check/variant_facts.h"

#include <algorithm>

#include "base/support/diagnostics.h"
#include "front/check/codes.h"

namespace polyc {

namespace codes = check::codes;

bool VariantFacts::report_unfitting_cases(Diagnostics& diagnostics) const {
  bool found = false;
  for (const auto& [id, pattern] : case_patterns) {
    if (pattern.fits_some_variant) continue;
    diagnostics.error(codes::kMemberLacksCase, pattern.span, "no variant's type has the case `{}`", pattern.name);
    found = true;
  }
  return found;
}

void VariantFacts::report(Diagnostics& diagnostics) const {
  if (report_unfitting_cases(diagnostics)) return;
  for (const auto& [id, arm] : arms) {
    if (!arm.is_reached) diagnostics.warning(codes::kUnreachableArm, arm.span, "nothing reaches this arm");
  }
  for (const auto& [id, variable] : variables) {
    const std::string& name = variable.name.text;
    if (variable.is_used || name.starts_with('_') || name == "self") continue;
    diagnostics.warning(codes::kUnusedVariable, variable.name.span, "unused variable `{}`", name)
        .help(fmt::format("if that is intended, name it `_{}`", name));
  }
  for (const auto& [id, number] : numbers) {
    if (number.defaulted == nullptr || number.inferred.empty()) continue;
    const Type inferred = number.inferred.front();
    const bool others_agree = std::ranges::all_of(number.inferred, [&](Type type) { return type == inferred; });
    if (!others_agree || inferred == number.defaulted || inferred->is_float() != number.defaulted->is_float()) continue;
    const Span end{number.name.span.file, number.name.span.end, number.name.span.end};
    diagnostics
        .warning(codes::kDefaultedLiteral, number.name.span,
                 "`{}` is `{}` in variant `{}` only because nothing there decides its literal's type", number.name.text,
                 to_string(number.defaulted), number.defaulted_in)
        .note(fmt::format("it is `{}` in other variants, which can't share code with this one", to_string(inferred)))
        .fix("give it one type", end, ": " + to_string(inferred));
  }
}

}  // namespace polyc
