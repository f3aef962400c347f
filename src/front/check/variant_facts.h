// What a function's variants share, and what can be judged only once all of them are checked.
#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/model/defs.h"
#include "front/syntax/ast.h"

namespace polyc {

class Diagnostics;
struct Diagnostic;

/// One `(variants, pattern)` of a `polymatch` arm, as it applies to one variant.
struct PlannedAlternative {
  std::size_t order = 0;
  const ast::Arm* arm = nullptr;
  const ast::Pattern* value = nullptr;  ///< Null matches anything.
  bool is_named = false;                ///< By the variant's name, not by `_`.
};

/// A `polymatch` sorted by variant once, so that checking one variant doesn't read every other's arms.
struct PolymatchPlan {
  std::unordered_map<VariantIndex, std::vector<PlannedAlternative>> named;
  std::vector<PlannedAlternative> wildcards;
  /// All the value patterns of each arm.
  std::unordered_map<NodeId, std::vector<const ast::Pattern*>> patterns;
  bool has_errors = false;
  /// The patterns of the arms that it lacks in the variants checked so far, and the error that stands for them all.
  std::vector<std::string> missing;
  Diagnostic* first_missing = nullptr;
};

struct VariantFacts {
  struct Variable {
    ast::Name name;
    bool is_used = false;
  };
  struct Arm {
    Span span;
    bool is_reached = false;
  };
  /// A pattern under `_` that names an enumset's case.
  struct CasePattern {
    Span span;
    std::string name;
    bool fits_some_variant = false;
  };
  /// A `let` of one name with no type, which is a number.
  struct NumberVariable {
    ast::Name name;
    Type defaulted = nullptr;
    std::string defaulted_in;
    std::vector<Type> inferred;
  };

  std::unordered_map<NodeId, PolymatchPlan> plans;
  std::map<NodeId, Variable> variables;
  std::map<NodeId, Arm> arms;
  std::map<NodeId, CasePattern> case_patterns;
  std::map<NodeId, NumberVariable> numbers;

  /// Every variant has been checked, with no errors.
  void report(Diagnostics& diagnostics) const;

 private:
  bool report_unfitting_cases(Diagnostics& diagnostics) const;
};

}  // namespace polyc
