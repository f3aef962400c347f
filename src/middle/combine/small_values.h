// Which few values an index or an ordering can have, where only constants and counted loops lead to it.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/ir/ir.h"
#include "base/ir/usage.h"

namespace polyc::middle::combine {

/// Of a folded function, whose statements must stay where they are. A local may have whatever is stored in it anywhere.
class SmallValues {
 public:
  explicit SmallValues(const ir::Function& function);

  struct Range {
    std::uint64_t least = 0;
    std::uint64_t most = 0;
  };

  /// Of an integer or a `bool`, or of the tag of an enum.
  std::optional<Range> of(const ir::Expr& expr, int depth = 0) const;
  /// What `expr` is a copy of, through locals that are written once. Null if that is a parameter that may change.
  const ir::Expr* origin_of(const ir::Expr& expr) const;

 private:
  std::optional<Range> of_local(ir::LocalId id, int depth) const;
  std::optional<Range> of_store(const ir::Stmt& store, int depth) const;
  std::optional<Range> of_operator(const ir::Expr& expr, int depth) const;

  const ir::Function& function_;
  std::vector<ir::LocalUsage> usage_;
  std::vector<std::vector<const ir::Stmt*>> stores_;  ///< To all of each local.
};

}  // namespace polyc::middle::combine
