#include "front/syntax/walk.h"

#include <array>
#include <concepts>
#include <cstddef>
#include <type_traits>
#include <variant>
#include <vector>

#include "base/support/internal_error.h"
#include "front/syntax/fields.h"

namespace polyc::ast {
namespace {

/// Finds the nodes of one kind among a form's fields, which are declared in source order.
template <typename Child>
struct ChildFinder {
  const std::function<void(const Child&)>& visit;

  template <typename Part>
  void operator()(const Part& part) const {
    if constexpr (std::same_as<Part, const Child*>) {
      if (part != nullptr) visit(*part);
    } else if constexpr (HasFields<Part> && !std::same_as<Part, Path> && !std::same_as<Part, PathSegment>) {
      for_each_field(part, *this);
    }
  }

  template <typename Part>
  void operator()(const std::vector<Part>& parts) const {
    for (const Part& part : parts) (*this)(part);
  }
};

}  // namespace

void for_each_child(const Expr& expr, const std::function<void(const Expr&)>& visit) {
  std::visit(ChildFinder<Expr>{visit}, expr.form);
}

void for_each_child(const Pattern& pattern, const std::function<void(const Pattern&)>& visit) {
  std::visit(ChildFinder<Pattern>{visit}, pattern.form);
}

const char* spelling(UnaryOp op) {
  switch (op) {
    case UnaryOp::Neg: return "-";
    case UnaryOp::Not: return "!";
    case UnaryOp::Deref: return "*";
  }
  internal_error("unknown operator");
}

const char* spelling(BinaryOp op) {
  constexpr std::array kSpellings = {
#define POLYC_BINARY_OP(name, spelling, category) spelling,
#include "front/syntax/binary_ops.def"
  };
  return kSpellings[static_cast<std::size_t>(op)];
}

OperatorCategory category_of(BinaryOp op) {
  constexpr std::array kCategories = {
#define POLYC_BINARY_OP(name, spelling, category) OperatorCategory::category,
#include "front/syntax/binary_ops.def"
  };
  return kCategories[static_cast<std::size_t>(op)];
}

}  // namespace polyc::ast
