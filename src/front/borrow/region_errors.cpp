#include "front/borrow/region_errors.h"

#include "base/model/defs.h"
#include "front/borrow/codes.h"

namespace polyc::borrow {

std::optional<std::string> region_name(std::span<const std::string> lifetimes, RegionId region) {
  if (region == kStaticRegion) return "'static";
  if (region > lifetimes.size() || lifetimes[region - 1] == "'_") return std::nullopt;
  return lifetimes[region - 1];
}

void report_leak(Diagnostics& diagnostics, const Leak& leak) {
  if (leak.trait == nullptr) {
    diagnostics.error(codes::kNotGeneralEnough, leak.span, "a lifetime bound is not general enough")
        .caret("this requires that it holds for every lifetime");
    return;
  }
  Diagnostic& diagnostic =
      diagnostics
          .error(codes::kNotGeneralEnough, leak.span, "the implementation of `{}` for `{}` is not general enough",
                 leak.trait->name, to_string(leak.subject))
          .caret("this requires it for every lifetime, even one that ends with the call");
  if (leak.subject->is(TypeKind::Closure) || leak.subject->is(TypeKind::FnItem)) {
    diagnostic.note(
        "it takes references of one lifetime only, or its result borrows from one that the bound's doesn't");
  }
}

void report_short_type(Diagnostics& diagnostics, const TypeRequirement& unproven,
                       std::span<const std::string> lifetimes) {
  const std::optional<std::string> name = region_name(lifetimes, unproven.region);
  Code code = name ? codes::kTypeTooShort : codes::kTypeShorterThanElided;
  if (unproven.region == kStaticRegion) code = codes::kTypeNotStatic;
  const std::string type = to_string(unproven.type.type);
  diagnostics
      .error(code, unproven.span, "the {} type `{}` may not live long enough",
             unproven.type.type->is(TypeKind::Param) ? "parameter" : "associated", type)
      .caret(fmt::format("this requires that it outlives {}", name ? "`" + *name + "`" : "an elided lifetime"))
      .help(name ? fmt::format("add the bound `{}: {}`", type, *name)
                 : fmt::format("name the lifetime, as in `<'a>`, and add the bound `{}: 'a`", type));
}

}  // namespace polyc::borrow
