// The C++ of a folded function's expressions. It has Rust's meaning, and no behaviour that C++ leaves undefined.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "back/emit/device/literals.h"
#include "back/emit/device/opacity.h"
#include "back/emit/device/symbols.h"
#include "base/ir/ir.h"

namespace polyc::emit {

/// How loosely the text of an expression holds together.
enum class Precedence : std::uint8_t { Postfix, Prefix, Product, Sum, Shift, Comparison, Bits, And, Or, Choice };

struct CppExpr {
  std::string text;
  Precedence precedence = Precedence::Postfix;

  /// In parentheses if it binds more loosely than `loosest`.
  std::string within(Precedence loosest) const { return precedence <= loosest ? text : '(' + text + ')'; }
};

/// What an expression's text depends on, which changes as the statements around it are printed.
struct Surroundings {
  std::vector<std::string> local_names;
  std::vector<bool> is_borrowed;  ///< By local. A borrowed `bool` is stored as a `Bool`.
  std::string context = "cx";
  Span span;  ///< Of the statement.
};

class ExprPrinter {
 public:
  ExprPrinter(const Symbols& symbols, const Surroundings& around, Opacity opacity)
      : symbols_(symbols), types_(symbols.types()), around_(around), opacity_(std::move(opacity)) {}

  CppExpr value(const ir::Expr& expr, TypeCarried carried = TypeCarried::Convertible) const;
  /// As `value`, but with no `opaque` in a comparison, so that the C++ compiler can count the rounds.
  CppExpr loop_condition(const ir::Expr& expr) const;
  /// An lvalue; for a slice, the `Slice`.
  CppExpr place(const ir::Expr& expr) const;
  /// `place = value`, or `place += …` where that means the same.
  std::string assignment(const ir::Expr& target, const ir::Expr& source) const;
  /// For a function template of the prelude, whose first argument gives the type.
  std::string arguments(std::span<const ir::Expr> operands) const;

  /// `selector` in the type of its named cases, if it is an enum's tag.
  CppExpr selector(const ir::Expr& selector) const;
  /// `constant` in the type of `selector(compared)`.
  CppExpr case_value(const ir::Expr& compared, const ir::Expr& constant) const;

 private:
  CppExpr member(const ir::Expr& record, std::string_view path) const;
  CppExpr slice_of(const ir::Expr& sequence) const;
  CppExpr element(const ir::Expr& expr) const;
  CppExpr subslice(const ir::Expr& expr) const;
  CppExpr load(const ir::Expr& expr, TypeCarried carried) const;
  CppExpr reference(const ir::Expr& expr) const;
  CppExpr unsize(const ir::Expr& expr) const;
  CppExpr zeroed(Type type, TypeCarried carried) const;
  CppExpr aggregate(const ir::Expr& expr, TypeCarried carried) const;
  CppExpr repeat(const ir::Expr& expr, TypeCarried carried) const;
  CppExpr choice(const ir::Expr& expr) const;
  CppExpr call(const ir::Expr& expr) const;

  // In arithmetic.cpp.
  CppExpr operand_of(const ir::Expr& expr, std::size_t side, TypeCarried carried = TypeCarried::Convertible) const;
  /// A float's `-` or `abs` on its bits, where a NaN's could be seen: by the program, or once it `is_stored`.
  std::optional<CppExpr> exact_sign_change(const ir::Expr& expr, bool is_stored) const;
  CppExpr cast(const ir::Expr& expr) const;
  CppExpr unary(const ir::Expr& expr) const;
  /// A call of `fmul` or `mul_add`.
  CppExpr product(std::string_view function, std::span<const ir::Expr> operands) const;
  CppExpr binary(const ir::Expr& expr) const;
  CppExpr comparison(const ir::Expr& expr, bool ends_loop = false) const;
  CppExpr intrinsic(const ir::Expr& expr) const;

  const Symbols& symbols_;
  const TypeTable& types_;
  const Surroundings& around_;
  Opacity opacity_;
};

}  // namespace polyc::emit
