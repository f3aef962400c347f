#include "middle/plan/groups.h"

#include <algorithm>
#include <utility>

#include "base/ir/build.h"
#include "base/ir/queries.h"
#include "base/ir/rewrite.h"
#include "middle/plan/key.h"

namespace polyc::middle::plan {
namespace {

/// Each group leaves one more of a tile's warps mixed. Variants past this many share groups.
constexpr std::uint32_t kMaxGroups = 32;

}  // namespace

Groups::Groups(ir::Function& key)
    : key_(key), last_call_(ir::local(key, ir::add_local(key, {"group", key.result_type(), {}, key.span}))) {
  note_call(nullptr, key.span, key.body);
}

std::uint32_t Groups::count() const { return std::min(static_cast<std::uint32_t>(groups_.size()), kMaxGroups); }

void Groups::choose(const ir::Function* variant, Span span, ir::Block& out) {
  return_group(key_, group_of(variant), span, out);
}

std::size_t Groups::note_call(const ir::Function* variant, Span span, ir::Block& out) {
  const ir::Expr number = ir::constant(last_call_.type, noted_calls_.size());
  out.push_back({.kind = ir::StmtKind::Assign, .span = span, .operands = {last_call_, number}});
  noted_calls_.push_back(variant);
  return number.bits();
}

void Groups::finish(const std::set<std::size_t>& last_calls) {
  rewrite_stmts(key_.body, [&](ir::Stmt& stmt, ir::Block& out) {
    if (stmt.kind == ir::StmtKind::Assign && ir::are_alike(stmt.target(), last_call_)) {
      const std::size_t call = stmt.value().bits();
      if (last_calls.size() == 1 || !last_calls.contains(call)) return;
      stmt.value() = ir::constant(last_call_.type, group_of(noted_calls_[call]));
    }
    out.push_back(std::move(stmt));
  });
  if (last_calls.empty()) return;
  if (last_calls.size() == 1) return choose(noted_calls_[*last_calls.begin()], key_.span, key_.body);
  key_.body.push_back({.kind = ir::StmtKind::Assign, .span = key_.span, .operands = {ir::local(key_, 0), last_call_}});
  key_.body.push_back({.kind = ir::StmtKind::Return, .span = key_.span});
}

std::uint32_t Groups::group_of(const ir::Function* variant) {
  return groups_.try_emplace(variant, groups_.size() % kMaxGroups).first->second;
}

}  // namespace polyc::middle::plan
