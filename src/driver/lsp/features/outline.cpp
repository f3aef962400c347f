#include "driver/lsp/features/outline.h"

namespace polyc::lsp {
namespace {

class Outliner {
 public:
  explicit Outliner(const FileView& view) : view_(view) {}

  void add_items(const std::vector<const ast::Item*>& items, std::vector<OutlineEntry>& into) const {
    for (const ast::Item* item : items) {
      const auto* module = item->as<ast::Module>();
      if (item->span.file != view_.file) {
        if (module != nullptr) add_items(module->items, into);
      } else if (const auto* foreign = item->as<ast::ExternBlock>()) {
        add_items(foreign->items, into);
      } else if (OutlineEntry entry = describe(*item); !entry.name.empty()) {
        into.push_back(std::move(entry));
      }
    }
  }

 private:
  static OutlineEntry leaf(const ast::Name& name, Category category) {
    return {name.text, category, name.span, name.span};
  }

  OutlineEntry describe(const ast::Item& item) const {
    OutlineEntry entry{item.name.text, Category::Function, item.name.span, item.span};
    const auto holds = [&](Category category, const std::vector<const ast::Item*>& items) {
      entry.category = category;
      add_items(items, entry.children);
    };
    const auto add_cases = [&](const std::vector<ast::Case>& cases) {
      entry.category = Category::Enum;
      for (const ast::Case& each : cases) entry.children.push_back(leaf(each.name, Category::Case));
    };
    if (item.is<ast::Const>()) entry.category = Category::Constant;
    if (item.is<ast::Alias>()) entry.category = Category::Type;
    if (const auto* module = item.as<ast::Module>()) holds(Category::Module, module->items);
    if (const auto* trait = item.as<ast::Trait>()) holds(Category::Trait, trait->items);
    if (const auto* enumeration = item.as<ast::Enum>()) add_cases(enumeration->cases);
    if (const auto* set = item.as<ast::Enumset>()) {
      for (const ast::Name& member : set->members) entry.children.push_back(leaf(member, Category::Enum));
      add_cases(set->cases);
    }
    if (const auto* record = item.as<ast::Struct>()) {
      entry.category = Category::Struct;
      for (const ast::FieldDecl& field : record->fields.list)
        entry.children.push_back(leaf(field.name, Category::Field));
    }
    if (const auto* function = item.as<ast::Function>()) {
      if (function->has_self) entry.category = Category::Method;
      for (const ast::Variant& each : function->variants) entry.children.push_back(leaf(each.name, Category::Variant));
      const auto* block = function->body != nullptr ? function->body->as<ast::Block>() : nullptr;
      if (block != nullptr) add_items(block->items, entry.children);
    }
    if (const auto* impl = item.as<ast::Impl>()) {
      holds(Category::Impl, impl->items);
      entry.name = "impl";
      entry.name_span = impl->self_type->span;
      if (impl->trait) entry.name += fmt::format(" {} for", view_.sources().text(impl->trait->span));
      if (!impl->self_type->is<ast::Error>()) entry.name += fmt::format(" {}", view_.sources().text(entry.name_span));
    }
    return entry;
  }

  const FileView& view_;
};

}  // namespace

std::vector<OutlineEntry> outline(const FileView& view) {
  const ast::Program& program = view.analysis.program();
  const ast::Item* root = view.sources().file(view.file).is_library ? program.library : program.root;
  std::vector<OutlineEntry> entries;
  Outliner(view).add_items(root->as<ast::Module>()->items, entries);
  return entries;
}

}  // namespace polyc::lsp
