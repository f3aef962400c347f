#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "base/ir/build.h"
#include "base/ir/queries.h"
#include "base/ir/rewrite.h"
#include "base/ir/usage.h"
#include "middle/passes.h"

namespace polyc::middle {
namespace {

using ir::Expr;
using ir::Op;
using ir::Stmt;
using ir::StmtKind;

constexpr std::uint64_t kMaxTableLength = 64;
constexpr std::uint64_t kMaxTableEntry = 255;
/// Fewer arms than this are one conditional move.
constexpr std::size_t kLeastTabulatedArms = 3;

/// The statement that is all of `arm`, if it only assigns a small constant to a local, or returns one.
const Stmt* constant_result(const ir::Arm& arm) {
  if (arm.body.size() != 1 || arm.body[0].operands.empty()) return nullptr;
  const Stmt& only = arm.body[0];
  const Expr& value = only.operands.back();
  const bool gives = only.kind == StmtKind::Return || (only.kind == StmtKind::Assign && only.target().op == Op::Local);
  if (!gives || value.op != Op::Constant) return nullptr;
  const bool is_small =
      value.type->is(TypeKind::Variant) || (value.type->is(TypeKind::U32) && value.bits() <= kMaxTableEntry);
  return is_small ? &only : nullptr;
}

std::optional<Stmt> tabulated(const Stmt& choice, Types& types) {
  const Expr& selector = choice.selector();
  const bool is_narrow = selector.type->is_unsigned() && selector.type->bits() <= 32;
  if (!is_narrow || !ir::is_exhaustive(choice)) return std::nullopt;

  const Stmt* model = nullptr;
  std::vector<const Expr*> entries;
  std::size_t arms = 0;
  for (const ir::Arm& arm : choice.arms) {
    if (arm.values.empty() && !arm.body.empty() && arm.body[0].kind == StmtKind::Unreachable) continue;
    const Stmt* result = constant_result(arm);
    if (result == nullptr || (model != nullptr && result->kind != model->kind)) return std::nullopt;
    if (model != nullptr && result->kind == StmtKind::Assign && !ir::are_alike(result->target(), model->target())) {
      return std::nullopt;
    }
    model = result;
    ++arms;
    for (const Expr& value : arm.values) {
      if (value.bits() >= kMaxTableLength) return std::nullopt;
      entries.resize(std::max<std::size_t>(entries.size(), value.bits() + 1));
      entries[value.bits()] = &result->operands.back();
    }
    if (arm.values.empty()) entries.push_back(nullptr);
  }
  if (arms < kLeastTabulatedArms) return std::nullopt;

  // The last arm fills the gaps, and its entry stands for all larger values too.
  const Expr& rest = model->operands.back();
  Expr table = ir::make(Op::Aggregate, types.array(rest.type, types.value(entries.size(), types.usize())));
  for (const Expr* entry : entries) table.operands.push_back(entry != nullptr ? *entry : rest);
  const Type index_type = types.simple(TypeKind::U32);
  Expr index =
      selector.type == index_type && selector.op != Op::Tag ? selector : ir::make(Op::Cast, index_type, {selector});
  index = ir::intrinsic(ir::Intrinsic::min, index_type,
                        list_of(std::move(index), ir::constant(index_type, entries.size() - 1)));

  Stmt result = stmt_like(choice, model->kind, model->operands);
  result.operands.back() = ir::make(Op::Index, rest.type, list_of(std::move(table), std::move(index)));
  return result;
}

/// `choice`, with `next` as its last arm, if that is where the values that it doesn't name go.
std::optional<Stmt> with_default(const Stmt& choice, const Stmt& next) {
  if (next.kind != StmtKind::Return || (ir::is_exhaustive(choice) && !choice.arms.back().body.empty()))
    return std::nullopt;
  if (std::ranges::any_of(choice.arms,
                          [](const ir::Arm& arm) { return !arm.values.empty() && constant_result(arm) == nullptr; })) {
    return std::nullopt;
  }
  Stmt whole = choice;
  if (!ir::is_exhaustive(whole)) whole.arms.emplace_back();
  whole.arms.back().body = {next};
  return whole;
}

void tabulate_in(ir::Block& block, Types& types) {
  for (std::size_t i = 0; i < block.size(); ++i) {
    for (ir::Arm& arm : block[i].arms) tabulate_in(arm.body, types);
    if (block[i].kind != StmtKind::Switch) continue;
    const std::optional<Stmt> whole = i + 1 < block.size() ? with_default(block[i], block[i + 1]) : std::nullopt;
    std::optional<Stmt> lookup = tabulated(whole ? *whole : block[i], types);
    if (!lookup) continue;
    block[i] = std::move(*lookup);
    if (whole) block.resize(i + 1);
  }
}

}  // namespace

void tabulate_switches(ir::Module& module, Types& types) {
  for (const auto& function : module.functions) tabulate_in(function->body, types);
}

}  // namespace polyc::middle
