// The verifier's rules for expressions.
#pragma once

#include <exception>
#include <string>
#include <utility>

#include "base/ir/verify.h"

namespace polyc::ir {

/// A broken rule. The statement around it turns this into an `InternalError`.
class Violation : public std::exception {
 public:
  explicit Violation(std::string rule) : rule_(std::move(rule)) {}
  const char* what() const noexcept override { return rule_.c_str(); }

 private:
  std::string rule_;
};

inline void require(bool holds, const char* rule) {
  if (!holds) throw Violation(rule);
}

/// `found` can be stored where `expected` is.
void require_type(Type expected, Type found);

class ExprVerifier {
 public:
  ExprVerifier(const Function& function, Form form) : function_(function), form_(form) {}

  void type(Type type) const;
  /// The whole right side of an assignment.
  void value(const Expr& expr) const;
  /// Any other value, which is simple unless the function is folded.
  void operand(const Expr& expr) const;
  void place(const Expr& expr) const;

 private:
  void shape(const Expr& expr) const;
  void operands(const Expr& expr) const;
  void place_type(const Expr& expr) const;
  void value_type(const Expr& expr) const;
  void call(const Expr& expr) const;

  const Function& function_;
  Form form_;
};

}  // namespace polyc::ir
