#include "driver/lsp/features/moves.h"

#include <algorithm>
#include <set>

namespace polyc::lsp {

MoveSites uneven_moves(Analysis& analysis, const Occurrence& declaration) {
  if (declaration.owner == nullptr || written_bodies(*declaration.owner) < 2) return {};
  MoveSites sites;
  std::set<VariantIndex> moving;
  for (const Survey::Move& move : analysis.survey().moves) {
    // The variable's span may begin with `mut`, or go on to `@`.
    if (!touches(move.variable, declaration.span.file, declaration.span.begin)) continue;
    if (move.variable.begin != declaration.span.begin && move.variable.end != declaration.span.end) continue;
    std::vector<VariantIndex>& variants = sites[move.span];
    if (std::ranges::count(variants, move.variant) == 0) variants.push_back(move.variant);
    moving.insert(move.variant);
  }
  // Of a body with errors, no moves are known.
  const auto keeps_it = [&](const Body* body) {
    return !body->has_errors && body->bindings.contains(declaration.node) && !moving.contains(body->variant);
  };
  return std::ranges::any_of(analysis.bodies(*declaration.owner), keeps_it) ? sites : MoveSites{};
}

}  // namespace polyc::lsp
