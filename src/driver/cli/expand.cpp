// polyc expand FILE
#include "driver/cli/commands.h"
#include "driver/cli/compile_file.h"

namespace polyc::cli {

ExitStatus expand(const Arguments& arguments) {
  CompileOptions options = arguments.options;
  options.with_tests = true;
  if (options.goal == Goal::Code) options.goal = Goal::Rust;
  return compile_file(arguments, options) ? ExitStatus::Success : ExitStatus::UserError;
}

}  // namespace polyc::cli
