#pragma once

#include "front/instantiate/instantiator.h"

namespace polyc::instantiate {

/// Of one overload, whose function is complete, without how they are joined.
std::vector<ir::KernelParam> kernel_params(Context& context, const KernelDecl& kernel, const TypeList& args);

struct Context;

/// Copies the kernels or the tests, and all that they reach, into a module of their own. The copies check the tags that
/// the host may have stored, which isn't known while constants are still being evaluated.
ir::Module build_module(Context& context, Instantiator::Roots roots, const KernelOptions& defaults);

}  // namespace polyc::instantiate
