#pragma once

#include "base/ir/ir.h"
#include "front/check/traits.h"
#include "front/declare/items.h"

namespace polyc::borrow {

/// The body that is being checked.
struct Subject {
  Traits& traits;
  const ir::Function& function;
  /// The function or constant, which for a closure is the one around it.
  Environment environment;
  /// Whether it is a value that the owner borrows for `'static`, and not the owner's own body.
  bool is_promoted = false;

  /// In a closure, this local is the closure itself or a reference to it.
  static constexpr ir::LocalId kClosureSelf = 1;

  Items& items() const { return traits.items(); }
  Diagnostics& diagnostics() const { return items().diagnostics(); }
  const ClosureDef* closure() const { return function.source.def->as<ClosureDef>(); }
  const ir::Local& local(ir::LocalId id) const { return function.locals[id]; }
  bool is_param(ir::LocalId id) const { return id >= 1 && id <= function.param_count; }
  bool is_temporary(ir::LocalId id) const { return id > function.param_count && local(id).name.empty(); }
};

}  // namespace polyc::borrow
