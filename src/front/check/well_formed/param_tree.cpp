#include "front/check/well_formed/param_tree.h"

#include <cstddef>
#include <utility>

#include "front/check/well_formed/contents.h"
#include "front/declare/kernels.h"

namespace polyc::well_formed {
namespace {

// Past these a struct is taken for a value, and refused for the references in it. So one that holds itself ends too.
constexpr std::size_t kMostStructsAround = 16;
constexpr std::size_t kMostFields = 4096;

bool is_struct_of_buffers(Type type, Traits& traits) {
  const AdtDef* adt = type->is(TypeKind::Adt) ? type->def->as<AdtDef>() : nullptr;
  return adt != nullptr && !adt->is_enum && !adt->is_library &&
         find_inside(type, traits, [](Type part) { return part->is(TypeKind::Ref); }) != nullptr;
}

ParamKind kind_of_field(Type type, Items& items) {
  const auto is_item = [&](Type part, Lang item) { return is(part, item, items); };
  return declare::unmarked_kind(is_item(type, Lang::Grid) ? items.types().ref(type, false) : type, is_item);
}

void add_fields(ParamTree& tree, Traits& traits, std::size_t depth, std::size_t& count) {
  const bool is_lent = tree.kind == ParamKind::Cell && depth == 0;
  if ((!is_lent && tree.kind != ParamKind::Value) || depth == kMostStructsAround || count > kMostFields) return;
  const Type whole = is_lent ? tree.type->pointee() : tree.type;
  if (!is_struct_of_buffers(whole, traits)) return;
  tree.kind = ParamKind::Struct;
  const CaseDef& only = *whole->def->as<AdtDef>()->cases[0];
  for (const Type declared : traits.field_types(whole, only)) {
    const Type type = declared->erased;
    ParamTree field = {tree.path + "." + only.fields[tree.fields.size()].name, kind_of_field(type, traits.items()),
                       type};
    add_fields(field, traits, depth + 1, ++count);
    tree.fields.push_back(std::move(field));
  }
}

}  // namespace

std::vector<ParamTree> param_trees(const KernelDecl& kernel, const TypeList& args, Traits& traits) {
  Items& items = traits.items();
  std::vector<ParamTree> trees;
  std::size_t count = 0;
  for (const Type type : items.types().substitute(items.signature(*kernel.function).params, args)) {
    const ParamKind kind = kernel.params[trees.size()];
    add_fields(trees.emplace_back(ParamTree{"", kind, traits.normalize(type->erased)}), traits, 0, count);
  }
  return trees;
}

}  // namespace polyc::well_formed
