#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/support/unicode.h"
#include "front/declare/attributes.h"
#include "front/expand/enumset.h"
#include "front/expand/rewriter.h"

namespace polyc::expand {
namespace {

constexpr std::string_view kUsePrelude = "use crate::poly_support::prelude::*;\n";

Span between(FileId file, std::size_t begin, std::size_t end) {
  return {file, static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end)};
}

/// The item with its attributes, and the doc comments on the lines above.
Span whole(const ast::Item& item, std::string_view text) {
  std::size_t begin = item.span.begin;
  for (const ast::Attribute& attribute : item.attributes) {
    if (attribute.span.file == item.span.file) begin = std::min(begin, text.rfind('#', attribute.span.begin));
  }
  for (std::size_t line = begin - indent_at(text, begin).size(); line > 1 && text[line - 1] == '\n';) {
    line = text.rfind('\n', line - 2) + 1;
    const std::size_t first = text.find_first_not_of(" \t", line);
    if (!text.substr(first).starts_with("///")) break;
    begin = first;
  }
  return between(item.span.file, begin, item.span.end);
}

/// A hidden member of one of Rust's own traits.
bool is_lacking_in_rust(const Def& member) {
  const auto* impl = member.is_library && member.name.starts_with('_') ? member.parent->as<ImplDef>() : nullptr;
  return impl != nullptr && impl->trait != nullptr && !qualified_name(*impl->trait).starts_with("poly::");
}

}  // namespace

const Def* Rewriter::def_of(const ast::Item& item) const {
  const auto found = defs_.find(&item);
  return found != defs_.end() ? found->second[std::min(at_.copy, found->second.size() - 1)] : nullptr;
}

bool Rewriter::is_kept(const FnDef& function, VariantIndex variant) const {
  return function.find_variant(only_variant_).value_or(variant) == variant;
}

std::string Rewriter::module_file(const ast::Item& module, bool with_files) {
  const std::vector<const ast::Item*>& items = module.as<ast::Module>()->items;
  if (items.empty()) return "";
  const SourceFile& file = sources_.file(items[0]->span.file);
  const Def& def = *def_of(module);
  const Position outer = std::exchange(at_, {def.as<ModuleDef>()->contents, &def});
  at_.with_files = with_files;
  const Span whole = between(file.id, file.text.size() - without_byte_order_mark(file.text).size(), file.text.size());
  std::string text = edited(whole, [&] { descend(module); });
  at_ = outer;
  if (!text.ends_with('\n')) text += '\n';
  return text.append(kUsePrelude);
}

void Rewriter::visit_module(const ast::Item& item) {
  const std::string_view text = source(item.span);
  const Def& def = *def_of(item);
  if (!at_.with_files && text[item.span.end - 1] == ';') {
    edits_.replace(whole(item, text), "");
    return;
  }
  // An enum is named by its full path where a selector matches it, though the caller never had to name it.
  if (item.visibility.kind == ast::Visibility::Kind::Private && def.parent->parent != nullptr) {
    edits_.insert(static_cast<std::uint32_t>(text.rfind("mod", item.name.span.begin - 1)), "pub(crate) ");
  }
  const Span last = between(item.span.file, item.span.end - 1, item.span.end);
  if (text[last.begin] == ';') {
    edits_.replace(last, fmt::format(" {{\n{}}}", module_file(item)));
    return;
  }
  const Position outer = std::exchange(at_, {def.as<ModuleDef>()->contents, &def});
  descend(item);
  at_ = outer;
  edits_.insert(last.begin, fmt::format("    {}", kUsePrelude));
}

void Rewriter::remove_attribute(Span term) {
  const std::string_view text = source(term);
  const std::size_t end = text.find_first_not_of(" \t\r\n", text.find(']', term.end) + 1);
  edits_.replace(between(term.file, text.rfind('#', term.begin), end), "");
}

void Rewriter::visit(const ast::Item& item) {
  if (item.is<ast::Use>()) {
    // Without its files, a module has nothing to pass on.
    at_.with_files ? visit_use(item) : edits_.replace(whole(item, source(item.span)), "");
    return;
  }
  if (item.is<ast::ExternBlock>()) {
    visit_extern_block(item);
    return;
  }
  const Def* def = def_of(item);
  if (def == nullptr) return;
  if (item.is<ast::Module>()) {
    visit_module(item);
    return;
  }

  if (is_lacking_in_rust(*def)) {
    edits_.replace(whole(item, source(item.span)), "");
    return;
  }

  const Position outer = std::exchange(at_, {def->scope, def, nullptr, at_.copy});
  const auto lists = std::ranges::find(item.attributes, "for_each", &ast::Attribute::text);
  if (const auto* function = def->as<FnDef>()) {
    if (function->is_poly()) {
      visit_poly_function(item, *function);
    } else {
      visit_function(item, *function, 0);
    }
  } else if (item.is<ast::Enumset>()) {
    const std::string_view text = source(item.span);
    const Span span = whole(item, text);
    const std::string_view head = text.substr(0, text.rfind("enumset", item.name.span.begin - 1)).substr(span.begin);
    edits_.replace(span, enumset_in_rust(*def->as<AdtDef>()->set, head, sources_, checker_.traits()));
    edited(item.span, [&] { descend(item); });  // For the names that its fields mention.
  } else if (lists != item.attributes.end()) {
    visit_repeated_impl(item, *lists);
  } else {
    const auto* constant = def->as<ConstDef>();
    if (constant != nullptr && constant->value != nullptr) at_.body = &checker_.body(*def);
    const auto plain = std::ranges::find(item.attributes, "plain_data", &ast::Attribute::text);
    if (plain != item.attributes.end()) remove_attribute(plain->span);
    descend(item);
  }
  at_ = outer;
}

/// Both languages call through C's convention, and the user links what the block names.
void Rewriter::visit_extern_block(const ast::Item& item) {
  std::size_t start = item.span.begin;
  for (const ast::Attribute& attribute : item.attributes) {
    if (attribute.text == "link") remove_attribute(attribute.span);
    start = std::max<std::size_t>(start, attribute.span.end);
  }
  const std::string_view text = source(item.span);
  const std::size_t keyword = text.find("extern", start);
  const bool is_unsafe = text.substr(start, keyword - start).find("unsafe") != std::string_view::npos;
  const std::size_t end = text.find('"', text.find('"', keyword) + 1) + 1;
  edits_.replace(between(item.span.file, keyword, end), is_unsafe ? "extern \"C\"" : "unsafe extern \"C\"");
  descend(item);
}

void Rewriter::visit_function(const ast::Item& item, const FnDef& function, VariantIndex variant) {
  const ast::Function& syntax = *function.syntax;
  if (syntax.body != nullptr) at_.body = &checker_.body(function, variant);
  for (const ast::Attribute& attribute : item.attributes) {
    if (attribute.text == "kernel" || attribute.text == "export") remove_attribute(attribute.span);
  }
  descend(syntax.generics);
  for (const ast::Param& param : syntax.params) {
    for (const ast::Attribute& attribute : param.attributes) {
      if (declare::gives_param_kind(attribute)) remove_attribute(attribute.span);
    }
    visit(*param.pattern);
    visit(*param.type);
  }
  if (syntax.result != nullptr) visit(*syntax.result);
  if (syntax.body != nullptr) visit(*syntax.body);
}

void Rewriter::visit_poly_function(const ast::Item& item, const FnDef& function) {
  const ast::Function& syntax = *function.syntax;
  const std::string_view text = source(item.span);
  const std::size_t fn = text.rfind("fn", item.name.span.begin - 1);
  const bool has_generics = !syntax.variant_generics.empty();
  const std::size_t poly = text.rfind("poly", has_generics ? syntax.variant_generics[0].name.span.begin - 1 : fn);
  const std::size_t angle = text.rfind('>', fn);
  const std::size_t poly_end = angle != std::string_view::npos && angle > poly ? angle + 1 : poly + 4;
  const Span keyword = between(item.span.file, poly, text.find_first_not_of(" \t\r\n", poly_end));
  const Span variants = between(item.span.file, text.rfind('[', syntax.variants.front().span.begin),
                                text.find(']', syntax.variants.back().span.end) + 1);

  const Span span = whole(item, source(item.span));
  std::string copies;
  for (VariantIndex variant = 0; variant < function.body_count(); ++variant) {
    if (!is_kept(function, variant)) continue;
    if (!copies.empty()) copies += fmt::format("\n\n{}", indent_at(text, item.span.begin));
    copies += edited(span, [&] {
      edits_.replace(keyword, "");
      edits_.insert(item.name.span.end, variant_suffix(function, variant));
      edits_.replace(variants, "");
      visit_function(item, function, variant);
    });
  }
  edits_.replace(span, copies);
}

void Rewriter::visit_repeated_impl(const ast::Item& item, const ast::Attribute& lists) {
  const Span span = whole(item, source(item.span));
  std::string copies;
  for (std::size_t copy = 0; copy < defs_.at(&item).size(); ++copy) {
    at_.copy = copy;
    copies += copies.empty() ? "const _: () = {\n" : "\nconst _: () = {\n";
    for (const ast::Attribute& list : lists.args) {
      copies += fmt::format("type {} = {};\n", list.text, list.args[0].args[copy].text);
    }
    copies += edited(span, [&] {
      remove_attribute(lists.span);
      descend(item);
    });
    copies += "\n};";
  }
  edits_.replace(span, copies);
}

void Rewriter::visit_use(const ast::Item& item) {
  // A `poly fn` is several functions in Rust, and a float atomic is elsewhere; so such a `use` is written anew.
  std::vector<std::string> leaves;
  bool is_changed = false;
  for (const ast::Import& import : item.as<ast::Use>()->imports) {
    std::string path = import.path.is_global ? "::" : "";
    for (const ast::PathSegment& segment : import.path.segments) {
      path += fmt::format("{}{}", path.empty() || path == "::" ? "" : "::", sources_.text(segment.name.span));
    }
    const Def* value = import.is_glob ? nullptr : items_.find_value(import.name.text, {at_.scope, at_.owner});
    const auto* function = value != nullptr ? value->as<FnDef>() : nullptr;
    if (function != nullptr && function->is_poly()) {
      is_changed = true;
      for (VariantIndex variant = 0; variant < function->body_count(); ++variant) {
        const std::string suffix = variant_suffix(*function, variant);
        if (is_kept(*function, variant))
          leaves.push_back(fmt::format("{0}{1} as {2}{1}", path, suffix, import.name.text));
      }
      continue;
    }
    if (path.find("atomic::AtomicF") != std::string::npos) {
      is_changed = true;
      path = "crate::poly_support" + path.substr(path.rfind("::"));
    }
    const bool is_renamed = !import.is_glob && import.name.text != import.path.segments.back().name.text;
    leaves.push_back(import.is_glob ? path + "::*" : is_renamed ? path + " as " + import.name.text : path);
  }
  if (!is_changed) {
    descend(item);
    return;
  }
  edited(item.span, [&] { descend(item); });  // For the names that it mentions.
  const std::string_view text = source(item.span);
  const std::size_t keyword = text.rfind("use", item.as<ast::Use>()->imports[0].path.segments[0].name.span.begin - 1);
  edits_.replace(between(item.span.file, keyword, item.span.end), fmt::format("use {{{}}};", fmt::join(leaves, ", ")));
}

}  // namespace polyc::expand
