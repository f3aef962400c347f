// A pattern, taken apart into what it asks of which places and what it binds.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "front/lower/builder.h"
#include "front/syntax/ast.h"

namespace polyc::lower {

/// `subject(place) op constant`.
struct Test {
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

struct Plan;

/// An or-pattern.
struct Choice {
  Site site;
  std::vector<Plan> alternatives;
  /// Set if a guard has a say in which alternative is taken: it holds that one's number.
  std::optional<Expr> counter;
};

/// It matches if the tests hold, in order, and then one alternative of each choice matches.
struct Plan {
  std::vector<Test> tests;
  std::vector<Choice> choices;
  std::vector<Bind> binds;

  bool always_matches() const { return tests.empty() && choices.empty(); }
};

Plan plan_pattern(Context& context, Builder& builder, const ast::Pattern& pattern, const Expr& place);

bool has_binds(const Choice& choice);

/// The tests of a plan that only asks whether one tag or integer is one of some constants. Empty for any other plan.
std::vector<const Test*> switch_tests(const Plan& plan);
/// Whether all are about one tag or integer, and no two can hold at once.
bool are_distinct(const std::vector<const Test*>& tests);

}  // namespace polyc::lower
