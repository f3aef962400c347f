#include "front/syntax/parse.h"

#include <utility>

#include "front/syntax/archive.h"
#include "front/syntax/modules.h"

namespace polyc {

std::unique_ptr<ast::Program> parse_program(const std::string& root_path, std::string root_text, const FileReader& read,
                                            Sources& sources, Diagnostics& diagnostics, Recovery recovery) {
  auto program = std::make_unique<ast::Program>();
  const SourceFile& root = sources.add(root_path, std::move(root_text));
  program->library = syntax::read_archive(syntax::library_archive(), *program, sources);
  program->root = syntax::parse_root(root, read, *program, sources, diagnostics, recovery);
  return program;
}

}  // namespace polyc
