// polyc expand FILE
#include "driver/cli/commands.h"
#include "driver/cli/compile_file.h"

namespace polyc::cli {

ExitStatus expand(const Arguments& arguments) { return compile_with_tests(arguments, Goal::Rust); }

}  // namespace polyc::cli
