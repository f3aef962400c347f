// The part of `Names` that tells a survey what paths lead to.
#include <set>
#include <string_view>

#include "base/model/scalars.h"
#include "front/declare/names.h"
#include "front/declare/survey.h"

namespace polyc::declare {
namespace {

Referent referent_of(const ScopeEntry& entry) {
  if (entry.def != nullptr) return {.def = entry.def};
  return {.kind = Referent::Kind::Primitive, .type = entry.primitive};
}

}  // namespace

void Names::survey_path(const ast::Path& path, std::size_t count, Namespace space, const Scope& from, bool is_import) {
  if (survey == nullptr) return;
  const Walk whole = walk(path, count, space, from, is_import);
  for (std::size_t index = 0; index <= whole.last; ++index) {
    const ast::Name& name = path.segments[index].name;
    const std::optional<ScopeEntry> entry =
        index == whole.last ? whole.entry : walk(path, index + 1, Namespace::Types, from, is_import).entry;
    if (entry && !entry->is_error()) survey->uses.push_back({name, referent_of(*entry)});
    if (!is_at_cursor(survey, name)) continue;
    // What is typed may go on after `::`, so the names of types and modules are always of use.
    offer_names(whole.container, Namespace::Types, from);
    if (space == Namespace::Values && index + 1 == count) offer_names(whole.container, space, from);
  }
}

void Names::survey_import(const Import& import) {
  const ast::Path& path = import.syntax->path;
  if (survey == nullptr || path.segments.empty() || import.scope->module->is_library) return;
  for (const Namespace space : kNamespaces) {
    if (import.syntax->is_glob && space == Namespace::Values) continue;
    // An import is invisible to itself.
    import.targets[space].is_resolving = true;
    survey_path(path, path.segments.size(), space, *import.scope, true);
    import.targets[space].is_resolving = false;
    glob_cache_.clear();
    const std::optional<ScopeEntry>& target = import.targets[space].entry;
    if (target && !target->is_error()) survey->uses.push_back({import.syntax->name, referent_of(*target)});
  }
}

void Names::offer_names(const Def* container, Namespace space, const Scope& from) {
  std::set<std::string_view> names;
  const auto add_cases = [&](const Def* def) {
    if (def == nullptr || def->kind != DefKind::Adt) return;
    for (const CaseDef* each : def->as<AdtDef>()->cases) names.insert(each->name);
  };
  const auto add_scope = [&](const Scope& scope) {
    for (const Scope* source : glob_closure(scope)) {
      for (const auto& [name, entry] : source->items[space]) names.insert(name);
      for (const auto& [name, imports] : source->imports) names.insert(name);
      for (const Import* glob : source->globs) add_cases(glob_source(*glob));
    }
  };

  if (container == nullptr) {
    for (const Scope* around = &from; around != nullptr; around = around->outer()) add_scope(*around);
    if (prelude() != nullptr) add_scope(*prelude());
    for (const TypeKindInfo& scalar : kScalars) names.insert(scalar.name);
    names.insert({"core", "std", "poly"});
  } else if (const auto* module = container->as<ModuleDef>()) {
    add_scope(*module->contents);
  } else {
    add_cases(container);
  }

  for (const std::string_view name : names) {
    const auto entry = container != nullptr ? find_inside(*container, name, space) : find_around(from, name, space);
    if (!entry || entry->is_error() || name == "_" || !is_visible(entry->visible_in, from)) continue;
    survey->offers.push_back({std::string(name), referent_of(*entry)});
  }
}

}  // namespace polyc::declare
