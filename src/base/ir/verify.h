// Checks what `ir.h` promises. A breach throws an `InternalError` that names the `pass` and shows the statement.
#pragma once

#include <string_view>

#include "base/ir/module.h"

namespace polyc::ir {

void verify(const Function& function, Form form, std::string_view pass);
void verify(const Module& module, Form form, std::string_view pass);

}  // namespace polyc::ir
