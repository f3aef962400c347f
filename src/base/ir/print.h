// The IR as text for people, in any of its forms. It tolerates the faults that the verifier reports.
#pragma once

#include <string>

#include "base/ir/module.h"

namespace polyc::ir {

std::string print(const Module& module);
std::string print(const Function& function);
/// One line, without the statements inside it.
std::string print_head(const Function& function, const Stmt& stmt);
std::string print(const Function& function, const Expr& expr);

}  // namespace polyc::ir
