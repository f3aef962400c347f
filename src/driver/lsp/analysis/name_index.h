// Every name in some files, with what it stands for.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "driver/lsp/analysis/analysis.h"

namespace polyc::lsp {

/// A thing is known by the span of the name that declares it, so an enumset's case is one thing in all its members.
using Symbol = Span;

struct Occurrence {
  Span span;
  Symbol symbol;  ///< Empty for what no source declares.
  Referent referent;
  bool is_declaration = false;
  /// For both meanings of `x` in `Point { x }`: where the field's name would be written.
  std::optional<std::uint32_t> shorthand_at = {};
  // Inside a body:
  const Def* owner = nullptr;
  NodeId node = 0;
};

struct NameIndex {
  /// In source order. One name has several if it is a shorthand, or if its meaning differs by variant.
  std::vector<Occurrence> occurrences;
  /// Symbols that must have one name: a variant and what picks it by name, a trait's member and its implementations.
  std::set<std::pair<Symbol, Symbol>> ties;

  /// Those of the name at the cursor.
  std::span<const Occurrence> at(FileId file, std::uint32_t offset) const;
  /// `symbol`, and all that are tied to it at any remove.
  std::set<Symbol> family(Symbol symbol) const;
};

/// Indexes the user's files, or else that file of the library.
NameIndex index_names(Analysis& analysis, std::optional<FileId> library_file = std::nullopt);

/// Without `r#`.
inline std::string_view name_at(const Sources& sources, Span span) {
  const std::string_view text = sources.text(span);
  return text.starts_with("r#") ? text.substr(2) : text;
}

}  // namespace polyc::lsp
