// The foreign functions of a module, which its device code only declares.
#pragma once

#include <string>
#include <vector>

#include "back/emit/device_code.h"
#include "back/emit/writer.h"
#include "base/ir/module.h"
#include "base/model/foreign.h"
#include "base/support/source.h"

namespace polyc::emit {

struct ForeignFunction {
  const ir::Function* function = nullptr;
  const ForeignDef* def = nullptr;
};

/// In the module's order.
std::vector<ForeignFunction> foreign_functions(const ir::Module& module, Language language);

/// The name of a function that `root` reaches and the CPU lacks; empty if there is none.
std::string device_only_callee(const ir::Kernel& kernel);

/// The namespace that holds the device code.
struct CodeScope {
  std::string open;
  std::string close;
};

/// Includes the headers and defines the functions. It comes after the device code, which no macro of theirs can spoil.
void print_foreign_functions(Writer& out, const ir::Module& module, DeviceCode& code, Target target,
                             const CodeScope& scope);

/// The names of the parameters of the definition that `open_definition` starts.
std::vector<std::string> open_definition(Writer& out, const ir::Function& function, DeviceCode& code, Target target);

}  // namespace polyc::emit
