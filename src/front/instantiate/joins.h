// The functions by which a launch joins what its cells leave in a parameter.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/ir/module.h"
#include "front/declare/items.h"

namespace polyc::instantiate {

struct Context;

/// As the host knows it.
std::string param_name(const ir::Function& kernel, std::size_t index);

/// Gives the function to call for an instance.
using Callees = std::function<const ir::Function&(const Instance&)>;

/// For the parameter `index` of an overload. Adds the functions to `made`, callees first.
ir::Joining make_joining(Context& context, const KernelDecl& kernel, const TypeList& args, std::size_t index,
                         const Callees& callees, std::vector<std::unique_ptr<ir::Function>>& made);

/// A copy of the kernel's function that first gives its joined parameters the values that a cell starts with. A call
/// from Poly doesn't.
std::unique_ptr<ir::Function> with_starting_values(const ir::Kernel& kernel);

/// Instantiates what the overload's joins call, and reports a value that is too large or has no size. False if an
/// instance has errors.
bool check_joins(Context& context, const KernelDecl& kernel, const TypeList& args);

}  // namespace polyc::instantiate
