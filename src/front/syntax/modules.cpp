// Finds and parses the files of modules.
#include "front/syntax/modules.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "front/syntax/codes.h"
#include "front/syntax/limits.h"
#include "front/syntax/tree/builder.h"

namespace polyc::syntax {
namespace {

/// Folders that are links to their parents would give modules without end.
constexpr std::size_t kMaxModuleFiles = 4'096;

class ModuleFiles {
 public:
  ModuleFiles(const FileReader& read, ast::Program& program, Sources& sources, Diagnostics& diagnostics,
              Recovery recovery)
      : read_(read), program_(program), sources_(sources), diagnostics_(diagnostics), recovery_(recovery) {}

  void parse(const SourceFile& file, ModuleScope scope, ast::Item& module) {
    TokenList tokens = tokenize(file, diagnostics_);
    tokens.is_hopeful = recovery_ == Recovery::Hopeful;
    const ParseTree tree = parse_tokens(tokens, diagnostics_);
    const ModuleLoader loader = [this](ast::Item& child, const ModuleScope& parent) { load(child, parent); };
    open_.push_back(&file);
    Builder(tokens, std::move(scope), loader, program_, diagnostics_).file(ParseNode(tree, 0, 1), module);
    open_.pop_back();
  }

 private:
  void load(ast::Item& module, const ModuleScope& parent) {
    const ast::Name& name = module.name;
    const ModuleScope scope{parent.directory + name.text + '/', parent.lints, parent.depth + 1};
    if (scope.depth > kMaxNesting) return report_limit(diagnostics_, Limit::Nesting, name.span);
    if (++file_count_ == kMaxModuleFiles + 1) {
      diagnostics_.error(codes::kLimit, name.span, "this module is past the limit of 4,096 files")
          .help("look for a folder that is a link to one around it");
    }
    if (file_count_ > kMaxModuleFiles) return;

    const std::string beside = parent.directory + name.text + ".poly";
    const std::string inside = scope.directory + "mod.poly";
    std::optional<std::string> text = read_(beside);
    std::optional<std::string> inside_text = read_(inside);
    const std::string& path = text ? beside : inside;
    if (text && inside_text) {
      diagnostics_
          .error(codes::kAmbiguousModule, name.span, "the module `{}` has two files, `{}` and `{}`", name.text, beside,
                 inside)
          .help("remove or rename one of them");
    } else if (!text && !inside_text) {
      diagnostics_.error(codes::kMissingModule, name.span, "file not found for the module `{}`", name.text)
          .help(fmt::format("create `{}` or `{}`", beside, inside));
    } else if (std::ranges::find(open_, path, &SourceFile::path) != open_.end()) {
      diagnostics_.error(codes::kModuleFile, name.span, "circular modules: `{}` would contain itself", path)
          .help("to reach the items of the root file, write `use crate::…`");
    } else {
      parse(sources_.add(path, std::move(text ? *text : *inside_text), open_.back()->is_library), scope, module);
    }
  }

  const FileReader& read_;
  ast::Program& program_;
  Sources& sources_;
  Diagnostics& diagnostics_;
  Recovery recovery_;
  std::vector<const SourceFile*> open_;
  std::size_t file_count_ = 0;
};

}  // namespace

const ast::Item* parse_root(const SourceFile& root, const FileReader& read, ast::Program& program, Sources& sources,
                            Diagnostics& diagnostics, Recovery recovery) {
  ast::Item& module = program.items.emplace_back();
  module.id = program.next_id++;
  module.span = {root.id, 0, static_cast<std::uint32_t>(root.text.size())};
  module.name.span = {root.id, 0, 0};
  module.visibility.kind = ast::Visibility::Kind::Public;
  const ModuleScope scope{.directory = root.path.substr(0, root.path.rfind('/') + 1)};
  ModuleFiles(read, program, sources, diagnostics, recovery).parse(root, scope, module);
  return &module;
}

}  // namespace polyc::syntax
