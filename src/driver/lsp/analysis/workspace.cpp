#include "driver/lsp/analysis/workspace.h"

#include <algorithm>
#include <array>
#include <system_error>

#include "base/support/unicode.h"
#include "base/system/files.h"
#include "driver/lsp/analysis/tokens.h"
#include "driver/lsp/protocol/failure.h"
#include "driver/lsp/protocol/uri.h"

namespace polyc::lsp {
namespace {

namespace fs = std::filesystem;

std::optional<std::string> read_from_disk(const std::string& path) {
  std::error_code ignored;
  if (!path.starts_with('/') || !fs::is_regular_file(path, ignored)) return std::nullopt;
  try {
    std::optional<std::string> text = read_source(path);
    // An editor leaves it out of its positions.
    if (text) text = std::string(without_byte_order_mark(*text));
    return text;
  } catch (const SystemError&) {
    return std::nullopt;
  }
}

/// A quick test, which spares most files a parse.
bool may_declare_module(std::string_view text, std::string_view name) {
  for (std::size_t at = text.find("mod"); at != std::string_view::npos; at = text.find("mod", at + 1)) {
    std::string_view rest = text.substr(at + 3);
    rest.remove_prefix(std::min(rest.find_first_not_of(" \t\r\n"), rest.size()));
    if (rest.starts_with("r#")) rest.remove_prefix(2);
    if (rest.starts_with(name) && rest.size() > name.size() && !is_name_part(rest[name.size()])) return true;
  }
  return false;
}

}  // namespace

void Workspace::update(Snapshot snapshot) {
  if (snapshot.disk_revision != snapshot_.disk_revision) declarers_.clear();
  const bool has_closed = std::ranges::any_of(
      snapshot_.documents, [&](const auto& open) { return !snapshot.documents.contains(open.first); });
  snapshot_ = std::move(snapshot);
  std::erase_if(programs_, [&](const auto& entry) {
    const auto& [root, program] = entry;
    return !program.cautious || (has_closed && document(root) == nullptr) || !program.cautious->is_current(reader());
  });
}

const Document* Workspace::document(const std::string& path) const {
  const auto found = snapshot_.documents.find(path);
  return found != snapshot_.documents.end() ? found->second.get() : nullptr;
}

FileReader Workspace::reader() const {
  return [this](const std::string& path) {
    const Document* open = document(path);
    return open != nullptr ? open->text : read_from_disk(path);
  };
}

const std::vector<std::string>& Workspace::declarers_on_disk(const fs::path& folder, const std::string& module) {
  const auto [entry, is_new] = declarers_.try_emplace({folder.string(), module});
  if (!is_new) return entry->second;
  std::error_code error;
  for (fs::directory_iterator file(folder, error); file != fs::directory_iterator(); file.increment(error)) {
    if (file->path().extension() != ".poly") continue;
    if (may_declare_module(read_from_disk(file->path()).value_or(""), module)) entry->second.push_back(file->path());
  }
  return entry->second;
}

/// A root that loads `a/b/c.poly` lies beside it and declares `c`, or beside `b` and declares that, and so on up.
std::vector<std::string> Workspace::possible_parents(const std::string& path) {
  std::vector<std::string> found;
  if (!path.starts_with('/') || !path.ends_with(".poly")) return found;
  fs::path module = path;
  module = module.filename() == "mod.poly" ? module.parent_path() : module.replace_extension();
  for (; is_name(spelled(module.filename())); module = module.parent_path()) {
    for (const auto& [other, open] : snapshot_.documents) {
      const bool is_beside = fs::path(other).parent_path() == module.parent_path();
      if (is_beside && may_declare_module(open->text, module.filename().string())) found.push_back(other);
    }
    for (const std::string& other : declarers_on_disk(module.parent_path(), module.filename())) {
      if (document(other) == nullptr) found.push_back(other);
    }
  }
  std::erase(found, path);
  return found;
}

std::vector<std::string> Workspace::roots_of(const std::string& path) {
  std::vector<std::string> loaders = possible_parents(path);
  std::erase_if(loaders, [&](const std::string& root) { return !analysis(root).find_file(path); });
  std::vector<std::string> roots;
  for (const std::string& loader : loaders) {
    const auto loads_it = [&](const std::string& other) {
      return other != loader && analysis(other).find_file(loader);
    };
    if (std::ranges::none_of(loaders, loads_it)) roots.push_back(loader);
  }
  std::ranges::sort(roots, {}, [&](const std::string& root) { return std::pair(document(root) == nullptr, root); });
  if (roots.empty()) roots.push_back(path);
  return roots;
}

Analysis& Workspace::analysis(const std::string& root) {
  std::unique_ptr<Analysis>& cautious = programs_[root].cautious;
  if (!cautious) cautious = std::make_unique<Analysis>(root, reader(), Recovery::Cautious);
  return *cautious;
}

FileView Workspace::view(const std::string& root, const std::string& path) {
  const bool is_broken = analysis(root).has_syntax_errors();
  Program& program = programs_[root];
  if (is_broken && !program.hopeful) program.hopeful = std::make_unique<Analysis>(root, reader(), Recovery::Hopeful);
  Analysis& best = is_broken ? *program.hopeful : *program.cautious;

  std::optional<FileId> library_file;
  for (const SourceFile& file : best.sources().files()) {
    if (file.is_library && path == library_folder_ + '/' + file.path) library_file = file.id;
  }
  const std::optional<FileId> file = library_file ? library_file : best.find_file(path);
  if (!file) throw RequestFailure(ErrorCode::RequestFailed, fmt::format("`{}` is not a file of a program", path));
  if (!program.indices.contains(library_file)) program.indices[library_file] = index_names(best, library_file);
  return {best, program.indices[library_file], *file};
}

FileView Workspace::view(const std::string& path) {
  // An empty program has the library too.
  return view(is_library_copy(path) ? "" : roots_of(path).front(), path);
}

std::string Workspace::uri_of(const SourceFile& file) const {
  const std::string path = file.is_library ? library_folder_ + '/' + file.path : file.path;
  if (file.is_library && !fs::exists(path)) write_files(std::array{OutputFile{path, file.text}});
  const Document* open = document(path);
  return open != nullptr ? open->uri : uri_of_path(path);
}

}  // namespace polyc::lsp
