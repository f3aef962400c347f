// A pattern, taken apart into what it asks of which places and what it binds.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "front/lower/builder.h"
#include "front/syntax/ast.h"

namespace polyc::lower {

/// `subject(place) op constant`.
struct PatternTest {
  enum class Subject : std::uint8_t { Value, Tag, Length };
  Site site;
  Subject subject = Subject::Value;
  Expr place;
  Op op = Op::Eq;
  Expr constant;
};

struct Bind {
  /// How many elements of a slice stand on each side of `name @ ..`.
  struct Margins {
    std::uint64_t before = 0;
    std::uint64_t after = 0;
  };
  const ast::Pattern* pattern = nullptr;
  NodeId variable = 0;
  Binding binding;
  Expr place;
  std::optional<Margins> margins;
  /// Its part of each type around it that the pattern gives lifetimes, as in `Self { .. }`.
  std::vector<Expr> written = {};
};

struct MatchPlan;

/// An or-pattern.
struct OrChoice {
  Site site;
  std::vector<MatchPlan> alternatives;
  /// Set if a guard has a say in which alternative is taken: it holds that one's number.
  std::optional<Expr> counter;
};

/// It matches if the tests hold, in order, and then one alternative of each choice matches.
struct MatchPlan {
  std::vector<PatternTest> tests;
  std::vector<OrChoice> choices;
  std::vector<Bind> binds;

  bool always_matches() const { return tests.empty() && choices.empty(); }
};

MatchPlan plan_pattern(Context& context, Builder& builder, const ast::Pattern& pattern, const Expr& place);

bool has_binds(const OrChoice& choice);

/// The tests of a plan that only asks whether one tag or integer is one of some constants. Empty for any other plan.
std::vector<const PatternTest*> switch_tests(const MatchPlan& plan);
/// Whether all are about one tag or integer, and no two can hold at once.
bool are_distinct(const std::vector<const PatternTest*>& tests);

}  // namespace polyc::lower
