#include "opt/passes.h"

namespace polyc::opt {

void plan_kernels(ir::Module& module, const std::map<std::string, Plan>& forced, Types& /*types*/,
                  Diagnostics& /*diagnostics*/) {
  for (ir::Kernel& kernel : module.kernels) {
    const KernelOptions& asked = kernel.asked;
    const auto found = forced.find(kernel.overload_name());
    kernel.plan = found != forced.end() ? found->second
                                        : Plan{asked.schedule == Schedule::Split ? Schedule::Split : Schedule::Merged,
                                               0, asked.block.value_or(Plan().block), asked.cells.value_or(1)};
    kernel.plan.tile = 0;
  }
}

}  // namespace polyc::opt
