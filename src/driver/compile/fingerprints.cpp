#include "driver/compile/fingerprints.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <map>
#include <ranges>
#include <set>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "base/support/hash.h"
#include "front/syntax/lex/wording.h"
#include "middle/tuning/file.h"

namespace polyc {
namespace {

using ItemSet = std::unordered_set<const ast::Item*>;

/// Finds the user's items that a kernel may use.
class ItemFinder {
 public:
  ItemFinder(const ast::Item& root, Items& items, const Sources& sources) : items_(items), sources_(sources) {
    add_renamings(root);
    for (const Def* def : items.defs()) {
      const bool only_holds_others =
          def->kind == DefKind::Module || def->kind == DefKind::Trait || def->kind == DefKind::Impl;
      if (!def->is_library && def->item != nullptr && !only_holds_others) add(*def);
    }
  }

  ItemSet used_by(const Def& kernel) {
    ItemSet used;
    std::set<std::string_view> names;
    std::vector<const Def*> candidates = implicit_;
    for (std::vector<const Def*> found = {&kernel}; !found.empty();) {
      for (const Def* def : found) {
        if (!used.insert(def->item).second) continue;
        for (const std::string_view name : wording(*def->item).names) look_up(name, names, candidates);
      }
      const auto ready =
          std::ranges::partition(candidates, [&](const Def* def) { return is_of_unused_type(*def, used); });
      found.assign(ready.begin(), ready.end());
      candidates.erase(ready.begin(), ready.end());
    }
    return used;
  }

  const syntax::Wording& wording(const ast::Item& item) {
    const auto [entry, is_new] = wordings_.try_emplace(&item);
    if (is_new) entry->second = syntax::wording_of(item, sources_);
    return entry->second;
  }

 private:
  void add(const Def& def) {
    const auto* impl = def.parent->as<ImplDef>();
    if (impl != nullptr && impl->trait != nullptr && impl->trait->is_library) return implicit_.push_back(&def);
    by_name_[def.name].push_back(&def);
    if (const auto* adt = def.as<AdtDef>(); adt != nullptr && adt->is_enum) {
      for (const CaseDef* each : adt->cases) by_name_[each->name].push_back(&def);
    }
  }

  void add_renamings(const ast::Item& item) {
    if (const auto* module = item.as<ast::Module>()) {
      for (const ast::Item* inner : module->items) add_renamings(*inner);
    } else if (const auto* use = item.as<ast::Use>()) {
      for (const ast::Import& import : use->imports) {
        if (!import.path.segments.empty())
          originals_[import.name.text].push_back(import.path.segments.back().name.text);
      }
    }
  }

  void look_up(std::string_view name, std::set<std::string_view>& seen, std::vector<const Def*>& found) {
    if (!seen.insert(name).second) return;
    for (const Def* def : by_name_[name]) found.push_back(def);
    for (const std::string_view original : originals_[name]) look_up(original, seen, found);
  }

  /// Whether `def` is a member of an `impl` whose header has a type of the user's that isn't in `used`.
  bool is_of_unused_type(const Def& def, const ItemSet& used) const {
    const auto* impl = def.parent->as<ImplDef>();
    TypeList parts = impl != nullptr ? items_.header_types(*impl) : TypeList();
    for (std::unordered_set<Type> seen; !parts.empty();) {
      const Type type = parts.back();
      parts.pop_back();
      if (type->is(TypeKind::Adt) && !type->def->is_library && !used.contains(type->def->item)) return true;
      if (seen.insert(type).second) parts.insert(parts.end(), type->args.begin(), type->args.end());
    }
    return false;
  }

  Items& items_;
  const Sources& sources_;
  std::map<std::string_view, std::vector<const Def*>> by_name_;
  std::map<std::string_view, std::vector<std::string_view>> originals_;  ///< By the name that a `use` gives.
  /// What implements the library's traits. Operators, loops and the library call it without its name.
  std::vector<const Def*> implicit_;
  std::unordered_map<const ast::Item*, syntax::Wording> wordings_;
};

}  // namespace

std::vector<std::string> fingerprints_of(const ir::Module& module, const ast::Item& root, Items& items,
                                         const Sources& sources, bool overflow_checks) {
  ItemFinder finder(root, items, sources);
  std::vector<std::string> fingerprints;
  for (const ir::Kernel& kernel : module.kernels) {
    std::multiset<std::string_view> texts = {name_of(kernel.fp), overflow_checks ? "checked" : "wrapping"};
    for (const ast::Item* item : finder.used_by(*kernel.function->source.def)) texts.insert(finder.wording(*item).text);
    std::size_t digest = 1;
    for (const char character : texts | std::views::join) {
      digest = combine_hashes(digest, static_cast<unsigned char>(character));
    }
    fingerprints.push_back(fmt::format("{}{:016x}", tuning::kFingerprintPrefix, digest));
  }
  return fingerprints;
}

}  // namespace polyc
