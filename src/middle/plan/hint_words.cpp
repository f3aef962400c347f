// Turns the argument of a hint into words whose order, as unsigned numbers, is its own.
#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "base/ir/build.h"
#include "base/ir/queries.h"
#include "base/ir/rewrite.h"
#include "base/model/record.h"
#include "middle/plan/hint_key.h"
#include "poly/device/sort_scratch.h"

namespace polyc::middle::plan {
namespace {

void add_scalars(const ir::Expr& value, std::vector<ir::Expr>& scalars) {
  if (value.type->is_scalar()) return scalars.push_back(value);
  const std::vector<RecordField>& fields = value.type->record->cases.front().fields;
  for (std::size_t i = 0; i < fields.size(); ++i) add_scalars(ir::field(fields[i].type, value, i), scalars);
}

ir::Expr ordered_bits(ir::Expr scalar, ir::Function& key, Span span, Types& types, ir::Block& out) {
  using ir::Op;
  const auto apply = [&](Op op, Type type, std::vector<ir::Expr> operands) {
    return add_temporary(key, ir::make(op, type, std::move(operands)), span, out);
  };
  const auto cast = [&](const ir::Expr& value, TypeKind kind) {
    return value.type->is(kind) ? value : apply(Op::Cast, types.simple(kind), {value});
  };
  scalar = add_temporary(key, std::move(scalar), span, out);
  if (!scalar.type->is_float() && !scalar.type->is_signed()) return cast(scalar, TypeKind::U64);

  const bool is_wide = size_of(scalar.type) == sizeof(std::uint64_t);
  const Type as_signed = types.simple(is_wide ? TypeKind::I64 : TypeKind::I32);
  const std::uint32_t top = is_wide ? 63 : 31;
  ir::Expr flipped = ir::constant(as_signed, std::uint64_t{1} << top);
  if (scalar.type->is_float()) {
    const ir::Expr real = cast(scalar, is_wide ? TypeKind::F64 : TypeKind::F32);
    scalar = add_temporary(key, ir::intrinsic(ir::Intrinsic::bit_cast, as_signed, {real}), span, out);
    // The bits of negative floats count down.
    const ir::Expr signs = apply(Op::Shr, as_signed, {scalar, ir::constant(types.simple(TypeKind::U32), top)});
    flipped = apply(Op::BitOr, as_signed, {signs, flipped});
  }
  const ir::Expr bits = apply(Op::BitXor, as_signed, {cast(scalar, as_signed->kind), flipped});
  return cast(cast(bits, is_wide ? TypeKind::U64 : TypeKind::U32), TypeKind::U64);
}

Type array_of_words(std::size_t count, Types& types) {
  return types.array(types.simple(TypeKind::U64), types.value(count, types.usize()));
}

bool assigns_result(const ir::Stmt& stmt) {
  return stmt.kind == ir::StmtKind::Assign && ir::is_local(stmt.target(), 0);
}

}  // namespace

void return_words(ir::Function& key, const ir::Stmt& hint, Types& types, ir::Block& out) {
  std::vector<ir::Expr> words;
  add_scalars(add_temporary(key, hint.value().operands[0], hint.span, out), words);
  words.resize(std::min<std::size_t>(words.size(), poly::device::kMostKeyWords - 1));
  for (ir::Expr& word : words) word = ordered_bits(std::move(word), key, hint.span, types, out);
  const Type type = array_of_words(words.size(), types);
  out.push_back(
      stmt_like(hint, ir::StmtKind::Assign, list_of(ir::local(key, 0), ir::aggregate(type, std::move(words)))));
  out.push_back(stmt_like(hint, ir::StmtKind::Return));
}

bool gives_words(const ir::Stmt& stmt) { return assigns_result(stmt) && stmt.value().op == ir::Op::Aggregate; }

std::uint32_t widen_result(ir::Function& key, Types& types) {
  std::size_t hints = 0;
  std::size_t count = 0;
  ir::for_each_stmt(key.body, [&](const ir::Stmt& stmt) {
    if (!gives_words(stmt)) return;
    ++hints;
    count = std::max(count, stmt.value().operands.size());
  });
  if (hints > 1) ++count;
  const Type type = key.locals[0].type = array_of_words(count, types);
  std::uint64_t number = 0;
  ir::for_each_stmt(key.body, [&](ir::Stmt& stmt) {
    if (!assigns_result(stmt)) return;
    std::vector<ir::Expr> words;
    if (gives_words(stmt)) words = std::move(stmt.value().operands);
    if (!words.empty() && hints > 1) words.insert(words.begin(), ir::constant(type->element(), ++number));
    words.resize(count, ir::constant(type->element(), 0));
    stmt.operands = list_of(ir::local(key, 0), ir::aggregate(type, std::move(words)));
  });
  return static_cast<std::uint32_t>(count);
}

}  // namespace polyc::middle::plan
