#include <algorithm>

#include "front/check/body_checker.h"
#include "front/declare/codes.h"
#include "front/declare/substitute.h"
#include "front/declare/survey.h"

namespace polyc::check {

std::optional<NodeId> BodyChecker::find_local(const ast::Path& path) const {
  const ast::Name* name = path.bare_name();
  return name != nullptr ? locals_.find(name->text) : std::nullopt;
}

Type BodyChecker::check_form(const ast::Expr& expr, const ast::PathExpr& form, Expected expected) {
  const Meaning meaning = resolve_value(form.path, expected.type);
  info(expr.id).meaning = meaning;
  if (const auto* item = std::get_if<Instance>(&meaning)) {
    if (const auto* function = item->def->as<FnDef>(); function != nullptr && function->is_poly()) {
      error(codes::kMissingSelector, expr.span, "`{}` is a `poly fn`, which can only be called", function->name)
          .help("wrap the call, with its selector, in a closure");
      return failed();
    }
    require_bounds(*item, expr.span);
  }
  return type_of_value(meaning, expr.span);
}

Meaning BodyChecker::resolve_value(const ast::Path& path, Type expected) {
  if (const std::optional<NodeId> binding = find_local(path)) {
    facts_.variables[*binding].is_used = true;
    return LocalUse{*binding};
  }
  if (const ast::Name* name = path.bare_name(); name != nullptr && is_at_cursor(*name)) offer_variables();
  const ValuePath resolved = items_.resolve_value(path, context(), [this] { return locals_.names(); });
  if (resolved.const_arg != nullptr) return ConstArgUse{resolved.const_arg};
  std::optional<Instance> item;
  if (resolved.item.def != nullptr) item = resolve_item(path, resolved);
  if (resolved.member != nullptr) item = resolve_member(resolved);
  if (item && item->def->kind == DefKind::Case && expected != nullptr) {
    item->def = case_in_expected_member(*item->def->as<CaseDef>(), expected, path.span);
  }
  if (item && item->def != nullptr) return *item;
  failed();
  return {};
}

std::optional<Instance> BodyChecker::resolve_struct(const ast::Path& path) {
  const ValuePath resolved = items_.resolve_struct(path, context());
  if (resolved.item.def != nullptr) return resolve_item(path, resolved);
  std::optional<Instance> item = resolved.member != nullptr ? resolve_member(resolved) : std::nullopt;
  if (item && item->def->kind == DefKind::Case) return item;
  if (item) {
    error(codes::kWrongKindOfPath, path.span, "expected a struct or a case, found the {} `{}`", describe(*item->def),
          item->def->name);
  }
  failed();
  return std::nullopt;
}

Instance BodyChecker::resolve_item(const ast::Path& path, const ValuePath& resolved) {
  require_written_args(resolved.item.args, 0, path.segments.back());
  annotate_item(path, resolved);
  return normalized(resolved.item, path.span);
}

std::optional<Instance> BodyChecker::resolve_member(const ValuePath& path) {
  const ast::Name& name = path.member->name;
  std::optional<Member> member;
  if (path.trait) {
    const TraitDef& trait = *path.trait->trait;
    for (const Type arg : path.trait->args) require_well_formed(arg->erased, name.span);
    std::vector<const Def*> members = trait.members;
    std::erase_if(members, [&](const Def* each) { return !items_.is_visible(each->visible_in, locals_.scope()); });
    if (is_at_cursor(name)) {
      for (const Def* each : members) offer(each->name, {.def = each});
    }
    const auto found = std::ranges::find_if(
        members, [&](const Def* each) { return each->name == name.text && each->kind != DefKind::Alias; });
    member = {found != members.end() ? *found : nullptr, path.trait->args};
    if (member->def == nullptr && items_.is_broken_member(name.text)) {
      failed();
      return std::nullopt;
    }
    if (member->def == nullptr) {
      error(codes::kNoMember, name.span, "the trait `{}` has no function or constant `{}`", trait.name, name.text);
      return std::nullopt;
    }
  } else {
    require_well_formed(path.self_type->erased, name.span);
    const Type type = known(normalize(path.self_type->erased, name.span), name.span);
    if (type->is(TypeKind::Error)) return std::nullopt;
    if (is_at_cursor(name)) offer_members(type, false);
    if (const auto* adt = adt_of(type); adt != nullptr && adt->is_enum) {
      if (const CaseDef* found = adt->find_case(name.text)) {
        if (path.member->args && !path.leaves_args_open) {
          error(declare::codes::kUnexpectedGenericArgs, path.member->args->span,
                "the case `{}` can't take generic arguments here, as its type has them already", name.text);
          return std::nullopt;
        }
        annotate(name.span, {path.self_type});
        return resolve_case(type, *found, *path.member);
      }
      if (adt->set != nullptr && adt->set->find_case(name.text) != nullptr) {
        report_missing_case(*adt, name.text, name.span);
        return std::nullopt;
      }
    }
    member = find_associated(type, name);
    if (!member) return std::nullopt;
  }
  Annotation written = items_.lower_member_args(*member->def, std::move(member->parent_args), *path.member, context());
  if (path.trait) {
    written.regions.insert(written.regions.begin(), path.trait->regions.begin(), path.trait->regions.end());
  } else {
    written.type = path.self_type;
  }
  require_written_args(written.args, member->def->generics.parent_count, *path.member);
  annotate(name.span, written);
  return normalized({member->def, std::move(written.args)}, name.span);
}

Instance BodyChecker::resolve_case(Type type, const CaseDef& found, const ast::PathSegment& segment) {
  if (segment.args) {
    // `Option::None::<T>` gives the enum's arguments after the case.
    const Annotation written = items_.lower_member_args(*found.adt, {}, segment, context());
    annotate(segment.name.span,
             {declare::make_named(types_, TypeKind::Adt, *found.adt, written.args, written.regions)});
    demand(type, constructed_type(normalized({&found, written.args}, segment.name.span)), segment.args->span);
  }
  return {&found, type->args};
}

Instance BodyChecker::normalized(Instance instance, Span span) {
  for (Type& arg : instance.args) arg = normalize(arg->erased, span);
  return instance;
}

const CaseDef* BodyChecker::case_in_expected_member(const CaseDef& named, Type expected, Span span) {
  if (named.adt->set != named.adt) return &named;
  expected = settled(expected);
  const auto* member = adt_of(expected);
  if (member == nullptr || member->set != named.adt) return &named;
  const CaseDef* own = member->case_numbered(named.number);
  if (own == nullptr) report_missing_case(*member, named.name, span);
  return own;
}

void BodyChecker::report_missing_case(const AdtDef& member, std::string_view name, Span span) {
  error(codes::kMemberLacksCase, span, "`{}` has no case `{}`", member.name, name)
      .label(member.set->find_case(name)->span, fmt::format("`{}` doesn't list `{}`", name, member.name));
}

Type BodyChecker::constructed_type(const Instance& constructor) {
  return types_.named(TypeKind::Adt, *constructor.def->as<CaseDef>()->adt, constructor.args);
}

Type BodyChecker::type_of_value(const Meaning& meaning, Span span) {
  if (const auto* local = std::get_if<LocalUse>(&meaning)) return variable_types_.at(local->binding);
  if (const auto* use = std::get_if<ConstArgUse>(&meaning)) {
    if (use->arg->has_error) return failed();
    return use->arg->is(TypeKind::Value) ? use->arg->args[0] : items_.type_of(*use->arg->def)->erased;
  }
  const auto* item = std::get_if<Instance>(&meaning);
  if (item == nullptr) return failed();
  if (item->def->kind == DefKind::Const) return instantiate(items_.type_of(*item->def), item->args, span);
  if (const auto* constructor = item->def->as<CaseDef>()) {
    if (constructor->style == CaseDef::Style::Unit) return constructed_type(*item);
    if (constructor->style == CaseDef::Style::Named) {
      error(codes::kWrongKindOfPath, span, "`{0}` has named fields, so it is written `{0} {{ … }}`", constructor->name);
      return failed();
    }
    for (std::size_t i = 0; i < constructor->fields.size(); ++i) check_field_visible(*constructor, i, span);
  }
  return types_.named(TypeKind::FnItem, *item->def, item->args);
}

}  // namespace polyc::check
