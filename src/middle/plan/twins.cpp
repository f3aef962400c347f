#include <memory>

#include "middle/passes.h"
#include "middle/simplify/passes.h"

namespace polyc::middle {

void drop_needless_twins(ir::Module& module) {
  bool has_unused_code = false;
  for (ir::Kernel& kernel : module.kernels) {
    if (kernel.twin == nullptr || kernel.cut || kernel.plan.tile != 0) continue;
    has_unused_code |= kernel.function != kernel.twin->function;
    kernel.function = kernel.twin->function;
    kernel.plan = kernel.twin->plan;
    kernel.can_copy_code = kernel.twin->can_copy_code;
    kernel.twin = nullptr;
  }
  if (has_unused_code) remove_unused_items(module);
}

}  // namespace polyc::middle
