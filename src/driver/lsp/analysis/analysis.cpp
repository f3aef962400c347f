#include "driver/lsp/analysis/analysis.h"

#include <algorithm>
#include <exception>

#include "back/headers/links.h"
#include "driver/compile/reported.h"

namespace polyc::lsp {

Analysis::Analysis(const std::string& root, const FileReader& read, Recovery recovery)
    : read_([this, read](const std::string& path) { return files_read_[path] = read(path); }) {
  program_ = parse_program(root, read_(root).value_or(""), read_, sources_, raised_, recovery);
  has_syntax_errors_ = raised_.has_errors();
}

bool Analysis::is_current(const FileReader& read) const {
  return std::ranges::all_of(files_read_, [&](const auto& file) { return read(file.first) == file.second; });
}

std::optional<FileId> Analysis::find_file(const std::string& path) const {
  for (const SourceFile& file : sources_.files()) {
    if (!file.is_library && file.path == path) return file.id;
  }
  return std::nullopt;
}

Stages& Analysis::stages() {
  if (!stages_) stages_ = std::make_unique<Stages>(*program_, options_, raised_, &survey_);
  return *stages_;
}

void Analysis::check() {
  if (reported_) return;
  try {
    headers::resolve_links(items().defs(), sources_, read_, raised_);
    std::string dump;
    stages().check_items(dump);
    if (!raised_.has_errors()) stages().instantiator.check_instances();
    if (!raised_.has_errors()) stages().check_plans(sources_);
  } catch (const std::exception& failure) {
    internal_error_ = failure.what();
  }
  reported_ = reported(raised_, sources_, options_);
}

void Analysis::check_around(Span span) {
  for (const Def* def : items().defs()) {
    if (def->item == nullptr || !overlaps(def->item->span, span)) continue;
    const auto* function = def->as<FnDef>();
    for (VariantIndex variant = 0; variant < (function != nullptr ? function->body_count() : 1); ++variant) {
      items().written_types(*def, variant);
    }
    bodies(*def);
  }
}

void Analysis::probe(Span cursor) {
  survey_.cursor = cursor;
  check_around(cursor);
}

std::vector<const Body*> Analysis::bodies(const Def& owner) {
  std::vector<const Body*> found;
  for (VariantIndex variant = 0; variant < written_bodies(owner); ++variant) {
    found.push_back(&checker().body(owner, variant));
  }
  return found;
}

const std::vector<Diagnostic>& Analysis::diagnostics() {
  check();
  return *reported_;
}

bool Analysis::has_errors() {
  return std::ranges::count(diagnostics(), Severity::Error, &Diagnostic::severity) != 0 || internal_error_;
}

const std::vector<explain::Divergence>& Analysis::divergence() {
  if (!divergence_) {
    divergence_.emplace();
    if (!has_errors()) divergence_ = stages().find_divergence(sources_);
  }
  return *divergence_;
}

const std::vector<KernelReport>& Analysis::kernels() {
  if (!kernels_) {
    kernels_.emplace();
    if (!has_errors()) kernels_ = stages().report_kernels(sources_);
  }
  return *kernels_;
}

}  // namespace polyc::lsp
