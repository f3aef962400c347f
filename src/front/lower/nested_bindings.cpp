#include "front/lower/nested_bindings.h"

#include <cstdint>
#include <optional>
#include <string_view>

#include "front/lower/codes.h"
#include "front/syntax/ast.h"
#include "front/syntax/walk.h"

namespace polyc::lower {
namespace {

/// What a variable does to the part that it matches.
enum class Claim : std::uint8_t { Copy, Move, Share, Mutate };

Claim claim_of(Context& context, const Binding& binding) {
  if (binding.mode == BindingMode::Move) return context.is_copy(binding.type) ? Claim::Copy : Claim::Move;
  return binding.mode == BindingMode::Ref ? Claim::Share : Claim::Mutate;
}

std::string_view verb_for(Claim claim) {
  if (claim == Claim::Move) return "moves";
  return claim == Claim::Share ? "borrows" : "mutably borrows";
}

/// Two moves are left to the borrow checker, which sees them both.
std::optional<Code> conflict_between(Claim outer, Claim inner) {
  if (outer == Claim::Copy || inner == Claim::Copy) return std::nullopt;
  if (outer == inner) return outer == Claim::Mutate ? std::optional(codes::kTwoMutableBorrows) : std::nullopt;
  if (outer == Claim::Move) return codes::kBorrowOfMoved;
  return inner == Claim::Move ? codes::kMoveOfBorrowed : codes::kMixedBorrows;
}

/// Gives whether there was a conflict, since all those of one variable are one mistake.
bool report_conflict(Context& context, const ast::Pattern& whole, const ast::Pattern& part) {
  const auto& bindings = context.body->bindings;
  if (context.body->inapplicable.contains(part.id)) return false;
  if (const auto binding = bindings.find(part.id); binding != bindings.end()) {
    const Claim outer = claim_of(context, bindings.at(whole.id));
    const Claim inner = claim_of(context, binding->second);
    if (const std::optional<Code> code = conflict_between(outer, inner)) {
      const ast::Name& name = whole.as<ast::NamePattern>()->name;
      const ast::Name& nested = part.as<ast::NamePattern>()->name;
      context
          .error(*code, name.span, "`{}` {} the value that `{}` {}", name.text, verb_for(outer), nested.text,
                 verb_for(inner))
          .label(nested.span, "bound here, at the same time");
      return true;
    }
  }
  bool found = false;
  ast::for_each_child(part,
                      [&](const ast::Pattern& child) { found = found || report_conflict(context, whole, child); });
  return found;
}

}  // namespace

void check_nested_bindings(Context& context, const ast::Pattern& pattern) {
  report_conflict(context, pattern, *pattern.as<ast::NamePattern>()->subpattern);
}

}  // namespace polyc::lower
