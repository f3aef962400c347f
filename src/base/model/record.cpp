#include "base/model/record.h"

#include <algorithm>
#include <utility>

#include "base/support/internal_error.h"
#include "base/support/rounding.h"
#include "base/support/saturating.h"

namespace polyc {
namespace {

constexpr std::uint64_t kPointerSize = 8;

}  // namespace

std::size_t Record::add_field(std::string field_name, Type type) {
  std::vector<RecordField>& fields = cases.front().fields;
  const std::uint64_t end = fields.empty() ? 0 : fields.back().offset + size_of(fields.back().type);
  fields.push_back({std::move(field_name), type, round_up(end, align_of(type))});
  align = std::max(align, align_of(type));
  size = round_up(fields.back().offset + size_of(type), align);
  return fields.size() - 1;
}

std::uint64_t size_of(Type type) {
  if (type->is_scalar()) return type->bits() / 8;
  if (type->is_unit()) return 0;
  switch (type->kind) {
    case TypeKind::Error:
    case TypeKind::Never: return 0;
    case TypeKind::Variant: return 1;
    case TypeKind::Text: return kPointerSize;
    case TypeKind::Ref: return type->is_slice_ref() ? 2 * kPointerSize : kPointerSize;
    case TypeKind::Array: return saturating_product(size_of(type->element()), type->length()->number);
    case TypeKind::Record: return type->record->size;
    default: internal_error("`" + to_string(type) + "` has no size on the machine");
  }
}

std::uint64_t align_of(Type type) {
  switch (type->kind) {
    case TypeKind::Ref: return kPointerSize;
    case TypeKind::Array:
    case TypeKind::Slice: return align_of(type->element());
    case TypeKind::Record: return type->record->align;
    default: return size_of(type) == 0 ? 1 : size_of(type);
  }
}

}  // namespace polyc
