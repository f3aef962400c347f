#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "driver/compile/stages.h"
#include "front/declare/survey.h"
#include "front/syntax/parse.h"

namespace polyc::lsp {

/// One program, with the compiler's stages kept alive. It is parsed at once, and checked as far as it is asked to.
class Analysis {
 public:
  /// `read` gives the root too, and is kept for what `#[link]` names.
  Analysis(const std::string& root, const FileReader& read, Recovery recovery);
  Analysis(const Analysis&) = delete;
  Analysis& operator=(const Analysis&) = delete;

  /// Whether `read` still gives what it gave then.
  bool is_current(const FileReader& read) const;
  bool has_syntax_errors() const { return has_syntax_errors_; }
  const Sources& sources() const { return sources_; }
  const ast::Program& program() const { return *program_; }
  /// One of the user's files.
  std::optional<FileId> find_file(const std::string& path) const;

  /// Does all that `polyc check` does, once.
  void check();
  /// Checks only the items that hold some of `span`.
  void check_around(Span span);
  /// The same, and has the survey gather what could replace the name at `cursor`. Nothing may have been checked yet.
  void probe(Span cursor);

  Items& items() { return stages().items; }
  Checker& checker() { return stages().checker; }
  const Survey& survey() const { return survey_; }
  /// By variant. None if `owner` has no body.
  std::vector<const Body*> bodies(const Def& owner);

  const std::vector<Diagnostic>& diagnostics();
  /// Set if the compiler itself failed. What it had found by then is kept.
  const std::optional<std::string>& internal_error() const { return internal_error_; }
  bool has_errors();
  /// Empty if the program has errors.
  const std::vector<explain::Divergence>& divergence();
  /// Likewise. It runs all the passes.
  const std::vector<KernelReport>& kernels();

 private:
  Stages& stages();

  CompileOptions options_{.goal = Goal::Diagnostics, .with_tests = true};
  std::map<std::string, std::optional<std::string>> files_read_;
  FileReader read_;
  Sources sources_;
  Diagnostics raised_;
  std::unique_ptr<ast::Program> program_;
  bool has_syntax_errors_ = false;
  Survey survey_;
  std::unique_ptr<Stages> stages_;
  std::optional<std::vector<Diagnostic>> reported_;
  std::optional<std::string> internal_error_;
  std::optional<std::vector<explain::Divergence>> divergence_;
  std::optional<std::vector<KernelReport>> kernels_;
};

/// Whether the cursor at `offset` is in `span`, or at either end of it.
inline bool touches(Span span, FileId file, std::uint32_t offset) {
  return span.file == file && span.begin <= offset && offset <= span.end;
}

inline bool overlaps(Span first, Span second) {
  return first.file == second.file && first.begin <= second.end && second.begin <= first.end;
}

}  // namespace polyc::lsp
