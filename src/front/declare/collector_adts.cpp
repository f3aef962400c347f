// The part of `Collector` for structs, enums and enumsets.
#include <algorithm>
#include <string>
#include <unordered_map>

#include "base/support/suggest.h"
#include "front/declare/codes.h"
#include "front/declare/collector.h"
#include "front/declare/repr.h"

namespace polyc::declare {
namespace {

CaseDef::Style style_of(ast::FieldStyle style) {
  if (style == ast::FieldStyle::Unit) return CaseDef::Style::Unit;
  return style == ast::FieldStyle::Tuple ? CaseDef::Style::Tuple : CaseDef::Style::Named;
}

bool is_in_member(const ast::Case& written, const AdtDef& member) {
  return written.members.empty() ||
         std::ranges::find(written.members, member.name, &ast::Name::text) != written.members.end();
}

}  // namespace

AdtDef& Collector::collect_adt(const ast::Item& item, const ast::Name& name, Place place) {
  auto& adt = make<AdtDef>(item, name, place.scope, place.parent);
  adt.is_enum = !item.is<ast::Struct>();
  adt.must_use = find_attribute(item.attributes, "must_use") != nullptr;
  adt.repr = read_repr(adt, types_, diagnostics_);
  define(place.scope, Namespace::Types, adt);
  crate_.adts.push_back(&adt);
  return adt;
}

void Collector::collect_struct(const ast::Item& item, Place place) {
  AdtDef& adt = collect_adt(item, item.name, place);
  const ast::Fields& fields = item.as<ast::Struct>()->fields;
  DeclaredCase& body = add_case(adt, item.name, fields, 0);
  if (body.style != CaseDef::Style::Named) {
    for (const FieldDef& field : body.fields) body.visible_in = narrower(body.visible_in, field.visible_in);
    define(place.scope, Namespace::Values, body);
  }
  collect_blocks(item.span, {}, place.scope, adt);
}

void Collector::collect_enum(const ast::Item& item, Place place) {
  AdtDef& adt = collect_adt(item, item.name, place);
  collect_cases(adt, item.as<ast::Enum>()->cases);
  collect_blocks(item.span, {}, place.scope, adt);
}

void Collector::collect_enumset(const ast::Item& item, Place place) {
  const auto& syntax = *item.as<ast::Enumset>();
  AdtDef& set = collect_adt(item, item.name, place);
  set.set = &set;
  collect_cases(set, syntax.cases);
  for (const ast::Name& name : syntax.members) {
    AdtDef& member = collect_adt(item, name, place);
    member.set = &set;
    set.members.push_back(&member);
    for (const CaseDef* of_set : set.cases) {
      const ast::Case& written = syntax.cases[of_set->number];
      if (!is_in_member(written, member)) continue;
      add_case(member, written.name, written.fields, of_set->number).is_default = of_set->is_default;
    }
  }
  for (const ast::Case& written : syntax.cases) check_enumset_case(written, set);
  collect_blocks(item.span, {}, place.scope, set);
}

void Collector::collect_cases(AdtDef& adt, std::span<const ast::Case> cases) {
  std::unordered_map<std::string_view, const Def*> seen;
  for (const ast::Case& written : cases) {
    check_attributes(written.attributes, kCase, adt.is_library, diagnostics_);
    DeclaredCase& added = add_case(adt, written.name, written.fields, adt.cases.size());
    added.is_default = find_attribute(written.attributes, "default") != nullptr;
    if (adt.set == nullptr) added.discriminant = written.discriminant;
    if (const auto [first, is_new] = seen.try_emplace(added.name, &added); !is_new) {
      report_duplicate(codes::kDuplicateItem, added, *first->second);
    }
  }
}

DeclaredCase& Collector::add_case(AdtDef& adt, const ast::Name& name, const ast::Fields& fields, std::size_t number) {
  auto& added = definitions_.make<DeclaredCase>(name, &adt);
  added.item = adt.item;
  added.visible_in = adt.visible_in;
  added.generics = adt.generics;
  added.adt = &adt;
  added.number = static_cast<std::uint32_t>(number);
  added.style = style_of(fields.style);
  added.field_syntax = &fields;
  std::unordered_map<std::string_view, Span> seen;
  for (const ast::FieldDecl& field : fields.list) {
    if (const auto [first, is_new] = seen.try_emplace(field.name.text, field.name.span); !is_new) {
      diagnostics_.error(codes::kDuplicateField, field.name.span, "the field `{}` is already declared", field.name.text)
          .label(first->second, "first declared here");
    }
    if (adt.is_enum && field.visibility.kind != ast::Visibility::Kind::Private) {
      diagnostics_.error(codes::kNeedlessVisibility, field.name.span, "`pub` is not allowed on a field of an enum")
          .note("the fields of an enum are as visible as the enum");
    }
    added.fields.push_back(
        {field.name.text, field.name.span, adt.is_enum ? nullptr : visibility(field.visibility, *adt.scope)});
  }
  adt.cases.push_back(&added);
  return added;
}

void Collector::check_enumset_case(const ast::Case& written, const AdtDef& set) {
  if (written.fields.style == ast::FieldStyle::Named) {
    diagnostics_.error(codes::kEnumsetCase, written.name.span, "the case `{}` of an enumset can't have named fields",
                       written.name.text);
  }
  if (written.discriminant != nullptr) {
    diagnostics_.error(codes::kEnumsetCase, written.discriminant->span,
                       "the case `{}` of an enumset can't have a discriminant", written.name.text);
  }
  for (const ast::Name& name : written.members) {
    if (std::ranges::find(set.members, name.text, &Def::name) != set.members.end()) continue;
    std::vector<std::string> names;
    for (const AdtDef* member : set.members) names.push_back(member->name);
    Diagnostic& error =
        diagnostics_.error(codes::kEnumsetCase, name.span, "`{}` is not a member of `{}`", name.text, set.name)
            .note(fmt::format("its members are {}", quoted_list(names)));
    if (const auto close = closest_name(name.text, names)) {
      error.fix(fmt::format("did you mean `{}`?", *close), name.span, *close);
    }
  }
}

}  // namespace polyc::declare
