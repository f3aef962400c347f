// polyc explain FILE
#include <utility>

#include "cli/commands.h"
#include "cli/compile_file.h"
#include "cli/files.h"
#include "explain/listing.h"

namespace polyc::cli {

ExitStatus explain_file(const Arguments& arguments) {
  CompileOptions options = arguments.options;
  if (options.goal == Goal::Code) options.goal = Goal::Divergence;
  const auto compilation = compile_file(arguments, options);
  if (!compilation) return ExitStatus::UserError;

  StyledText out(wants_color(arguments.color, stdout));
  explain::write_listings(out, compilation->divergence, compilation->sources);
  print(stdout, std::move(out).take());
  return ExitStatus::Success;
}

}  // namespace polyc::cli
