// What the host sees of a program: its kernels and tests, and the statics that are copied to the device.
#include <string_view>

#include "front/check/well_formed/checks.h"
#include "front/check/well_formed/codes.h"
#include "front/check/well_formed/contents.h"
#include "front/syntax/items.h"

namespace polyc::well_formed {
namespace {

/// Why the host can't pass `type`; empty if nothing speaks against it.
std::string_view objection(Type type, Items& items) {
  if (type->is(TypeKind::Ref)) return "the data of a kernel's parameter holds no reference";
  if (type->is(TypeKind::Slice)) return "a slice can stand only directly behind the parameter's `&`";
  if (is(type, Lang::Space, items)) return "a kernel gets its space as a first parameter of type `&Space`";
  if (is(type, Lang::Scalar, items)) return "a kernel gets a scalar as `&Scalar<T>`";
  if (is(type, Lang::Atomic, items)) return "a kernel gets atomics as a whole buffer, such as `&[AtomicU32]`";
  if (is(type, Lang::ArrayVec, items))
    return "a kernel gets an `ArrayVec` only to fill, as `#[append] &mut ArrayVec<T, N>`";
  return objection_to_outside_values(type);
}

/// False after an error.
bool check_data(Type param, Type data, Span span, Traits& traits) {
  // NumPy's dtypes, and the hosts that build them, recurse over a type.
  constexpr std::size_t kMaxNesting = 128;
  Items& items = traits.items();
  const auto refuse = [&](std::string_view reason) -> Diagnostic& {
    return items.diagnostics().error(codes::kKernelSignature, span, "a kernel can't take `{}`: {}", to_string(param),
                                     reason);
  };
  if (const Type found = find_inside(data, traits, [&](Type part) { return !objection(part, items).empty(); })) {
    Diagnostic& error = refuse(objection(found, items));
    if (found != param) error.caret(fmt::format("this holds `{}`", to_string(found)));
  } else if (nests_deeper_than(kMaxNesting, data, traits)) {
    refuse(fmt::format("its types are nested past the limit of {} deep", kMaxNesting));
  } else {
    return true;
  }
  return false;
}

}  // namespace

void check_kernel(const KernelDecl& kernel, Traits& traits) {
  Items& items = traits.items();
  const FnDef& function = *kernel.function;
  const Signature& signature = items.signature(function);
  ItemObligations obligations(traits, {});
  for (const TypeList& args : kernel.overloads) {
    const std::size_t errors = items.diagnostics().error_count();
    if (!args.empty()) obligations.require_predicates(function, args, function.span);
    if (items.diagnostics().error_count() != errors) return;
    for (std::size_t index = 0; index < kernel.params.size(); ++index) {
      const Type param = items.types().substitute(signature.params[index], args)->erased;
      if (!properties_of(kernel.params[index]).takes_argument() || param->is(TypeKind::Slice)) continue;
      const ParamKind kind = kernel.params[index];
      const Span span = function.syntax->params[index].type->span;
      if (check_data(param, data_of(kind, param), span, traits) && properties_of(kind).is_reduced()) {
        check_reduced(kind, traits.normalize(data_of(kind, param)), span, traits);
      }
    }
  }
}

void check_static(const ConstDef& constant, Traits& traits) {
  Items& items = traits.items();
  if (find_inside(items.type_of(constant), traits, [&](Type part) { return is(part, Lang::Atomic, items); }) ==
      nullptr) {
    return;
  }
  items.diagnostics()
      .error(codes::kRefused, constant.span, "the static `{}` can't hold an atomic: statics are read-only",
             constant.name)
      .help("pass the kernel a buffer of atomics, such as `&[AtomicU32]`");
}

void check_test(const FnDef& test, Items& items) {
  const Type result = items.signature(test).result;
  std::string_view fault;
  if (test.is_poly()) {
    fault = "be a `poly fn`";
  } else if (!test.syntax->params.empty()) {
    fault = "have parameters";
  } else if (!test.generics.params.empty()) {
    fault = "be generic";
  } else if (test.is_unsafe) {
    fault = "be `unsafe`";
  } else if (!result->is_unit() && !result->has_error) {
    fault = "return a value";
  } else {
    return;
  }
  items.diagnostics().error(codes::kTestSignature, test.span, "the test `{}` can't {}", test.name, fault);
}

}  // namespace polyc::well_formed
