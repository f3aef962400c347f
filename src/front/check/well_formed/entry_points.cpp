// What the host sees of a program: its kernels and tests, and the statics that are copied to the device.
#include <string>
#include <string_view>
#include <vector>

#include "front/check/well_formed/checks.h"
#include "front/check/well_formed/codes.h"
#include "front/check/well_formed/contents.h"
#include "front/check/well_formed/param_tree.h"
#include "front/syntax/items.h"
#include "poly/device/grid.h"

namespace polyc::well_formed {
namespace {

/// Why the host can't pass `type`; empty if nothing speaks against it.
std::string_view objection(Type type, Items& items) {
  if (type->is(TypeKind::Ref)) return "the data of a kernel's parameter holds no reference";
  if (type->is(TypeKind::Slice)) return "a slice can stand only directly behind the parameter's `&`";
  if (is(type, Lang::Space, items)) return "a kernel gets its space as a first parameter of type `&Space`";
  if (is(type, Lang::Scalar, items)) return "a kernel gets a scalar as `&Scalar<T>`";
  if (is(type, Lang::Atomic, items)) return "a kernel gets atomics as a whole buffer, such as `&[AtomicU32]`";
  if (is(type, Lang::Grid, items)) return "a kernel gets a grid as `&Grid<T, N>`";
  if (is(type, Lang::ArrayVec, items))
    return "a kernel gets an `ArrayVec` only to fill, as `#[append] &mut ArrayVec<T, N>`";
  return objection_to_outside_values(type);
}

/// Why the host can't pass a parameter or a field of that kind, whatever its data; empty if it can.
std::string_view objection_to_kind(const ParamTree& leaf) {
  const poly::ParamProperties& kind = properties_of(leaf.kind);
  if (!leaf.path.empty() && (kind.differs_by_cell() || kind.is_unchecked())) {
    return "a struct may hold `&[T]`, grids, atomics, `&Scalar<T>`, values and other such structs, but no other "
           "reference";
  }
  const std::uint64_t axes = axes_of(leaf.kind, leaf.type);
  return kind.is_grid() && (axes == 0 || axes > poly::device::GridAxes::kMost) ? "a grid has one to four axes" : "";
}

/// False after an error.
bool check_data(Type param, const ParamTree& leaf, Span span, Traits& traits) {
  // NumPy's dtypes, and the hosts that build them, recurse over a type.
  constexpr std::size_t kMaxNesting = 128;
  Items& items = traits.items();
  const auto refuse = [&](std::string_view reason, Type found) {
    Diagnostic& error = items.diagnostics().error(codes::kKernelSignature, span, "a kernel can't take `{}`: {}",
                                                  to_string(param), reason);
    if (!leaf.path.empty()) {
      error.caret(fmt::format("its field `{}` is `{}`", leaf.path.substr(1), to_string(leaf.type)));
    } else if (found != param) {
      error.caret(fmt::format("this holds `{}`", to_string(found)));
    }
    return false;
  };
  if (const std::string_view reason = objection_to_kind(leaf); !reason.empty()) return refuse(reason, param);
  const Type data = data_of(leaf.kind, leaf.type);
  if (const Type found = find_inside(data, traits, [&](Type part) { return !objection(part, items).empty(); })) {
    return refuse(objection(found, items), found);
  }
  return !nests_deeper_than(kMaxNesting, data, traits) ||
         refuse(fmt::format("its types are nested past the limit of {} deep", kMaxNesting), param);
}

std::vector<std::string> paths_in(const ParamTree& tree) {
  std::vector<std::string> paths;
  tree.for_each_leaf([&](const ParamTree& leaf) { paths.push_back(leaf.path); });
  return paths;
}

}  // namespace

void check_kernel(const KernelDecl& kernel, Traits& traits) {
  Items& items = traits.items();
  const FnDef& function = *kernel.function;
  ItemObligations obligations(traits, {});
  std::vector<ParamTree> first;
  for (const TypeList& args : kernel.overloads) {
    const std::size_t errors = items.diagnostics().error_count();
    if (!args.empty()) obligations.require_predicates(function, args, function.span);
    if (items.diagnostics().error_count() != errors) return;
    const std::vector<ParamTree> trees = param_trees(kernel, args, traits);
    if (first.empty()) first = trees;
    for (std::size_t index = 0; index < trees.size(); ++index) {
      const ParamTree& tree = trees[index];
      if (tree.kind == ParamKind::Space || tree.type->is(TypeKind::Slice)) continue;
      const Span span = function.syntax->params[index].type->span;
      bool is_sound = true;
      tree.for_each_leaf(
          [&](const ParamTree& leaf) { is_sound = is_sound && check_data(tree.type, leaf, span, traits); });
      if (is_sound && properties_of(tree.kind).is_reduced()) {
        check_reduced(tree.kind, data_of(tree.kind, tree.type), span, traits);
      } else if (is_sound && paths_in(tree) != paths_in(first[index])) {
        items.diagnostics().error(codes::kKernelSignature, span,
                                  "a struct of buffers must have the same fields in every overload");
        return;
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
