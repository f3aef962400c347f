// The signatures that other languages see: those of `extern` functions and of exports.
#include <algorithm>
#include <optional>
#include <string_view>

#include "base/model/foreign.h"
#include "front/check/well_formed/checks.h"
#include "front/check/well_formed/codes.h"
#include "front/check/well_formed/contents.h"
#include "front/declare/attributes.h"
#include "front/syntax/items.h"

namespace polyc::well_formed {
namespace {

bool has_fields(const AdtDef& adt) {
  return std::ranges::any_of(adt.cases, [](const CaseDef* each) { return !each->fields.empty(); });
}

/// Why a foreign function can't share `type`, which an export can.
std::string_view foreign_objection(Type type, Language language) {
  const AdtDef* adt = type->is(TypeKind::Adt) ? type->def->as<AdtDef>() : nullptr;
  if (adt != nullptr && adt->is_enum) {
    const bool has_payload = has_fields(adt->set != nullptr ? *adt->set : *adt);
    return has_payload ? "an enum with fields has another layout there" : "";
  }
  const bool is_empty_array = type->is(TypeKind::Array) && type->length()->number == 0;
  if (type->is_unit() || is_empty_array || (adt != nullptr && !has_fields(*adt))) return "that type has no size";
  return type->is_half() && language == Language::Rust ? "Rust has no 16-bit floats" : "";
}

class SignatureChecker {
 public:
  SignatureChecker(const FnDef& function, Traits& traits)
      : function_(function), foreign_(as_foreign(&function)), traits_(traits), items_(traits.items()) {}

  void check() {
    if (!function_.generics.params.empty()) {
      error(function_.span, "be generic");
      return;
    }
    for (const std::string_view role : {"kernel", "test"}) {
      if (foreign_ != nullptr || declare::find_attribute(function_.item->attributes, role) == nullptr) continue;
      error(function_.span, fmt::format("be a {} too", role)).help("export a function that calls it");
      return;
    }
    const ast::Function& syntax = *function_.syntax;
    for (std::size_t index = 0; index < syntax.params.size(); ++index) {
      const Span span = syntax.params[index].type->span;
      const Type type = common_type(span, [&](const Signature& signature) { return signature.params[index]; });
      const Type data = type->is_slice_ref() ? type->pointee()->element() : type;
      check_data(type, type->is(TypeKind::Ref) && !type->is_slice_ref() ? type->pointee() : data, span, "take");
    }
    if (syntax.result == nullptr) return;
    const Type result = common_type(syntax.result->span, [](const Signature& signature) { return signature.result; });
    if (!result->is_unit()) check_data(result, result, syntax.result->span, "return");
  }

 private:
  Diagnostic& error(Span span, std::string_view what) {
    return items_.diagnostics().error(foreign_ != nullptr ? codes::kForeignSignature : codes::kExportSignature, span,
                                      "{} can't {}", foreign_ != nullptr ? "a foreign function" : "an export", what);
  }

  template <typename Pick>
  Type common_type(Span span, const Pick& pick) {
    const auto in = [&](VariantIndex variant) {
      return traits_.normalize(pick(items_.signature(function_, variant))->erased);
    };
    const Type first = in(0);
    for (VariantIndex variant = 1; variant < function_.body_count(); ++variant) {
      if (in(variant) == first || first->has_error || in(variant)->has_error) continue;
      error(span, "have a type that differs by variant")
          .caret(fmt::format("`{}` in `{}`, and `{}` in `{}`", to_string(first), function_.variants[0],
                             to_string(in(variant)), function_.variants[variant]))
          .help("export an ordinary function that takes an enum, and calls this one with it as the selector");
      return items_.types().error();
    }
    return first;
  }

  std::string_view objection(Type type) const {
    if (type->is(TypeKind::Ref)) return "only a whole parameter can be a reference";
    if (type->is(TypeKind::Slice)) return "a slice can stand only directly behind a parameter's `&`";
    if (is(type, Lang::Space, items_) || is(type, Lang::Scalar, items_) || is(type, Lang::Atomic, items_) ||
        is(type, Lang::Grid, items_)) {
      return "only Poly code has that type";
    }
    if (const std::string_view reason = objection_to_outside_values(type); !reason.empty()) return reason;
    return foreign_ != nullptr ? foreign_objection(type, foreign_->link.language) : "";
  }

  void check_data(Type whole, Type data, Span span, std::string_view verb) {
    const Type found = find_inside(data, traits_, [&](Type part) { return !objection(part).empty(); });
    if (found == nullptr) return;
    Diagnostic& reported = error(span, fmt::format("{} `{}`: {}", verb, to_string(whole), objection(found)));
    if (found != whole) reported.caret(fmt::format("this holds `{}`", to_string(found)));
  }

  const FnDef& function_;
  const ForeignDef* foreign_;
  Traits& traits_;
  Items& items_;
};

}  // namespace

void check_shared_signature(const FnDef& function, Traits& traits) { SignatureChecker(function, traits).check(); }

}  // namespace polyc::well_formed
