#include "driver/lsp/features/navigation.h"

#include <algorithm>

namespace polyc::lsp {
namespace {

/// The `impl`'s member that a use of a trait's member comes to, in each variant where the types decide that.
std::vector<Span> implementations(Analysis& analysis, const Occurrence& use) {
  std::vector<Span> found;
  const Def* member = use.referent.def;
  if (use.node == 0 || member == nullptr || member->parent == nullptr || member->parent->kind != DefKind::Trait)
    return {};
  for (const Body* body : analysis.bodies(*use.owner)) {
    const auto node = body->nodes.find(use.node);
    const Instance* item = node != body->nodes.end() ? node->second.as<Instance>() : nullptr;
    if (item == nullptr || item->def != member || std::ranges::any_of(item->args, &TypeNode::has_error)) continue;
    const auto count = static_cast<std::ptrdiff_t>(member->parent->generics.params.size());
    const TraitRef trait{member->parent->as<TraitDef>(), {item->args.begin(), item->args.begin() + count}};
    const auto impl = analysis.checker().traits().find_impl(trait, {body->owner, body->variant});
    const Def* own = impl ? impl->def->as<ImplDef>()->find_member(member->name) : nullptr;
    found.push_back(own != nullptr && own->item != nullptr ? own->span : member->span);
  }
  return found;
}

std::vector<Span> definitions_of(const FileView& view, const Occurrence& use) {
  const Def* def = use.referent.def;
  if (def != nullptr && def->kind == DefKind::Module) {
    const auto& items = def->item->as<ast::Module>()->items;
    const FileId file = items.empty() ? def->span.file : items.front()->span.file;
    if (file != def->span.file || def->parent == nullptr) return {Span{file}};
  }
  // From an `impl`'s member, on to the trait's.
  if (use.is_declaration && def != nullptr && def->parent != nullptr && def->parent->kind == DefKind::Impl) {
    const TraitDef* trait = def->parent->as<ImplDef>()->trait;
    const Def* declared = trait != nullptr && def->span == use.span ? trait->find_member(def->name) : nullptr;
    if (declared != nullptr) return {declared->span};
  }
  std::vector<Span> found = implementations(view.analysis, use);
  if (found.empty() && use.symbol != Symbol{}) found.push_back(use.symbol);
  return found;
}

}  // namespace

std::span<const Occurrence> main_meanings(const FileView& view, std::uint32_t offset) {
  std::span<const Occurrence> uses = view.index.at(view.file, offset);
  while (uses.size() > 1 && uses[0].shorthand_at && uses[0].referent.kind == Referent::Kind::Field)
    uses = uses.subspan(1);
  return uses;
}

std::vector<Span> definitions(const FileView& view, std::uint32_t offset) {
  std::vector<Span> found;
  for (const Occurrence& use : view.index.at(view.file, offset)) {
    for (const Span span : definitions_of(view, use)) {
      if (std::ranges::count(found, span) == 0) found.push_back(span);
    }
  }
  return found;
}

std::vector<const Occurrence*> references(const FileView& view, std::uint32_t offset) {
  const std::span<const Occurrence> uses = main_meanings(view, offset);
  std::vector<const Occurrence*> found;
  if (uses.empty() || uses[0].symbol == Symbol{}) return found;
  const std::set<Symbol> family = view.index.family(uses[0].symbol);
  for (const Occurrence& each : view.index.occurrences) {
    if (family.contains(each.symbol) && (found.empty() || found.back()->span != each.span)) found.push_back(&each);
  }
  return found;
}

}  // namespace polyc::lsp
