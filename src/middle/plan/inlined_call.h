// A call that a key has inlined, with what is known of the function that it was copied from.
#pragma once

#include <unordered_map>

#include "base/ir/ir.h"
#include "middle/analysis/uniformity.h"

namespace polyc::middle::plan {

class InlinedCall {
 public:
  /// `call` is a concrete statement of `key`, and `uniformity` is that of its callee.
  InlinedCall(ir::Function& key, const ir::Stmt& call, const Uniformity& uniformity);

  const ir::Block& stmts() const { return stmts_; }
  // These take one of those, at any depth.
  bool condition_varies(const ir::Stmt& stmt) const { return uniformity_.condition_varies(*originals_.at(&stmt)); }
  bool rounds_vary(const ir::Stmt& loop) const { return uniformity_.rounds_vary(*originals_.at(&loop)); }
  const Uniformity& in_callee_of(const ir::Stmt& call) const {
    return uniformity_.in_callee(originals_.at(&call)->value());
  }

 private:
  void pair(const ir::Block& copy, const ir::Block& original);

  const Uniformity& uniformity_;
  ir::Block stmts_;
  std::unordered_map<const ir::Stmt*, const ir::Stmt*> originals_;
};

}  // namespace polyc::middle::plan
