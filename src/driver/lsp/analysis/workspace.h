// The open documents over the files on disk, and the programs that they belong to.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "driver/lsp/analysis/name_index.h"
#include "driver/lsp/protocol/document.h"

namespace polyc::lsp {

/// One file of an analysed program.
struct FileView {
  Analysis& analysis;
  const NameIndex& index;
  FileId file;

  const Sources& sources() const { return analysis.sources(); }
  const std::string& text() const { return sources().file(file).text; }
};

class Workspace {
 public:
  /// Copies of the library's files are made under `library_folder`, for an editor to open.
  explicit Workspace(std::string library_folder) : library_folder_(std::move(library_folder)) {}

  /// Drops the analyses that `snapshot`, or a change on disk, has outdated. Nothing else ends an analysis.
  void update(Snapshot snapshot);
  /// Null unless it is open.
  const Document* document(const std::string& path) const;
  /// Gives the text of an open document, and else that of the file.
  FileReader reader() const;

  /// The root files of the programs that hold `path`, open ones first. It is its own if none loads it.
  std::vector<std::string> roots_of(const std::string& path);
  /// As the compiler sees it.
  Analysis& analysis(const std::string& root);
  /// With as much of a half-typed program as can be read. `root` must be one of the file's.
  FileView view(const std::string& root, const std::string& path);
  FileView view(const std::string& path);

  bool is_library_copy(const std::string& path) const { return path.starts_with(library_folder_ + '/'); }
  /// Makes the copy, if it is the library's.
  std::string uri_of(const SourceFile& file) const;

 private:
  struct Program {
    std::unique_ptr<Analysis> cautious;
    std::unique_ptr<Analysis> hopeful;
    std::map<std::optional<FileId>, NameIndex> indices;
  };

  std::vector<std::string> possible_parents(const std::string& path);
  const std::vector<std::string>& declarers_on_disk(const std::filesystem::path& folder, const std::string& module);

  std::string library_folder_;
  Snapshot snapshot_;
  std::map<std::string, Program> programs_;  ///< By root.
  std::map<std::pair<std::string, std::string>, std::vector<std::string>> declarers_;
};

}  // namespace polyc::lsp
