// polyc check FILE
#include "driver/cli/commands.h"
#include "driver/cli/compile_file.h"

namespace polyc::cli {

ExitStatus check(const Arguments& arguments) { return compile_with_tests(arguments, Goal::Diagnostics); }

}  // namespace polyc::cli
