#include "driver/lsp/features/rename.h"

#include <algorithm>
#include <filesystem>
#include <ranges>
#include <tuple>
#include <vector>

#include "driver/lsp/analysis/tokens.h"
#include "driver/lsp/features/navigation.h"
#include "driver/lsp/protocol/failure.h"

namespace polyc::lsp {
namespace {

[[noreturn]] void refuse_rename(std::string_view name, const std::string& reason) {
  throw RequestFailure(ErrorCode::RequestFailed, fmt::format("can't rename `{}`: {}", name, reason));
}

std::string place_of(const Sources& sources, Span span) {
  const std::filesystem::path path = sources.file(span.file).path;
  return fmt::format("{}:{}", path.filename().string(), sources.locate(span).line);
}

/// What stops a declaration from taking another name, if anything does.
std::string_view obstacle_of(const Sources& sources, const Occurrence& declaration) {
  const Def* def = declaration.referent.def;
  if (def == nullptr || declaration.referent.kind != Referent::Kind::Item) return {};
  if (def->kind == DefKind::Module && sources.text(def->item->span).ends_with(';')) {
    return "it is the name of the module's file too, so move the file and change the name by hand";
  }
  const bool is_foreign = def->kind == DefKind::Fn && written_bodies(*def) == 0 && def->parent->kind != DefKind::Trait;
  return is_foreign ? "it is defined in another language" : "";
}

/// Each mention of the name must be understood, since one that is not may be of what is being renamed.
void require_understood(const FileView& view, const Occurrence& subject, std::string_view name) {
  const Def* owner = subject.referent.kind == Referent::Kind::Variable ? subject.owner : nullptr;
  for (const SourceFile& file : view.sources().files()) {
    if (file.is_library) continue;
    for (const Span mention : mentions_of(file, name)) {
      if (owner != nullptr && owner->item != nullptr && !overlaps(owner->item->span, mention)) continue;
      const std::span<const Occurrence> known = view.index.at(file.id, mention.begin);
      if (!known.empty() && known[0].span == mention) continue;
      refuse_rename(name,
                    fmt::format("the compiler can't tell what it means at {}, which has an error or is not compiled",
                                place_of(view.sources(), mention)));
    }
  }
}

/// `::[_]` and an enum pick a variant without writing its name, so code with errors may hide a tie.
void require_ties_known(const FileView& view, const std::set<Symbol>& family, std::string_view name) {
  if (!view.analysis.has_errors()) return;
  std::set<bool> sides;
  bool has_variant = false;
  for (const Occurrence& each : view.index.occurrences) {
    const bool is_variant = each.referent.kind == Referent::Kind::Variant;
    const bool is_case = each.referent.kind == Referent::Kind::Item && each.referent.def->kind == DefKind::Case;
    if (!each.is_declaration || !(is_variant || is_case) || name_at(view.sources(), each.span) != name) continue;
    sides.insert(family.contains(each.symbol));
    has_variant = has_variant || is_variant;
  }
  if (has_variant && sides.size() == 2) {
    refuse_rename(name, "while the program has errors, it is not known which variants of that name go together");
  }
}

/// The occurrences to change, in one program.
std::vector<const Occurrence*> renamed_occurrences(const FileView& view, const Occurrence& subject) {
  const Sources& sources = view.sources();
  const std::string_view name = name_at(sources, subject.span);
  if (!is_name(sources.text(subject.span))) refuse_rename(name, "it is a keyword or a number");
  if (subject.symbol == Symbol{}) refuse_rename(name, "it is built in");
  if (view.analysis.internal_error()) refuse_rename(name, "polyc failed on this program");

  // A name that differs from the declaration's comes from `use … as`, and only that changes.
  const bool is_alias = subject.symbol.begin != subject.symbol.end && name_at(sources, subject.symbol) != name;
  const std::set<Symbol> family = view.index.family(subject.symbol);
  for (const Symbol symbol : family) {
    if (sources.file(subject.span.file).is_library || (sources.file(symbol.file).is_library && !is_alias)) {
      refuse_rename(name, "it is, or must match, a name of the standard library");
    }
  }
  std::vector<const Occurrence*> found;
  for (const Occurrence& each : view.index.occurrences) {
    if (!family.contains(each.symbol) || name_at(sources, each.span) != name) continue;
    const std::string_view obstacle = each.is_declaration ? obstacle_of(sources, each) : "";
    if (!obstacle.empty()) refuse_rename(name, std::string(obstacle));
    found.push_back(&each);
  }
  require_understood(view, subject, name);
  require_ties_known(view, family, name);
  return found;
}

TextEdit edit_of(const Sources& sources, const Occurrence& use, const std::string& new_name) {
  const Span span = use.span;
  if (!use.shorthand_at) return {span.begin, span.end, new_name};
  const std::string_view old_name = sources.text(span);
  const std::string_view modifiers = sources.text({span.file, *use.shorthand_at, span.begin});
  const bool is_field = use.referent.kind == Referent::Kind::Field;
  return {*use.shorthand_at, span.end,
          fmt::format("{}: {}{}", is_field ? new_name : old_name, modifiers, is_field ? old_name : new_name)};
}

/// For each occurrence, the first with its meaning, or the library's declaration. A rename must not change that.
std::vector<std::pair<std::size_t, Symbol>> meanings(const Sources& sources, const NameIndex& index) {
  std::map<Symbol, std::size_t> first;
  std::vector<std::pair<std::size_t, Symbol>> found;
  for (const Occurrence& each : index.occurrences) {
    const bool is_library = sources.file(each.symbol.file).is_library;
    found.emplace_back(first.try_emplace(each.symbol, found.size()).first->second, is_library ? each.symbol : Symbol{});
  }
  return found;
}

void verify_rename(const FileView& before, const FileReader& read, const FileEdits& edits, std::string_view name) {
  const FileReader read_edited = [&](const std::string& path) {
    std::optional<std::string> text = read(path);
    if (const auto file = edits.find(path); file != edits.end() && text) {
      for (const TextEdit& edit : std::views::reverse(file->second))
        text->replace(edit.begin, edit.end - edit.begin, edit.text);
    }
    return text;
  };
  Analysis after(before.sources().file(0).path, read_edited, Recovery::Hopeful);
  std::multiset<std::string_view> old_errors;
  for (const Diagnostic& each : before.analysis.diagnostics()) old_errors.insert(each.code.id);
  for (const Diagnostic& each : after.diagnostics()) {
    if (each.severity == Severity::Error && !old_errors.extract(each.code.id)) {
      refuse_rename(
          name, fmt::format("it would cause an error at {}: {}", place_of(after.sources(), each.span), each.message));
    }
  }
  const auto old_meanings = meanings(before.sources(), before.index);
  const auto new_meanings = meanings(after.sources(), index_names(after));
  if (old_meanings == new_meanings) return;
  const auto at =
      static_cast<std::size_t>(std::ranges::mismatch(old_meanings, new_meanings).in1 - old_meanings.begin());
  const Span changed = before.index.occurrences[std::min(at, old_meanings.size() - 1)].span;
  refuse_rename(name, fmt::format("`{}` at {} would then mean something else", before.sources().text(changed),
                                  place_of(before.sources(), changed)));
}

const Occurrence& subject_at(const FileView& view, std::uint32_t offset) {
  const std::span<const Occurrence> uses = main_meanings(view, offset);
  if (uses.empty()) throw RequestFailure(ErrorCode::RequestFailed, "there is nothing here that can be renamed");
  return uses[0];
}

}  // namespace

Span prepare_rename(const FileView& view, std::uint32_t offset) {
  const Occurrence& subject = subject_at(view, offset);
  renamed_occurrences(view, subject);
  return subject.span;
}

FileEdits rename(Workspace& workspace, const std::string& path, std::uint32_t offset, const std::string& new_name) {
  const FileView start = workspace.view(path);
  const Occurrence& subject = subject_at(start, offset);
  const std::string name(name_at(start.sources(), prepare_rename(start, offset)));
  if (!is_name(new_name)) refuse_rename(name, fmt::format("`{}` is not a name, or is a keyword", new_name));
  if (new_name == name) return {};

  // What changes in a module that several programs load must change in each of them, and so on from there.
  using Site = std::tuple<std::string, std::string, std::uint32_t, bool>;  // Root, file, offset, whether a field.
  const auto site_of = [](const std::string& root, const Sources& sources, const Occurrence& use) {
    return Site{root, sources.file(use.span.file).path, use.span.begin, use.referent.kind == Referent::Kind::Field};
  };
  std::vector<Site> open{site_of(start.sources().file(0).path, start.sources(), subject)};
  std::set<Site> done;
  std::map<std::string, std::vector<std::string>> roots;
  std::set<std::string> touched;
  FileEdits edits;
  while (!open.empty()) {
    const Site site = open.back();
    open.pop_back();
    if (!done.insert(site).second) continue;
    const auto& [root, file, at, is_field] = site;
    touched.insert(root);
    const FileView view = workspace.view(root, file);
    const std::span<const Occurrence> uses = view.index.at(view.file, at);
    if (uses.empty()) refuse_rename(name, fmt::format("`{}` loads `{}` too, and has errors there", root, file));
    for (const Occurrence* use : renamed_occurrences(view, is_field ? uses.front() : uses.back())) {
      const std::string& holder = view.sources().file(use->span.file).path;
      edits[holder].insert(edit_of(view.sources(), *use, new_name));
      done.insert(site_of(root, view.sources(), *use));
      if (!roots.contains(holder)) roots[holder] = workspace.roots_of(holder);
      for (const std::string& other : roots[holder]) open.push_back(site_of(other, view.sources(), *use));
    }
  }
  for (const std::string& root : touched) verify_rename(workspace.view(root, root), workspace.reader(), edits, name);
  return edits;
}

}  // namespace polyc::lsp
