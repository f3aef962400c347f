// Finds items by name, through scopes and imports. It knows nothing of generics or types.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "front/declare/definitions.h"
#include "front/declare/scope.h"

namespace polyc::declare {

/// What a path is expected to name.
enum class PathRole : std::uint8_t { Type, Trait, Struct, Value, Import };

/// How far a path leads through modules.
struct Walk {
  std::optional<ScopeEntry> entry;  ///< What segment `last` names; nothing if it names nothing.
  std::size_t last = 0;             ///< The segment at which the walk ended.
  const Def* container = nullptr;   ///< Where that segment was looked for; null for the first.
  std::optional<std::size_t> private_at;
  const Def* private_def = nullptr;
};

class Names {
 public:
  Names(const Definitions& definitions, Types& types, Diagnostics& diagnostics)
      : definitions_(definitions), types_(types), diagnostics_(diagnostics) {}

  /// Resolves the imports that were collected since the last call, and reports those that are wrong.
  void resolve_imports();

  /// What that very scope declares or imports.
  std::optional<ScopeEntry> find_in(const Scope& scope, std::string_view name, Namespace space);
  /// What a bare name means in `scope`.
  std::optional<ScopeEntry> find_around(const Scope& scope, std::string_view name, Namespace space);
  /// Follows the first `count` segments as long as they name modules or, in an import, enums. Reports nothing.
  Walk walk(const ast::Path& path, std::size_t count, Namespace space, const Scope& from, bool is_import = false);
  /// Null if the library lacks it.
  const Def* lang_item(Lang item);
  bool is_trait_in_scope(const TraitDef& trait, const Scope& scope);

  /// Reports a private or ambiguous segment.
  void report_access(const ast::Path& path, const Walk& walked);
  /// Reports the segment that names nothing. `also_in_view` are other names to propose.
  void report_missing(const ast::Path& path, std::size_t count, const Walk& walked, PathRole role, const Scope& from,
                      std::vector<std::string> also_in_view = {});

  /// Tells the survey, if there is one, what each segment of the same `walk` names.
  void survey_path(const ast::Path& path, std::size_t count, Namespace space, const Scope& from,
                   bool is_import = false);

  Survey* survey = nullptr;

 private:
  using Visited = std::unordered_map<const Scope*, std::optional<ScopeEntry>>;

  // Lookup
  std::optional<ScopeEntry> find_in(const Scope& scope, std::string_view name, Namespace space, Visited& visited);
  std::optional<ScopeEntry> find_in_globs(const Scope& scope, std::string_view name, Namespace space, Visited& visited);
  /// The answer of an earlier search through the scope's globs; null if there was none.
  const std::optional<ScopeEntry>* find_cached(const Scope& scope, std::string_view name, Namespace space) const;
  std::optional<ScopeEntry> find_inside(const Def& container, std::string_view name, Namespace space);
  std::optional<ScopeEntry> find_first(const ast::Path& path, Namespace space, const Scope& from);
  std::optional<ScopeEntry> find_crate(std::string_view name);
  Type find_primitive(std::string_view name, bool is_library) const;
  const Scope* prelude() const;
  /// `scope`, and the modules that its globs lead to.
  std::vector<const Scope*> glob_closure(const Scope& scope);
  const std::unordered_set<const Def*>& traits_in(const Scope& scope);

  // Imports
  std::optional<ScopeEntry> target_of(const Import& import, Namespace space);
  const Def* glob_source(const Import& glob);
  bool report_unresolved(const Import& import);
  void check_resolved(const Import& import);
  void check_first_segment(const Import& import);
  void check_conflicts(const Import& import, Namespace space);

  // The survey
  void survey_import(const Import& import);
  /// Offers what `from` can name inside `container`, or with a bare name if that is null.
  void offer_names(const Def* container, Namespace space, const Scope& from);

  // Errors
  bool refuse(const ast::Path& path, const Walk& walked);
  /// The scopes in which the last segment of a walk was looked for.
  std::vector<const Scope*> searched_scopes(const Walk& walked, const Scope& from);
  void propose_name(Diagnostic& error, const ast::Name& name, Namespace space, const Walk& walked, const Scope& from,
                    std::vector<std::string> candidates);
  bool propose_import(Diagnostic& error, std::string_view name, Namespace space, const Scope& from) const;

  const Definitions& definitions_;
  Types& types_;
  Diagnostics& diagnostics_;
  std::size_t resolved_count_ = 0;
  /// An import that fails while others are being resolved may succeed later, so a failure holds for one attempt.
  std::uint32_t attempt_ = 1;
  bool is_settled_ = false;
  std::unordered_map<const Scope*, PerNamespace<std::unordered_map<std::string, std::optional<ScopeEntry>>>>
      glob_cache_;
  std::unordered_map<const Scope*, std::unordered_set<const Def*>> traits_;
  std::vector<const Def*> lang_items_;
  std::unordered_set<std::string> refused_;
};

/// "function `f`", "type `u8`".
std::string describe_entry(const ScopeEntry& entry);

}  // namespace polyc::declare
