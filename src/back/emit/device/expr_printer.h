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
enum class Binding : std::uint8_t { Postfix, Prefix, Product, Sum, Shift, Comparison, Bits, And, Or, Choice };

struct Code {
  std::string text;
  Binding binding = Binding::Postfix;

  /// In parentheses if it binds more loosely than `loosest`.
  std::string within(Binding loosest) const { return binding <= loosest ? text : '(' + text + ')'; }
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

  Code value(const ir::Expr& expr, Typing typing = Typing::Convertible) const;
  /// As `value`, but with no `opaque` in a comparison, so that the C++ compiler can count the rounds.
  Code loop_condition(const ir::Expr& expr) const;
  /// An lvalue; for a slice, the `Slice`.
  Code place(const ir::Expr& expr) const;
  /// `place = value`, or `place += …` where that means the same.
  std::string assignment(const ir::Expr& target, const ir::Expr& source) const;
  /// For a function template of the prelude, whose first argument gives the type.
  std::string arguments(std::span<const ir::Expr> operands) const;

  /// `selector` in the type of its named cases, if it is an enum's tag.
  Code selector(const ir::Expr& selector) const;
  /// `constant` in the type of `selector(compared)`.
  Code case_value(const ir::Expr& compared, const ir::Expr& constant) const;

 private:
  Code member(const ir::Expr& record, std::string_view path) const;
  Code slice_of(const ir::Expr& sequence) const;
  Code element(const ir::Expr& expr) const;
  Code subslice(const ir::Expr& expr) const;
  Code load(const ir::Expr& expr, Typing typing) const;
  Code reference(const ir::Expr& expr) const;
  Code unsize(const ir::Expr& expr) const;
  Code zeroed(Type type, Typing typing) const;
  Code aggregate(const ir::Expr& expr, Typing typing) const;
  Code repeat(const ir::Expr& expr, Typing typing) const;
  Code choice(const ir::Expr& expr) const;
  Code call(const ir::Expr& expr) const;

  // In arithmetic.cpp.
  Code operand_of(const ir::Expr& expr, std::size_t side, Typing typing = Typing::Convertible) const;
  /// A float's `-` or `abs` on its bits, where a NaN's could be seen: by the program, or once it `is_stored`.
  std::optional<Code> exact_sign_change(const ir::Expr& expr, bool is_stored) const;
  Code cast(const ir::Expr& expr) const;
  Code unary(const ir::Expr& expr) const;
  Code binary(const ir::Expr& expr) const;
  Code comparison(const ir::Expr& expr, bool ends_loop = false) const;
  Code intrinsic(const ir::Expr& expr) const;

  const Symbols& symbols_;
  const TypeTable& types_;
  const Surroundings& around_;
  Opacity opacity_;
};

}  // namespace polyc::emit
