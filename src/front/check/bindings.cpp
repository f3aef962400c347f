// The variables that patterns bind.
#include <algorithm>

#include "front/check/body_checker.h"
#include "front/syntax/walk.h"

namespace polyc::check {
namespace {

using Variables = std::vector<PatternState::Variable>;

const PatternState::Variable* find_variable(const Variables& variables, std::string_view name) {
  const auto found = std::ranges::find_if(variables, [&](const auto& each) { return each.name->text == name; });
  return found != variables.end() ? &*found : nullptr;
}

}  // namespace

void BodyChecker::bind(const ast::Pattern& pattern, Type type) {
  const ast::Pattern* only = &pattern;
  bind_all({&only, 1}, {type});
}

void BodyChecker::bind_all(std::span<const ast::Pattern* const> patterns, const TypeList& types) {
  PatternState state;
  for (const ast::Pattern* pattern : patterns) note_names(*pattern, state);
  for (std::size_t i = 0; i < patterns.size(); ++i) check_pattern(*patterns[i], types[i], BindingMode::Move, state);
  declare(state);
}

void BodyChecker::note_names(const ast::Pattern& pattern, PatternState& state) {
  if (const auto* name = pattern.as<ast::NamePattern>()) state.first.try_emplace(name->name.text, pattern.id);
  ast::for_each_child(pattern, [&](const ast::Pattern& child) { note_names(child, state); });
}

void BodyChecker::declare(const PatternState& state) {
  for (const PatternState::Variable& variable : state.bound) {
    locals_.declare(variable.name->text, variable.binding);
    variable_types_[variable.binding] = variable.type;
    facts_.variables[variable.binding].name = *variable.name;
    if (variable.type->is_scalar()) continue;
    defer([this, variable] { require_sized(variable.type, variable.name->span); });
  }
}

void BodyChecker::check_binding(const ast::Pattern& pattern, const ast::NamePattern& name, PatternPlace& place) {
  // In edition 2021, `ref` and `mut` both set the default binding mode aside.
  BindingMode mode = name.is_mutable ? BindingMode::Move : place.mode;
  if (name.is_ref) mode = name.is_mutable ? BindingMode::RefMut : BindingMode::Ref;
  if (mode != BindingMode::Move && name.name.text.find('#') != std::string::npos) {
    // A name that no source can spell stands for a part of a destructuring assignment.
    if (!is_tainted()) {
      error(codes::kMismatchedTypes, pattern.span, "an assignment can't take apart a value that is behind a reference")
          .help("dereference the value with `*`");
    }
    place.type = failed();
  }
  const Type type = mode == BindingMode::Move ? place.type : types_.ref(place.type, mode == BindingMode::RefMut);
  const NodeId binding = place.state.first.at(name.name.text);
  info(pattern.id).meaning = LocalUse{binding};
  body_.bindings[pattern.id] = {mode, type};

  if (const auto* earlier = find_variable(place.state.bound, name.name.text)) {
    error(codes::kBindingRepeated, name.name.span, "`{}` is bound more than once", name.name.text)
        .label(earlier->name->span, "first here");
  } else {
    place.state.bound.push_back({&name.name, binding, type, name.is_mutable && !name.is_ref, name.is_ref});
  }
  if (mode == BindingMode::Move && !name.is_mutable && name.subpattern == nullptr && !type->is_scalar()) {
    defer([this, &name, type] { lint_case_name(name.name, type); });
  }
}

void BodyChecker::agree(Variables& first, const ast::Pattern& first_pattern, const Variables& other,
                        const ast::Pattern& other_pattern) {
  const auto report_absent = [&](const PatternState::Variable& variable, const ast::Pattern& from) {
    error(codes::kBindingNotInAll, from.span, "`{}` is not bound in every alternative", variable.name->text)
        .label(variable.name->span, "bound here");
  };
  for (const PatternState::Variable& variable : first) {
    const auto* twin = find_variable(other, variable.name->text);
    if (twin == nullptr) {
      report_absent(variable, other_pattern);
    } else if (demand(variable.type, twin->type, twin->name->span) &&
               (twin->is_mutable != variable.is_mutable || twin->is_ref != variable.is_ref)) {
      error(codes::kBindingNotInAll, twin->name->span, "`{}` is `{}` in some alternatives only", twin->name->text,
            twin->is_ref != variable.is_ref ? "ref" : "mut");
    }
  }
  for (const PatternState::Variable& variable : other) {
    if (find_variable(first, variable.name->text) != nullptr) continue;
    report_absent(variable, first_pattern);
    first.push_back(variable);
  }
}

void BodyChecker::check_pattern_form(const ast::Pattern&, const ast::OrPattern& form, PatternPlace& place) {
  PatternState& state = place.state;
  const Variables outer = std::exchange(state.bound, {});
  const bool applied = state.applies;
  const ast::Pattern* first_pattern = nullptr;
  Variables first;
  for (const ast::Pattern* alternative : form.alternatives) {
    state.applies = true;
    check_pattern(*alternative, place.type, place.mode, state);
    Variables bound = std::exchange(state.bound, {});
    if (!state.applies) {
      body_.inapplicable.insert(alternative->id);
    } else if (first_pattern == nullptr) {
      first_pattern = alternative;
      first = std::move(bound);
    } else {
      agree(first, *first_pattern, bound, *alternative);
    }
  }
  state.applies = applied && first_pattern != nullptr;
  state.bound = outer;
  for (const PatternState::Variable& variable : first) {
    if (find_variable(outer, variable.name->text) != nullptr) {
      error(codes::kBindingRepeated, variable.name->span, "`{}` is bound more than once", variable.name->text);
    }
    state.bound.push_back(variable);
  }
}

}  // namespace polyc::check
