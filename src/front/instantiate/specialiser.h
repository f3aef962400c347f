#pragma once

#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/ir/ir.h"

namespace polyc::instantiate {

struct Context;

/// Writes the concrete body of one instance from its generic one.
class Specialiser {
 public:
  /// `concrete.source` has the generic arguments.
  Specialiser(Context& context, const ir::Function& generic, ir::Function& concrete)
      : context_(context), generic_(generic), concrete_(concrete) {}

  /// Throws `Abandoned`.
  void run();

 private:
  using Exprs = std::vector<ir::Expr>;
  /// Whether an expression stands for its value, or for the storage that something projects or borrows.
  enum class Use : std::uint8_t { Value, Place };

  Type source_type(Type generic);
  Type machine_type(Type generic);
  Instance resolve(const Instance& generic);

  ir::Block block(const ir::Block& generic);
  void statement(const ir::Stmt& generic);
  ir::Expr expr(const ir::Expr& generic, Use use = Use::Value);
  Exprs operands(const ir::Expr& generic, std::size_t first = 0);
  ir::Expr item(const ir::Expr& generic, Use use);

  /// Adds a statement before the one that is being written.
  ir::Stmt& insert(ir::StmtKind kind, Exprs operands);
  ir::Expr temporary(ir::Expr value);
  /// `value`, in a temporary unless it is a place or a constant.
  ir::Expr flat(ir::Expr value);
  /// `value`, in a temporary unless it is a local or a constant.
  ir::Expr atom(ir::Expr value);
  ir::Expr place(ir::Expr value);

  // In specialiser_calls.cpp
  ir::Expr call(const Instance& callee, Exprs args, Type result);
  ir::Expr invoke(const ir::Expr& generic);
  ir::Expr intrinsic(const Instance& callee, Exprs args, Type result);
  ir::Expr statement_intrinsic(std::string_view name, Exprs args, Type result);

  Context& context_;
  const ir::Function& generic_;
  ir::Function& concrete_;
  std::unordered_map<Type, Type> source_types_;

  ir::Block* output_ = nullptr;
  ir::Origin origin_;
  Span span_;
  std::uint32_t inserted_count_ = 0;
};

}  // namespace polyc::instantiate
