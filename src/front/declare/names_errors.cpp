// The part of `Names` that explains why a path leads nowhere.
#include <algorithm>
#include <ranges>
#include <utility>

#include "base/model/scalars.h"
#include "base/support/suggest.h"
#include "front/declare/codes.h"
#include "front/declare/names.h"
#include "front/declare/refusals.h"

namespace polyc::declare {
namespace {

/// A proposal searches the whole program, so it is made only for errors that someone might read.
constexpr std::size_t kMaxErrorsWithProposals = 200;

struct Wording {
  std::string_view noun;
  Code missing;
  Code other_kind;
};

Wording wording(PathRole role, bool is_last) {
  if (role == PathRole::Import) return {"the import", codes::kUnresolvedImport, codes::kUnresolvedImport};
  if (!is_last) return {"type or module", codes::kUnresolvedPath, codes::kUnresolvedPath};
  if (role == PathRole::Type) return {"type", codes::kUnknownType, codes::kNotAType};
  if (role == PathRole::Trait) return {"trait", codes::kUnknownTrait, codes::kNotATrait};
  if (role == PathRole::Struct) return {"struct", codes::kUnknownStruct, codes::kNotAStruct};
  return {"value", codes::kUnknownValue, codes::kNotAValue};
}

bool may_hide_names(const Scope* scope) {
  return scope->is_incomplete || std::ranges::any_of(scope->globs, [](const Import* glob) {
           const std::optional<ScopeEntry>& source = glob->targets[Namespace::Types].entry;
           return glob->is_broken || (source && source->is_error());
         });
}

/// How `from` would import `def`; nothing if it can't.
std::optional<std::string> import_path(const Def& def, const Scope& from) {
  if (!is_visible(def.visible_in, from)) return std::nullopt;
  if (def.parent == nullptr || (def.is_library && def.name == "poly")) return def.name;
  const auto* adt = def.parent->as<AdtDef>();
  if (def.parent->kind != DefKind::Module && (adt == nullptr || !adt->is_enum)) return std::nullopt;
  const std::optional<std::string> parent = import_path(*def.parent, from);
  return parent ? std::optional(*parent + "::" + def.name) : std::nullopt;
}

}  // namespace

void Names::report_access(const ast::Path& path, const Walk& walked) {
  if (walked.private_at) {
    const ast::Name& name = path.segments[*walked.private_at].name;
    const Def& def = *walked.private_def;
    const bool is_constructor = def.kind == DefKind::Case && def.visible_in != def.parent->visible_in;
    Diagnostic& error = diagnostics_.error(codes::kPrivateItem, name.span, "the {} `{}` is private",
                                           is_constructor ? "constructor of" : describe(def), name.text);
    if (is_constructor) error.note("a constructor is private if one of the fields is");
    if (!def.is_library) error.label(def.span, "defined here");
  } else if (walked.entry && walked.entry->rival != nullptr && walked.entry->def != nullptr) {
    const ast::Name& name = path.segments[walked.last].name;
    diagnostics_.error(codes::kAmbiguousName, name.span, "`{}` is ambiguous", name.text)
        .note(fmt::format("glob imports bring in both `{}` and `{}`", qualified_name(*walked.entry->def),
                          qualified_name(*walked.entry->rival)))
        .help("import the one that is meant by its name");
  }
}

bool Names::refuse(const ast::Path& path, const Walk& walked) {
  if (walked.container != nullptr && !walked.container->is_library) return false;
  const ast::Name& missing = path.segments[walked.last].name;
  std::optional<Refusal> refusal = find_refusal(missing.text, walked.container != nullptr || missing.text == "alloc");
  if (!refusal) return false;
  // Of `std::collections::HashMap`, the user thinks of the type.
  std::string name = missing.text;
  if (walked.last + 1 < path.segments.size() && (walked.container != nullptr && !find_refusal(name, false))) {
    name += "::" + path.segments[walked.last + 1].name.text;
  }
  if (refused_.insert(name).second) {
    diagnostics_.error(codes::kRefused, missing.span, "Poly doesn't support `{}`: {}", name, refusal->reason)
        .help(std::string(refusal->advice));
  }
  return true;
}

std::vector<const Scope*> Names::searched_scopes(const Walk& walked, const Scope& from) {
  if (walked.container != nullptr) {
    return walked.container->kind == DefKind::Module ? glob_closure(*walked.container->scope)
                                                     : std::vector<const Scope*>();
  }
  std::vector<const Scope*> scopes;
  for (const Scope* around = &from; around != nullptr; around = around->outer()) {
    const std::vector<const Scope*> closure = glob_closure(*around);
    scopes.insert(scopes.end(), closure.begin(), closure.end());
  }
  if (prelude() != nullptr) scopes.push_back(prelude());
  return scopes;
}

void Names::report_missing(const ast::Path& path, std::size_t count, const Walk& walked, PathRole role,
                           const Scope& from, std::vector<std::string> also_in_view) {
  const ast::Name& name = path.segments[walked.last].name;
  if (name.text == "super") {
    diagnostics_.error(codes::kUnresolvedPath, name.span, "`super` names no module here");
    return;
  }
  if (refuse(path, walked) || std::ranges::any_of(searched_scopes(walked, from), may_hide_names)) return;

  const bool is_last = walked.last + 1 == count;
  const auto [noun, missing, other_kind] = wording(role, is_last);
  const Namespace space = is_last && role == PathRole::Value ? Namespace::Values : Namespace::Types;
  const Walk other =
      walk(path, walked.last + 1, space == Namespace::Types ? Namespace::Values : Namespace::Types, from);
  if (other.entry && !other.entry->is_error() && other.last == walked.last && role != PathRole::Import) {
    Diagnostic& error =
        diagnostics_.error(other_kind, name.span, "expected a {}, found the {}", noun, describe_entry(*other.entry));
    const auto* adt = other.entry->def != nullptr ? other.entry->def->as<AdtDef>() : nullptr;
    if (adt != nullptr && !adt->is_enum) error.help(fmt::format("write its fields: `{} {{ … }}`", name.text));
    if (adt != nullptr && adt->is_enum) error.help(fmt::format("name one of its cases: `{}::…`", name.text));
    return;
  }
  const std::string place = walked.container == nullptr ? "this scope" : describe_entry({.def = walked.container});
  Diagnostic& error = diagnostics_.error(missing, name.span, "cannot find {} `{}` in {}", noun, name.text, place);
  error.caret("not found");
  if (diagnostics_.error_count() > kMaxErrorsWithProposals) return;
  if (walked.container == nullptr && propose_import(error, name.text, space, from)) return;
  propose_name(error, name, space, walked, from, std::move(also_in_view));
}

void Names::propose_name(Diagnostic& error, const ast::Name& name, Namespace space, const Walk& walked,
                         const Scope& from, std::vector<std::string> candidates) {
  const bool is_import = error.code.id == codes::kUnresolvedImport.id;
  const auto nearest_count = static_cast<std::ptrdiff_t>(candidates.size());
  for (const Scope* scope : searched_scopes(walked, from)) {
    for (const Namespace each : kNamespaces) {
      if (each != space && !is_import) continue;
      for (const auto& [item, entry] : scope->items[each]) {
        if (is_visible(entry.visible_in, from)) candidates.emplace_back(item);
      }
      for (const auto& [alias, imports] : scope->imports) {
        if (imports[0]->targets[each].entry && is_visible(imports[0]->visible_in, from)) candidates.emplace_back(alias);
      }
    }
  }
  if (const auto* adt = walked.container != nullptr ? walked.container->as<AdtDef>() : nullptr) {
    for (const CaseDef* each : adt->cases) candidates.push_back(each->name);
  }
  if (walked.container == nullptr && space == Namespace::Types) {
    for (const TypeKindInfo& scalar : kScalars) candidates.emplace_back(scalar.name);
  }
  std::sort(candidates.begin() + nearest_count, candidates.end());
  std::erase(candidates, name.text);
  if (const auto close = closest_name(name.text, candidates)) {
    error.fix(fmt::format("did you mean `{}`?", *close), name.span, *close);
  }
}

bool Names::propose_import(Diagnostic& error, std::string_view name, Namespace space, const Scope& from) const {
  for (const Def* def : std::views::reverse(definitions_.items)) {
    const auto* adt = def->as<AdtDef>();
    const bool is_value = def->kind == DefKind::Fn || def->kind == DefKind::Const;
    if (adt != nullptr && adt->is_enum && def->name != name) {
      def = adt->is_library ? nullptr : adt->find_case(name);
    } else if (def->name != name || def->kind == DefKind::Impl ||
               (adt == nullptr && is_value != (space == Namespace::Values))) {
      continue;
    }
    if (const auto path = def != nullptr ? import_path(*def, from) : std::nullopt) {
      error.help(fmt::format("import it: `use {};`", *path));
      return true;
    }
  }
  return false;
}

}  // namespace polyc::declare
