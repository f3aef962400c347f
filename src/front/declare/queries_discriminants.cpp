// The part of `Queries` that numbers the cases of enums.
#include <algorithm>
#include <string>
#include <vector>

#include "front/declare/codes.h"
#include "front/declare/queries.h"
#include "front/declare/type_lowering.h"

namespace polyc::declare {
namespace {

std::uint64_t extended(std::uint64_t bits, Type type) { return static_cast<std::uint64_t>(extend(bits, type)); }

std::string spell(std::uint64_t value, Type type) {
  return type->is_signed() ? std::to_string(static_cast<std::int64_t>(value)) : std::to_string(value);
}

/// Unsigned unless a value is negative. A C `enum` is an `int` at least.
Type smallest_type(const std::vector<std::uint64_t>& values, bool is_c, Types& types) {
  using enum TypeKind;
  const bool is_signed = std::ranges::any_of(values, [](auto value) { return static_cast<std::int64_t>(value) < 0; });
  std::vector kinds = is_signed ? std::vector{I8, I16, I32} : std::vector{U8, U16, U32};
  if (is_c) kinds = {I32, U32};
  for (const TypeKind kind : kinds) {
    const Type type = types.simple(kind);
    const auto fits = [&](std::uint64_t value) { return extended(truncate(value, type), type) == value; };
    if (std::ranges::all_of(values, fits)) return type;
  }
  return types.simple(is_signed ? I64 : U64);
}

void check_repr(const AdtDef& enumeration, Diagnostics& diagnostics) {
  const auto& cases = enumeration.cases;
  if ((enumeration.repr.is_written || enumeration.repr.align != 1) && cases.empty()) {
    diagnostics.error(codes::kReprOnEmptyEnum, enumeration.span, "`{}` has no cases, so it can have no `#[repr]`",
                      enumeration.name);
  } else if (enumeration.repr.is_transparent && cases.size() != 1) {
    diagnostics.error(codes::kTransparentEnumCases, enumeration.span,
                      "the transparent enum `{}` needs exactly one case, but has {}", enumeration.name, cases.size());
  } else if (enumeration.repr.integer == nullptr &&
             std::ranges::any_of(cases, [](auto* each) { return declared(*each).discriminant != nullptr; }) &&
             std::ranges::any_of(cases, [](auto* each) { return each->style != CaseDef::Style::Unit; })) {
    diagnostics
        .error(codes::kDiscriminantNeedsRepr, enumeration.span,
               "`{}` has both fields and explicit discriminants, so it needs an integer `#[repr]`", enumeration.name)
        .help("name the tag's type, as in `#[repr(u8)]`");
  }
}

}  // namespace

const Queries::Discriminants& Queries::discriminants(const AdtDef& enumeration) {
  const AdtDef& adt = enumeration.set != nullptr ? *enumeration.set : enumeration;
  const auto [entry, is_new] = discriminants_.try_emplace(&adt);
  Discriminants& known = entry->second;
  if (!is_new) return known;

  const Diagnostics::VariantScope scope(diagnostics, std::nullopt);
  check_repr(adt, diagnostics);
  const Type repr = adt.repr.integer;
  const Type type = repr != nullptr ? repr : types.simple(TypeKind::Isize);
  std::unordered_map<std::uint64_t, const CaseDef*> users;
  bool is_reliable = true;
  for (const CaseDef* each : adt.cases) {
    std::uint64_t value = known.values.empty() ? 0 : known.values.back() + 1;
    if (const ast::Expr* written = declared(*each).discriminant) {
      const Type given = TypeLowering(*this, context_of(adt)).lower_const(*written, type);
      if (given->is(TypeKind::Param)) {
        diagnostics.error(codes::kGenericInConstant, written->span, "a discriminant can't be a const parameter");
      }
      is_reliable = given->is(TypeKind::Value);
      if (is_reliable) value = extended(given->number, type);
    } else if (is_reliable && !known.values.empty() && known.values.back() == max_bits(type)) {
      diagnostics.error(codes::kDiscriminantOverflow, each->span, "the discriminant of `{}` overflows `{}`", each->name,
                        to_string(type));
      is_reliable = false;
    }
    known.values.push_back(value);
    if (!is_reliable) continue;
    if (const auto [first, is_unique] = users.try_emplace(value, each); !is_unique) {
      diagnostics
          .error(codes::kDuplicateDiscriminant, adt.span, "the discriminant {} is given to both `{}` and `{}`",
                 spell(value, type), first->second->name, each->name)
          .label(first->second->span, "first given here")
          .label(each->span, "given again here");
    }
  }
  known.tag = repr != nullptr ? repr : smallest_type(known.values, adt.repr.is_c, types);
  return known;
}

Type Queries::tag_type(const AdtDef& enumeration) {
  const Discriminants& known = discriminants(enumeration);
  if (known.tag != nullptr) return known.tag;
  diagnostics.error(codes::kCycle, enumeration.span, "cycle: the tag of `{}` depends on itself", enumeration.name);
  return types.simple(TypeKind::Isize);
}

std::uint64_t Queries::discriminant_value(const CaseDef& of) {
  const std::vector<std::uint64_t>& values = discriminants(*of.adt).values;
  if (of.number < values.size()) return values[of.number];
  diagnostics.error(codes::kCycle, of.adt->span, "cycle: the discriminant of `{}` is needed before it is known",
                    of.name);
  return 0;
}

}  // namespace polyc::declare
