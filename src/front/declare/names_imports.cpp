// The part of `Names` that resolves imports. Each is resolved on demand, and is invisible to itself meanwhile.
#include <algorithm>

#include "front/declare/codes.h"
#include "front/declare/names.h"

namespace polyc::declare {
namespace {

Span name_span(const Import& import) { return import.syntax->name.span; }

bool can_be_globbed(const ScopeEntry& entry) {
  if (entry.is_error()) return true;
  const auto* adt = entry.def != nullptr ? entry.def->as<AdtDef>() : nullptr;
  return entry.def != nullptr && (entry.def->kind == DefKind::Module || (adt != nullptr && adt->is_enum));
}

}  // namespace

std::optional<ScopeEntry> Names::target_of(const Import& import, Namespace space) {
  Import::Target& target = import.targets[space];
  if (target.is_resolving || (import.syntax->is_self && space == Namespace::Values)) return std::nullopt;
  if (import.is_broken) return ScopeEntry{};
  if (target.entry || is_settled_ || target.failed_in_attempt == attempt_) return target.entry;

  const ast::Path& path = import.syntax->path;
  if (path.segments.empty()) return std::nullopt;
  target.is_resolving = true;
  const Walk walked = walk(path, path.segments.size(), space, *import.scope, true);
  target.is_resolving = false;
  if (walked.entry && !walked.private_at && (walked.entry->is_error() || walked.last + 1 == path.segments.size()) &&
      (!import.syntax->is_glob || can_be_globbed(*walked.entry))) {
    target.entry = walked.entry;
  } else {
    target.failed_in_attempt = attempt_;
  }
  return target.entry;
}

const Def* Names::glob_source(const Import& glob) {
  const std::optional<ScopeEntry> entry = target_of(glob, Namespace::Types);
  return entry ? entry->def : nullptr;
}

void Names::resolve_imports() {
  is_settled_ = false;
  std::vector<const Import*> resolved;
  std::vector<const Import*> failed;
  for (; resolved_count_ < definitions_.imports.size(); ++resolved_count_) {
    const Import& import = definitions_.imports[resolved_count_];
    ++attempt_;
    const bool is_type = target_of(import, Namespace::Types).has_value();
    ++attempt_;
    const bool is_value = !import.syntax->is_glob && target_of(import, Namespace::Values).has_value();
    (is_type || is_value ? resolved : failed).push_back(&import);
  }
  is_settled_ = true;
  for (const Import* import : resolved) check_resolved(*import);

  // An import that fails only because another does stays silent, unless they all wait for each other.
  for (const Import* import : failed) import->is_broken = !import->syntax->is_glob;
  bool is_reported = false;
  for (const Import* import : failed) is_reported = report_unresolved(*import) || is_reported;
  if (!failed.empty() && !is_reported && !diagnostics_.has_errors()) {
    diagnostics_.error(codes::kUnresolvedImport, failed[0]->syntax->path.span,
                       "unresolved import: it leads only to other imports, and back to itself");
  }
  for (const Import* import : failed) import->is_broken = true;
  glob_cache_.clear();
  for (const Import* import : resolved) survey_import(*import);
  for (const Import* import : failed) survey_import(*import);
}

bool Names::report_unresolved(const Import& import) {
  const ast::Path& path = import.syntax->path;
  if (path.segments.empty()) return false;
  const std::size_t errors = diagnostics_.error_count();
  const std::size_t count = path.segments.size();
  glob_cache_.clear();
  for (const Namespace space : kNamespaces) import.targets[space].is_resolving = true;
  Walk walked = walk(path, count, Namespace::Types, *import.scope, true);
  if (!walked.entry && !import.syntax->is_self) {
    const Walk as_value = walk(path, count, Namespace::Values, *import.scope, true);
    if (as_value.entry) walked = as_value;
  }
  if (!walked.entry) {
    report_missing(path, count, walked, PathRole::Import, *import.scope);
  } else if (walked.private_at || walked.entry->rival != nullptr) {
    report_access(path, walked);
  } else if (!walked.entry->is_error()) {
    diagnostics_
        .error(codes::kUnresolvedImport, path.segments[walked.last].name.span,
               "unresolved import: nothing can be imported from the {}", describe_entry(*walked.entry))
        .caret("not a module or an enum");
  }
  for (const Namespace space : kNamespaces) import.targets[space].is_resolving = false;
  return diagnostics_.error_count() != errors;
}

void Names::check_resolved(const Import& import) {
  const ast::Path& path = import.syntax->path;
  if (import.syntax->is_glob && glob_source(import) == import.scope->module && import.scope->is_module()) {
    diagnostics_.error(codes::kUnresolvedImport, path.span, "unresolved import: a module can't import all of itself");
  }
  check_first_segment(import);
  // `a::{}` imports nothing, and a glob only what it may.
  bool is_exportable = import.syntax->is_glob || (import.syntax->is_self && import.syntax->name.text == "_");
  for (const Namespace space : kNamespaces) {
    const std::optional<ScopeEntry>& entry = import.targets[space].entry;
    if (!entry) continue;
    report_access(path, {.entry = entry, .last = path.segments.size() - 1});
    is_exportable = is_exportable || is_at_least(entry->visible_in, import.visible_in);
    if (!import.syntax->is_glob && !entry->is_error() && import.syntax->name.text != "_")
      check_conflicts(import, space);
  }
  if (!is_exportable) {
    const ast::Name& name = path.segments.back().name;
    diagnostics_.error(codes::kPrivateReexport, name.span, "`{}` is private, and can't be re-exported", name.text)
        .help(fmt::format("declare `{}` with `pub`", name.text));
  }
}

// Imports are resolved in any order, so what a glob brings can't hide an outer name from one.
void Names::check_first_segment(const Import& import) {
  const ast::Path& path = import.syntax->path;
  const ast::Name& first = path.segments[0].name;
  if (path.is_global || path.segments.size() == 1) return;
  for (const Scope* scope = import.scope; scope != nullptr; scope = scope->outer()) {
    if (scope->items[Namespace::Types].contains(first.text) || scope->imports.contains(first.text)) return;
    std::optional<ScopeEntry> globbed = find_in(*scope, first.text, Namespace::Types);
    if (!globbed) continue;
    std::optional<ScopeEntry> outer = first.text != "poly" ? find_crate(first.text) : std::nullopt;
    for (const Scope* around = scope->outer(); around != nullptr && !outer; around = around->outer()) {
      outer = find_in(*around, first.text, Namespace::Types);
    }
    const Def* rival = outer.value_or(ScopeEntry{}).def;
    if (rival == nullptr || globbed->def == nullptr || rival == globbed->def) return;
    globbed->rival = rival;
    return report_access(path, {.entry = globbed});
  }
}

void Names::check_conflicts(const Import& import, Namespace space) {
  const std::string& name = import.syntax->name.text;
  const auto& items = import.scope->items[space];
  if (const auto item = items.find(name); item != items.end() && !item->second.is_error()) {
    const auto [first, second] = std::minmax({name_span(import), item->second.def->span});
    diagnostics_.error(codes::kImportShadowsItem, second, "the name `{}` is both imported and defined", name)
        .label(first, "first named here")
        .help("import it under another name, with `as`");
    return;
  }
  for (const Import* earlier : import.scope->imports.at(name)) {
    if (earlier == &import) return;
    const std::optional<ScopeEntry>& entry = earlier->targets[space].entry;
    if (!entry || entry->is_error()) continue;
    diagnostics_.error(codes::kDuplicateImport, name_span(import), "the name `{}` is imported more than once", name)
        .label(name_span(*earlier), "first imported here");
    return;
  }
}

}  // namespace polyc::declare
