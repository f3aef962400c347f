#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "back/emit/device/declarations.h"
#include "back/emit/device/expr_printer.h"
#include "back/emit/device/jumps.h"
#include "back/emit/device/symbols.h"
#include "back/emit/device_code.h"
#include "back/emit/namer.h"
#include "back/emit/writer.h"
#include "base/ir/ir.h"
#include "base/ir/usage.h"

namespace polyc::emit {

/// Writes the definition of one folded function.
class FunctionPrinter {
 public:
  FunctionPrinter(const ir::Function& function, const Symbols& symbols, Target target, Writer& out);

  void print();

 private:
  using Stmts = std::span<const ir::Stmt>;
  using Variants = std::vector<std::string>;

  struct LabelNames {
    std::string after;
    std::string next_round;
  };

  // In function_printer.cpp: declarations and plain statements.
  bool is_left_empty() const;
  std::string signature();
  void line(std::string_view code);
  void mark_line(Span span);
  /// Names the local, and gives its type and name.
  std::string declarator(ir::LocalId id, bool is_const);
  void release_names(std::size_t kept);
  /// As one C++ scope.
  void print_block(Stmts stmts);
  void print_stmts(Stmts stmts);
  void print_stmt(const ir::Stmt& stmt);
  /// One that declares nothing and has no statements inside it.
  std::string plain_stmt(const ir::Stmt& stmt) const;
  std::string declaration(const ir::Stmt& assign);
  std::string check(const ir::Stmt& stmt) const;
  std::string return_after_fault() const;
  void print_in_variant(const ir::Stmt& stmt);
  void print_message(const ir::Stmt& stmt);
  std::string message_parts(Stmts writes) const;

  // In control_flow.cpp.
  bool stands_alone(const ir::Stmt& stmt) const { return !declarations_.before.contains(&stmt); }
  std::string jump(const ir::Stmt& stmt) const;
  void print_if(const ir::Stmt& first);
  void print_switch(const ir::Stmt& stmt);
  void print_case(const ir::Expr& selector, const ir::Arm& arm, std::string_view remark);
  void print_labelled(const ir::Stmt& stmt);
  void print_loop(const ir::Stmt& stmt);
  void print_for(const ir::Stmt& stmt);
  void print_rounds(const ir::Stmt& loop, Stmts body);

  const ir::Function& function_;
  const Symbols& symbols_;
  Target target_;
  Writer& out_;
  std::vector<ir::LocalUsage> usage_;
  ir::Breaks breaks_;
  Declarations declarations_;
  Gotos gotos_;
  std::vector<std::string> suggested_names_;
  Namer names_;
  std::vector<std::string> names_in_scope_;
  Namer label_namer_{Namer::Kind::Member};
  std::vector<LabelNames> label_names_;
  Variants running_;  ///< The variants that can be here, if that is known.
  Surroundings around_;
  ExprPrinter exprs_;
};

}  // namespace polyc::emit
