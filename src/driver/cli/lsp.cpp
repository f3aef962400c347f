// polyc lsp
#include "driver/cli/commands.h"
#include "driver/lsp/serve.h"

namespace polyc::cli {

ExitStatus serve_editor() { return lsp::serve(POLYC_VERSION) ? ExitStatus::Success : ExitStatus::UserError; }

}  // namespace polyc::cli
