#include <algorithm>

#include "base/support/suggest.h"
#include "front/check/body_checker.h"
#include "front/syntax/items.h"
#include "front/syntax/walk.h"

namespace polyc::check {
namespace {

using Patterns = std::vector<const ast::Pattern*>;

std::size_t count_rests(const Patterns& elements) {
  return static_cast<std::size_t>(std::ranges::count_if(elements, [](const auto* each) { return is_rest(*each); }));
}

bool is_pattern_value(const Def& item) {
  if (const auto* constant = item.as<ConstDef>()) return !constant->is_static;
  return item.kind == DefKind::Case && item.as<CaseDef>()->style == CaseDef::Style::Unit;
}

bool fits_count(const Patterns& elements, std::size_t count) {
  const std::size_t rests = count_rests(elements);
  return rests == 0 ? elements.size() == count : elements.size() - rests <= count;
}

}  // namespace

void BodyChecker::check_pattern(const ast::Pattern& pattern, Type type, BindingMode mode, PatternState& state) {
  PatternPlace place{type, mode, state};
  info(pattern.id) = {};
  std::visit([&](const auto& form) { check_pattern_form(pattern, form, place); }, pattern.form);
  info(pattern.id).type = place.type;
}

void BodyChecker::peel(const ast::Pattern& pattern, PatternPlace& place) {
  for (place.type = settled(place.type); place.type->is(TypeKind::Ref);) {
    const bool stays_mutable = place.type->is_mutable && place.mode != BindingMode::Ref;
    place.mode = stays_mutable ? BindingMode::RefMut : BindingMode::Ref;
    place.type = settled(place.type->pointee());
    info(pattern.id).adjustments.push_back({Adjustment::Kind::Deref, place.type});
  }
}

void BodyChecker::check_stray_patterns(const ast::Pattern& pattern, PatternPlace& place) {
  failed();
  ast::for_each_child(pattern, [&](const ast::Pattern& child) {
    if (const auto* name = child.as<ast::NamePattern>(); name != nullptr && is_rest(child)) {
      PatternPlace stray{failed(), BindingMode::Move, place.state};
      check_binding(child, *name, stray);
    } else if (!is_rest(child)) {
      check_pattern(child, failed(), BindingMode::Move, place.state);
    }
  });
}

void BodyChecker::check_pattern_form(const ast::Pattern&, const ast::Error&, PatternPlace&) { failed(); }

void BodyChecker::check_pattern_form(const ast::Pattern&, const ast::WildcardPattern&, PatternPlace&) {}

void BodyChecker::check_pattern_form(const ast::Pattern& pattern, const ast::RestPattern&, PatternPlace&) {
  error(codes::kMisplacedSyntax, pattern.span, "`..` stands only once in a tuple, tuple struct or slice pattern");
}

void BodyChecker::check_pattern_form(const ast::Pattern& pattern, const ast::NamePattern& form, PatternPlace& place) {
  const bool is_generic = items_.is_const_generic(form.name, context());
  const Def* item = is_generic ? nullptr : items_.find_value(form.name.text, context());
  if (is_generic || (item != nullptr && item->kind != DefKind::Fn)) {
    if ((is_generic || is_pattern_value(*item)) && !form.is_ref && !form.is_mutable && form.subpattern == nullptr) {
      check_path_pattern(pattern, {.span = pattern.span, .segments = {{form.name}}}, place);
      return;
    }
    error(codes::kBindingShadowsItem, form.name.span, "a variable can't take the name of the {} `{}`",
          is_generic ? "const parameter" : describe(*item), form.name.text);
  }
  check_binding(pattern, form, place);
  if (form.subpattern != nullptr) check_pattern(*form.subpattern, place.type, place.mode, place.state);
}

void BodyChecker::check_pattern_form(const ast::Pattern& pattern, const ast::LiteralPattern& form,
                                     PatternPlace& place) {
  peel(pattern, place);
  demand(place.type, check(*form.value, Expected::hint(place.type)), pattern.span);
}

void BodyChecker::check_pattern_form(const ast::Pattern& pattern, const ast::RangePattern& form, PatternPlace& place) {
  peel(pattern, place);
  for (const ast::Expr* end : {form.low, form.high}) {
    if (end == nullptr) continue;
    const Type type = settled(check(*end, Expected::hint(place.type)));
    if (type->has_error) continue;
    if (!inference_.is_numeric(type)) {
      error(codes::kRangePatternType, end->span, "a range pattern needs numbers, not `{}`", show(type));
      return;
    }
    if (end->is<ast::PathExpr>()) require_constant_pattern(info(end->id).meaning, end->span);
    if (!demand(place.type, type, end->span)) return;
  }
}

Meaning BodyChecker::resolve_pattern_path(const ast::Path& path, const PatternState& state) {
  // Under `_`, `S::Case` of a variant generic names the set's case, which this variant's `S` may lack.
  const auto starts_path = [&](const ast::GenericParam& generic) {
    return generic.name.text == path.segments[0].name.text;
  };
  if (state.tolerates_missing_cases && path.segments.size() == 2 &&
      std::ranges::any_of(owner_.as<FnDef>()->syntax->variant_generics, starts_path)) {
    const Type type = items_.resolve_value(path, context()).self_type;
    const AdtDef* set = type != nullptr ? enumset_of(type) : nullptr;
    if (const CaseDef* named = set != nullptr ? set->find_case(path.segments[1].name.text) : nullptr)
      return Instance{named};
  }
  return resolve_value(path, nullptr);
}

void BodyChecker::require_constant_pattern(const Meaning& meaning, Span span) {
  const auto* item = std::get_if<Instance>(&meaning);
  const auto* constant = item != nullptr ? item->def->as<ConstDef>() : nullptr;
  const auto* generic = std::get_if<ConstArgUse>(&meaning);
  if (generic != nullptr && generic->arg->is(TypeKind::Value)) return;
  if (constant == nullptr || constant->is_static) {
    error(codes::kPatternNotConstant, span, "a pattern can compare only with a `const` or a literal{}",
          generic != nullptr ? ", and not with a const parameter" : "")
        .help("compare in a guard: `x if x == …`");
    return;
  }
  defer([this, args = item->args, span] {
    if (std::ranges::none_of(inference_.resolve(args), &TypeNode::has_param)) return;
    error(codes::kPatternNotConstant, span, "a constant in a pattern can't depend on a generic parameter");
  });
}

void BodyChecker::check_pattern_form(const ast::Pattern& pattern, const ast::PathPattern& form, PatternPlace& place) {
  check_path_pattern(pattern, form.path, place);
}

void BodyChecker::check_path_pattern(const ast::Pattern& pattern, const ast::Path& path, PatternPlace& place) {
  const Meaning meaning = resolve_pattern_path(path, place.state);
  if (std::holds_alternative<std::monostate>(meaning)) return;
  const auto* item = std::get_if<Instance>(&meaning);
  if (const auto* constructor = item != nullptr ? item->def->as<CaseDef>() : nullptr) {
    if (constructor->style != CaseDef::Style::Unit) {
      error(codes::kWrongKindOfPath, pattern.span, "`{}` has fields, which its pattern must mention", constructor->name)
          .fix("ignore them", {path.span.file, path.span.end, path.span.end},
               constructor->style == CaseDef::Style::Tuple ? "(..)" : " { .. }");
    }
    match_case(pattern, *item, place);
    return;
  }
  require_constant_pattern(meaning, pattern.span);
  if (item != nullptr ? item->def->kind != DefKind::Const : !std::holds_alternative<ConstArgUse>(meaning)) return;
  if (item != nullptr) require_bounds(*item, pattern.span);
  info(pattern.id).meaning = meaning;
  const Type type = type_of_value(meaning, pattern.span);
  // A variant's constant stands for a literal, which sees through references. A `const` doesn't.
  if (item == nullptr) peel(pattern, place);
  demand(place.type, type, pattern.span);
}

TypeList BodyChecker::match_case(const ast::Pattern& pattern, Instance constructor, PatternPlace& place) {
  peel(pattern, place);
  const CaseDef* named = constructor.def->as<CaseDef>();
  const auto* matched = adt_of(place.type);
  const bool is_kin = named->adt->set != nullptr && matched != nullptr && matched->set == named->adt->set;
  const CaseDef* own = is_kin ? matched->case_numbered(named->number) : nullptr;

  const bool is_tolerated = named->adt->set != nullptr && place.state.tolerates_missing_cases &&
                            !inference_.is_unknown(place.type) && !place.type->has_error;
  if (is_tolerated) {
    VariantFacts::CasePattern& fact = facts_.case_patterns[pattern.id];
    fact = {pattern.span, named->name, fact.fits_some_variant || own != nullptr};
  }
  if (is_tolerated && own == nullptr) {
    place.state.applies = false;
  } else if (is_kin && own == nullptr) {
    report_missing_case(*matched, named->name, pattern.span);
  } else if (is_kin && named->adt == named->adt->set) {
    constructor.def = own;
  } else if (!demand(place.type, constructed_type(constructor), pattern.span) || place.type->is(TypeKind::Error)) {
    std::ranges::fill(constructor.args, failed());
  }

  require_bounds(constructor, pattern.span);
  TypeList fields = items_.field_types(*named);
  for (Type& field : fields) field = instantiate(field, constructor.args, pattern.span);
  info(pattern.id).meaning = std::move(constructor);
  return fields;
}

void BodyChecker::check_pattern_form(const ast::Pattern& pattern, const ast::RefPattern& form, PatternPlace& place) {
  const Type pointee = fresh(pattern.span);
  if (!demand(settled(place.type), types_.ref(pointee, form.is_mutable), pattern.span) || place.type->has_error) {
    inference_.unify(pointee, failed());
  }
  check_pattern(*form.pointee, pointee, BindingMode::Move, place.state);
}

void BodyChecker::check_elements(const Patterns& elements, const TypeList& types, PatternPlace& place) {
  std::size_t next = 0;
  bool has_rest = false;
  for (const ast::Pattern* element : elements) {
    if (element->is<ast::RestPattern>() && !std::exchange(has_rest, true)) {
      next += types.size() - (elements.size() - count_rests(elements));
    } else {
      check_pattern(*element, is_rest(*element) ? failed() : types[next++], place.mode, place.state);
    }
  }
}

void BodyChecker::check_pattern_form(const ast::Pattern& pattern, const ast::TuplePattern& form, PatternPlace& place) {
  peel(pattern, place);
  if (count_rests(form.elements) != 0) place.type = known(place.type, pattern.span);
  if (place.type->is(TypeKind::Tuple) && fits_count(form.elements, place.type->args.size())) {
    check_elements(form.elements, place.type->args, place);
    return;
  }
  TypeList elements;
  for (const ast::Pattern* element : form.elements) elements.push_back(fresh(element->span));
  if (!place.type->is(TypeKind::Error) && demand(place.type, types_.tuple(elements), pattern.span)) {
    check_elements(form.elements, elements, place);
  } else {
    check_stray_patterns(pattern, place);
  }
}

void BodyChecker::check_pattern_form(const ast::Pattern& pattern, const ast::TupleStructPattern& form,
                                     PatternPlace& place) {
  const Meaning meaning = resolve_pattern_path(form.path, place.state);
  const auto* item = std::get_if<Instance>(&meaning);
  const auto* constructor = item != nullptr ? item->def->as<CaseDef>() : nullptr;
  if (constructor == nullptr || constructor->style != CaseDef::Style::Tuple) {
    if (!std::holds_alternative<std::monostate>(meaning)) {
      error(codes::kWrongKindOfPath, form.path.span, "`{}` is not a tuple struct or a tuple case",
            form.path.segments.back().name.text);
    }
    check_stray_patterns(pattern, place);
    return;
  }
  const TypeList fields = match_case(pattern, *item, place);
  if (!fits_count(form.elements, fields.size())) {
    error(codes::kPatternFieldCount, pattern.span, "`{}` has {}, but this pattern has {}", constructor->name,
          counted(fields.size(), "field"), form.elements.size() - count_rests(form.elements));
    check_stray_patterns(pattern, place);
    return;
  }
  for (std::size_t i = 0; i < fields.size(); ++i) check_field_visible(*constructor, i, form.path.span);
  check_elements(form.elements, fields, place);
}

void BodyChecker::check_pattern_form(const ast::Pattern& pattern, const ast::StructPattern& form, PatternPlace& place) {
  const std::optional<Instance> constructor = resolve_struct(form.path);
  if (!constructor) {
    check_stray_patterns(pattern, place);
    return;
  }
  const CaseDef& of = *constructor->def->as<CaseDef>();
  const TypeList types = match_case(pattern, *constructor, place);
  std::vector<bool> is_given(types.size());
  bool may_omit = form.has_rest;
  for (const auto& [name, subpattern] : form.fields) {
    const std::optional<std::uint32_t> index = find_field(of, name.text);
    if (!index) {
      error(codes::kPatternFieldUnknown, name.span, "`{}` has no field `{}`", of.name, name.text);
      may_omit = true;
    } else {
      if (is_given[*index])
        error(codes::kPatternFieldRepeated, name.span, "the field `{}` is matched twice", name.text);
      is_given[*index] = true;
      check_field_visible(of, *index, name.span);
    }
    check_pattern(*subpattern, index ? types[*index] : failed(), place.mode, place.state);
  }

  std::vector<std::string> missing;
  for (std::size_t i = 0; i < types.size() && !may_omit; ++i) {
    if (!is_given[i]) missing.push_back(of.fields[i].name);
  }
  if (missing.empty()) return;
  error(codes::kPatternFieldMissing, pattern.span, "this pattern doesn't mention {}", quoted_list(missing))
      .help("end it with `..` to ignore the other fields");
}

void BodyChecker::check_pattern_form(const ast::Pattern& pattern, const ast::SlicePattern& form, PatternPlace& place) {
  const bool is_mutable = settled(place.type)->is_mutable;
  peel(pattern, place);
  if (form.is_byte_string && place.type->is_sequence() && (is_mutable || info(pattern.id).adjustments.size() != 1)) {
    error(codes::kMismatchedTypes, pattern.span, "a byte string matches bytes that are behind one shared reference");
  }
  const std::size_t rests = count_rests(form.elements);
  const std::size_t fixed = form.elements.size() - rests;
  const Type count = types_.value(fixed, types_.usize());
  if (rests == 0 && inference_.is_unknown(place.type)) {
    inference_.unify(place.type, types_.array(fresh(pattern.span), count));
  }
  const Type type = place.type = known(place.type, pattern.span);
  if (!type->is_sequence()) {
    if (!type->has_error)
      error(codes::kNotASequence, pattern.span, "expected an array or slice, found `{}`", show(type));
    check_stray_patterns(pattern, place);
    return;
  }

  Type rest = type;
  if (type->is(TypeKind::Array)) {
    if (rests == 0) inference_.unify(type->length(), count);
    const Type length = known(type->length(), pattern.span);
    if (!length->is(TypeKind::Value) || !fits_count(form.elements, length->number)) {
      if (!length->has_error) {
        error(codes::kArrayPatternLength, pattern.span, "this pattern needs {}{}, but the array has {}",
              rests != 0 ? "at least " : "", counted(fixed, "element"), show(length));
      }
      check_stray_patterns(pattern, place);
      return;
    }
    rest = types_.array(type->element(), types_.value(length->number - fixed, types_.usize()));
  }

  bool has_rest = false;
  for (const ast::Pattern* element : form.elements) {
    if (!is_rest(*element) || std::exchange(has_rest, true)) {
      check_pattern(*element, type->element(), place.mode, place.state);
      continue;
    }
    info(element->id).type = rest;
    if (const auto* name = element->as<ast::NamePattern>()) {
      PatternPlace remainder{rest, place.mode, place.state};
      check_binding(*element, *name, remainder);
      info(name->subpattern->id).type = rest;
    }
  }
}

}  // namespace polyc::check
