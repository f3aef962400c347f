#include "front/declare/names.h"

#include <algorithm>
#include <array>
#include <cctype>

namespace polyc::declare {
namespace {

constexpr std::array kLangPaths{
#define POLYC_LANG_PATH(name, path) std::string_view(path),
    POLYC_LANG_ITEMS(POLYC_LANG_PATH)
#undef POLYC_LANG_PATH
};

std::optional<ScopeEntry> entry_of(const Def* def) {
  if (def == nullptr) return std::nullopt;
  return ScopeEntry{.def = def};
}

std::optional<ScopeEntry> find_case(const Def& container, std::string_view name) {
  const CaseDef* found = container.as<AdtDef>()->find_case(name);
  if (found == nullptr) return std::nullopt;
  return ScopeEntry{.def = found, .visible_in = found->visible_in};
}

bool is_container(const ScopeEntry& entry, bool is_import) {
  if (entry.def == nullptr) return false;
  const auto* adt = entry.def->as<AdtDef>();
  return entry.def->kind == DefKind::Module || (is_import && adt != nullptr && adt->is_enum);
}

/// Adds what one more glob offers to what the others did.
void merge(std::optional<ScopeEntry>& found, const ScopeEntry& offered) {
  if (!found || offered.is_error()) {
    found = offered;
  } else if (found->def == offered.def) {
    if (is_at_least(offered.visible_in, found->visible_in)) found->visible_in = offered.visible_in;
  } else if (!found->is_error()) {
    found->rival = offered.def;
  }
}

}  // namespace

std::optional<ScopeEntry> Names::find_in(const Scope& scope, std::string_view name, Namespace space) {
  Visited visited;
  if (!is_settled_ || scope.globs.empty()) return find_in(scope, name, space, visited);
  if (const std::optional<ScopeEntry>* known = find_cached(scope, name, space)) return *known;
  // Modules that all glob their parent, which globs them in turn, then share one search.
  const ModuleDef* parent = scope.parent_module();
  if (std::ranges::any_of(scope.globs,
                          [&](const Import* glob) { return parent != nullptr && glob_source(*glob) == parent; })) {
    find_in(*parent->contents, name, space);
  }
  const std::optional<ScopeEntry> found = find_in(scope, name, space, visited);
  glob_cache_[&scope][space].emplace(name, found);
  return found;
}

const std::optional<ScopeEntry>* Names::find_cached(const Scope& scope, std::string_view name, Namespace space) const {
  const auto cache = glob_cache_.find(&scope);
  if (!is_settled_ || cache == glob_cache_.end()) return nullptr;
  const auto known = cache->second[space].find(std::string(name));
  return known != cache->second[space].end() ? &known->second : nullptr;
}

std::optional<ScopeEntry> Names::find_in(const Scope& scope, std::string_view name, Namespace space, Visited& visited) {
  if (const auto item = scope.items[space].find(name); item != scope.items[space].end()) return item->second;
  if (const auto imports = scope.imports.find(name); imports != scope.imports.end()) {
    for (const Import* import : imports->second) {
      std::optional<ScopeEntry> entry = target_of(*import, space);
      if (!entry) continue;
      entry->visible_in = narrower(entry->visible_in, import->visible_in);
      entry->rival = nullptr;
      return entry;
    }
  }
  if (scope.globs.empty()) return std::nullopt;
  if (const std::optional<ScopeEntry>* known = find_cached(scope, name, space)) return *known;
  if (const auto [seen, is_new] = visited.try_emplace(&scope); !is_new) return seen->second;
  const std::optional<ScopeEntry> found = find_in_globs(scope, name, space, visited);
  visited[&scope] = found;
  return found;
}

std::optional<ScopeEntry> Names::find_in_globs(const Scope& scope, std::string_view name, Namespace space,
                                               Visited& visited) {
  std::optional<ScopeEntry> found;
  for (const Import* glob : scope.globs) {
    const Def* source = glob_source(*glob);
    if (source == nullptr) continue;
    const auto* module = source->as<ModuleDef>();
    std::optional<ScopeEntry> entry =
        module != nullptr ? find_in(*module->contents, name, space, visited) : find_case(*source, name);
    if (!entry || !is_visible(entry->visible_in, scope)) continue;
    entry->visible_in = narrower(entry->visible_in, glob->visible_in);
    merge(found, *entry);
  }
  return found;
}

std::optional<ScopeEntry> Names::find_around(const Scope& scope, std::string_view name, Namespace space) {
  for (const Scope* around = &scope; around != nullptr; around = around->outer()) {
    if (auto entry = find_in(*around, name, space)) return entry;
  }
  if (space == Namespace::Types) {
    if (const Type primitive = find_primitive(name, scope.module->is_library))
      return ScopeEntry{.primitive = primitive};
    if (auto entry = find_crate(name)) return entry;
  }
  if (prelude() == nullptr) return std::nullopt;
  const std::optional<ScopeEntry> entry = find_in(*prelude(), name, space);
  return entry && is_visible(entry->visible_in, scope) ? entry : std::nullopt;
}

std::optional<ScopeEntry> Names::find_inside(const Def& container, std::string_view name, Namespace space) {
  const auto* module = container.as<ModuleDef>();
  if (module == nullptr) return find_case(container, name);
  if (auto entry = find_in(*module->contents, name, space)) return entry;
  // As in Rust, `core::u32::MAX` is `u32::MAX`.
  const Type primitive = types_.scalar_named(name);
  if (module == definitions_.library && space == Namespace::Types && primitive != nullptr) {
    return ScopeEntry{.primitive = primitive};
  }
  return std::nullopt;
}

std::optional<ScopeEntry> Names::find_first(const ast::Path& path, Namespace space, const Scope& from) {
  const std::string& name = path.segments[0].name.text;
  if (space == Namespace::Types) {
    if (path.is_global) return find_crate(name);
    if (name == "crate") return entry_of(&from.root_module());
    if (name == "self") return entry_of(from.module);
    if (name == "super") return entry_of(from.parent_module());
  }
  return path.is_global ? std::nullopt : find_around(from, name, space);
}

std::optional<ScopeEntry> Names::find_crate(std::string_view name) {
  if (name == "core" || name == "std") return entry_of(definitions_.library);
  if (name == "poly") return find_in(*definitions_.library->contents, name, Namespace::Types);
  return std::nullopt;
}

Type Names::find_primitive(std::string_view name, bool is_library) const {
  return is_library && name == "Text" ? types_.simple(TypeKind::Text) : types_.scalar_named(name);
}

const Scope* Names::prelude() const {
  const auto& modules = definitions_.library->contents->items[Namespace::Types];
  const auto found = modules.find("prelude");
  return found != modules.end() && found->second.def != nullptr ? found->second.def->scope : nullptr;
}

Walk Names::walk(const ast::Path& path, std::size_t count, Namespace space, const Scope& from, bool is_import) {
  const auto space_at = [&](std::size_t index) { return index + 1 == count ? space : Namespace::Types; };
  Walk walked{.entry = find_first(path, space_at(0), from)};
  while (walked.entry && walked.entry->rival == nullptr && is_container(*walked.entry, is_import)) {
    const Def& container = *walked.entry->def;
    const std::string& name = path.segments[walked.last].name.text;
    // A module that is named like a primitive type gives way to the type wherever it has no answer itself.
    const Type namesake = is_import ? nullptr : types_.scalar_named(name);
    if (walked.last + 1 == count) {
      if (namesake != nullptr) walked.entry = ScopeEntry{.primitive = namesake};
      break;
    }
    const std::string& next = path.segments[walked.last + 1].name.text;
    const bool goes_up =
        next == "super" && (name == "super" || name == "self") && space_at(walked.last + 1) == Namespace::Types;
    const std::optional<ScopeEntry> entry =
        goes_up ? entry_of(container.scope->parent_module()) : find_inside(container, next, space_at(walked.last + 1));
    const bool is_hidden = entry && !is_visible(entry->visible_in, from);
    const bool is_constant = std::isupper(static_cast<unsigned char>(next[0])) != 0;
    if ((!entry || is_hidden) && namesake != nullptr && (walked.last == 0 || (container.is_library && is_constant))) {
      walked.entry = ScopeEntry{.primitive = namesake};
      break;
    }
    walked.entry = entry;
    walked.container = &container;
    ++walked.last;
    if (is_hidden && !walked.private_at && entry->def != nullptr) {
      walked.private_at = walked.last;
      walked.private_def = entry->def;
    }
  }
  return walked;
}

const Def* Names::lang_item(Lang item) {
  lang_items_.resize(kLangPaths.size());
  const auto index = static_cast<std::size_t>(item);
  if (lang_items_[index] != nullptr) return lang_items_[index];
  const Def* def = definitions_.library;
  for (std::string_view rest = kLangPaths[index]; def != nullptr && !rest.empty();) {
    const std::size_t end = rest.find("::");
    const std::optional<ScopeEntry> entry = find_in(*def->scope, rest.substr(0, end), Namespace::Types);
    def = entry ? entry->def : nullptr;
    rest = end == std::string_view::npos ? std::string_view() : rest.substr(end + 2);
  }
  lang_items_[index] = def;
  return def;
}

std::vector<const Scope*> Names::glob_closure(const Scope& scope) {
  std::vector<const Scope*> scopes{&scope};
  std::unordered_set<const Scope*> seen{&scope};
  for (std::size_t next = 0; next < scopes.size(); ++next) {
    for (const Import* glob : scopes[next]->globs) {
      const Def* source = is_visible(glob->visible_in, scope) ? glob_source(*glob) : nullptr;
      if (source != nullptr && source->kind == DefKind::Module && seen.insert(source->scope).second) {
        scopes.push_back(source->scope);
      }
    }
  }
  return scopes;
}

const std::unordered_set<const Def*>& Names::traits_in(const Scope& scope) {
  const auto [cached, is_new] = traits_.try_emplace(&scope);
  std::unordered_set<const Def*>& traits = cached->second;
  if (!is_new) return traits;
  const auto add = [&](std::string_view name, const std::optional<ScopeEntry>& entry, const Scope* visible_in) {
    if (!entry || entry->def == nullptr || entry->def->kind != DefKind::Trait || !is_visible(visible_in, scope)) return;
    // An item or an import of the scope's own hides what a glob brings under that name.
    const std::optional<ScopeEntry> named = name != "_" ? find_in(scope, name, Namespace::Types) : std::nullopt;
    if (!named || named->is_error() || named->rival != nullptr || named->def == entry->def) traits.insert(entry->def);
  };
  for (const Scope* source : glob_closure(scope)) {
    for (const auto& [name, entry] : source->items[Namespace::Types]) add(name, entry, entry.visible_in);
    for (const auto& [name, imports] : source->imports) {
      for (const Import* import : imports) add(name, target_of(*import, Namespace::Types), import->visible_in);
    }
  }
  return traits;
}

bool Names::is_trait_in_scope(const TraitDef& trait, const Scope& scope) {
  for (const Scope* around = &scope; around != nullptr; around = around->outer()) {
    if (around->implemented_trait == &trait || traits_in(*around).contains(&trait)) return true;
  }
  return prelude() != nullptr && traits_in(*prelude()).contains(&trait);
}

std::string describe_entry(const ScopeEntry& entry) {
  if (entry.def == nullptr) return fmt::format("type `{}`", to_string(entry.primitive));
  return fmt::format("{} `{}`", describe(*entry.def), entry.def->name);
}

}  // namespace polyc::declare
