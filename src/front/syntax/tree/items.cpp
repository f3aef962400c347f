// Items other than functions.
#include <algorithm>
#include <cstddef>
#include <iterator>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "front/syntax/codes.h"
#include "front/syntax/tree/builder.h"

namespace polyc::syntax {
namespace {

/// The rule or token that says which kind of item this is.
ParseNode form_of(ParseNode item) { return item.first().is(Rule::visibility) ? item.first().next() : item.first(); }

/// All of the item but a body of statements or of other items.
Span head_of(ParseNode form) {
  const ParseNode body = form[form.is(Rule::function) ? Rule::block : Rule::itemBody];
  Span head = form.span();
  if (body) head.end = body.span().begin;
  return head;
}

ParseNode name_of(ParseNode form) {
  if (form.is(Rule::externCrate) && form.has(Rule::rename)) return form[Rule::rename].first().next();
  return form.has(Tok::Name) ? form[Tok::Name] : form[Tok::Underscore];
}

}  // namespace

ast::Module Builder::item_list(ParseNode list, Container container) {
  ast::Module result{.is_incomplete = list.is_broken()};
  for (const ParseNode listed : list.all(Rule::listedItem)) {
    const ast::Item* built = item(listed, container);
    if (built != nullptr) result.items.push_back(built);
    const bool hides_rest = listed.is_broken() && listed.span().end == tokens_.file->text.size();
    result.is_incomplete |= built == nullptr || hides_rest;
  }
  return result;
}

const ast::Item* Builder::item(ParseNode owner, Container container) {
  const ParseNode node = owner[Rule::item];
  const ParseNode form = form_of(node);
  if (!node && owner.is_whole())
    refuse_macro(owner.has(Tok::BraceMacro) ? owner[Tok::BraceMacro] : owner[Tok::UnknownMacro]);
  if (!node) return nullptr;
  const bool is_broken = owner.is_broken() || tokens_.has_unmatched(head_of(form));
  if (is_broken && form.is(Rule::implItem)) return broken_impl(owner);
  if (is_broken && !name_of(form)) return nullptr;

  ast::Item& result = add_item(node.span());
  result.name = name(name_of(form));
  result.visibility = visibility(node[Rule::visibility]);
  result.attributes = attributes(owner);
  result.doc = doc(owner);
  if (container == Container::TraitOrImpl && !form.is(Tok::MacroRules) && !form.is(Rule::function) &&
      !form.is(Rule::constItem) && !form.is(Rule::alias)) {
    malformed(head_of(form), "a trait or an `impl` holds only functions, constants and types");
    return nullptr;
  }
  if (node.has(Rule::visibility) && (form.is(Rule::implItem) || form.is(Rule::externBlock))) {
    malformed(node[Rule::visibility].span(), "an `impl` or an `extern` block has no visibility of its own");
  }
  if (is_broken) return &result;
  if (form.is(Rule::moduleItem)) {
    module(form, result);
  } else {
    result.form = item_form(form, result, container);
  }
  return result.is<ast::Error>() && result.name.text.empty() && !form.is(Tok::MacroRules) ? nullptr : &result;
}

/// Keeps the names of its members, so that their uses are not errors too.
const ast::Item* Builder::broken_impl(ParseNode owner) {
  ast::Item& result = add_item(owner.span());
  ast::Impl impl{.self_type = add_type(owner.span(), ast::Error{})};
  const std::span<const Token> tokens = owner.tokens();
  for (std::size_t at = 1; at < tokens.size(); ++at) {
    if (tokens[at].kind != Tok::Name || !is_any(tokens[at - 1].kind, Tok::Fn, Tok::Const, Tok::Type)) continue;
    ast::Item& member = add_item(tokens_.span(tokens[at]));
    member.name = {std::string(tokens_.text(tokens[at])), member.span};
    impl.items.push_back(&member);
  }
  result.form = std::move(impl);
  return &result;
}

Builder::ItemForm Builder::item_form(ParseNode node, ast::Item& item, Container container) {
  if (node.is(Tok::MacroRules)) {
    refuse_macro(node);
    return ast::Error{};
  }
  switch (node.rule()) {
    case Rule::function: return function(node, container);
    case Rule::structItem: return ast::Struct{generics(node), fields(node)};
    case Rule::enumItem: return ast::Enum{generics(node), cases(node, Rule::enumCase)};
    case Rule::enumsetItem: {
      ast::Enumset set{.cases = cases(node, Rule::enumsetCase)};
      for (const ParseNode member : node[Rule::members].all(Tok::Name)) set.members.push_back(name(member));
      return set;
    }
    case Rule::constItem: return constant(node, container);
    case Rule::alias: return alias(node, container);
    case Rule::traitItem:
      return ast::Trait{generics(node), bounds(node[Rule::bounds]), inner_items(node, item, Container::TraitOrImpl),
                        node.has(Tok::Unsafe)};
    case Rule::implItem: return impl(node, item);
    case Rule::useItem: {
      ast::Use use;
      imports(node[Rule::useTree], {}, use.imports);
      return use;
    }
    case Rule::externBlock: {
      const ParseNode abi = node[Tok::String];
      const std::string_view quoted = abi ? abi.text() : "\"C\"";
      return ast::ExternBlock{std::string(quoted.substr(1, quoted.size() - 2)),
                              inner_items(node, item, Container::Foreign)};
    }
    case Rule::unionItem:
      refuse(node.first().span(), "`union`").help("use an enum, or `to_bits` and `from_bits`");
      break;
    default:
      refuse(node.span(), "`extern crate`")
          .help("`core`, `std` and `poly` need no declaration; Rust functions come through `unsafe extern \"rust\"`");
  }
  return ast::Error{};
}

void Builder::module(ParseNode node, ast::Item& item) {
  const ModuleScope outer = scope_;
  std::ranges::move(lint_settings(item.attributes), std::back_inserter(scope_.lints));
  item.form = ast::Module{.is_incomplete = true};
  if (const ParseNode body = node[Rule::itemBody]) {
    scope_.directory += item.name.text + '/';
    ++scope_.depth;
    module_body(body[Rule::itemList], body.span(), item);
  } else if (const auto path = std::ranges::find(item.attributes, "path", &ast::Attribute::text);
             path != item.attributes.end()) {
    refuse(path->span, "`#[path]`").note("a module's file is named after the module");
    item.attributes.erase(path);
  } else if (block_depth_ > 0) {
    diagnostics_.error(codes::kModuleFile, node.span(), "a module inside a block can't be in a file of its own");
  } else {
    load_(item, scope_);
  }
  scope_ = outer;
}

void Builder::module_body(ParseNode list, Span extent, ast::Item& module) {
  const std::vector<ast::Attribute> inner = inner_attributes(list, extent);
  module.attributes.insert(module.attributes.end(), inner.begin(), inner.end());
  std::ranges::move(lint_settings(inner), std::back_inserter(scope_.lints));
  const ParseNode first = list[Rule::listedItem];
  const std::string doc = docs_between(extent.begin + (list.span().begin > extent.begin ? 1 : 0),
                                       first ? first.span().begin : extent.end, true);
  module.doc += (module.doc.empty() || doc.empty() ? "" : "\n") + doc;
  module.form = item_list(list, Container::Module);
}

std::vector<const ast::Item*> Builder::inner_items(ParseNode owner, ast::Item& item, Container container) {
  const ParseNode list = owner[Rule::itemBody][Rule::itemList];
  const std::vector<ast::Attribute> inner = inner_attributes(list, owner.span());
  item.attributes.insert(item.attributes.end(), inner.begin(), inner.end());
  ast::Module body = item_list(list, container);
  if (body.is_incomplete) body.items.push_back(&add_item(list.span()));
  return std::move(body.items);
}

ast::Visibility Builder::visibility(ParseNode node) {
  using Kind = ast::Visibility::Kind;
  if (!node) return {};
  if (node.is_broken() || !node.has(Tok::OpenParen)) return {.kind = Kind::Public};
  const ParseNode scope = node[Rule::path];
  return {Kind::Restricted, scope ? path(scope) : path_of(name(node[Tok::OpenParen].next()))};
}

ast::Fields Builder::fields(ParseNode owner) {
  const bool is_named = owner.has(Rule::namedFields);
  const ParseNode list = owner[is_named ? Rule::namedFields : Rule::tupleFields];
  if (!list) return {};
  ast::Fields result{.style = is_named ? ast::FieldStyle::Named : ast::FieldStyle::Tuple};
  for (const ParseNode field : list.all(is_named ? Rule::namedField : Rule::tupleField)) {
    drop_attributes(attributes(field));
    const ParseNode field_type = field[Rule::type];
    result.list.push_back(
        {visibility(field[Rule::visibility]),
         is_named ? name(field[Tok::Name]) : ast::Name{std::to_string(result.list.size()), field_type.span()},
         type(field_type), doc(field)});
  }
  return result;
}

std::vector<ast::Case> Builder::cases(ParseNode owner, Rule rule) {
  std::vector<ast::Case> result;
  for (const ParseNode node : owner.all(rule)) {
    result.push_back({attributes(node), name(node[Tok::Name]), fields(node), expr(node[Rule::expr]), {}, doc(node)});
    for (const ParseNode member : node[Rule::members].all(Tok::Name)) result.back().members.push_back(name(member));
  }
  return result;
}

Builder::ItemForm Builder::constant(ParseNode node, Container container) {
  const ParseNode keyword = node[Tok::Static];
  if (node.has(Tok::Mut)) {
    refuse(keyword.span().to(node[Tok::Mut].span()), "`static mut`")
        .help("pass the state to the kernel as a buffer, of atomics if cells share it");
    return ast::Error{};
  }
  if (keyword && container == Container::Foreign) {
    refuse(keyword.span(), "foreign `static`").help("read it through a foreign function");
    return ast::Error{};
  }
  if (keyword && container == Container::TraitOrImpl) {
    malformed(keyword.span(), "a trait or an `impl` can't hold a `static`")
        .fix("make it a constant", keyword.span(), "const");
  } else if (keyword && !node.first().is(Tok::Static)) {
    malformed(node.first().span(), "a `static` is neither `safe` nor `unsafe`");
  } else if (node.has(Tok::Underscore) && (keyword || container == Container::TraitOrImpl)) {
    malformed(node[Tok::Underscore].span(), "only a free `const` can be named `_`");
  }
  return ast::Const{static_cast<bool>(keyword), type(node[Rule::type]), expr(node[Rule::expr])};
}

Builder::ItemForm Builder::alias(ParseNode node, Container container) {
  if (const ParseNode late = node[Rule::type].next(); container == Container::Module && late.is(Rule::whereClause)) {
    malformed(late.span(), "the `where` of an alias stands before its `=`");
  }
  return ast::Alias{generics(node), bounds(node[Rule::bounds]), type(node[Rule::type])};
}

Builder::ItemForm Builder::impl(ParseNode node, ast::Item& item) {
  ast::Impl result{.generics = generics(node), .is_unsafe = node.has(Tok::Unsafe)};
  const std::vector<ParseNode> types = node.all(Rule::type);
  if (types.size() == 2) {
    const ParseNode trait = types[0][Rule::bareType][Rule::typePath];
    if (!trait) {
      diagnostics_.error(codes::kMalformed, types[0].span(), "expected a trait before `for`, found a type");
      return ast::Error{};
    }
    result.trait = path(trait);
  }
  result.self_type = type(types.back());
  result.items = inner_items(node, item, Container::TraitOrImpl);
  return result;
}

void Builder::imports(ParseNode tree, ast::Path prefix, std::vector<ast::Import>& found) {
  if (tree.has(Tok::PathSeparator)) {
    if (!prefix.segments.empty()) {
      diagnostics_.error(codes::kMalformed, tree.first().span(), "a path can't start with `::` inside another path");
    }
    prefix.is_global = prefix.segments.empty();
  }
  ParseNode branch = tree[Rule::useBranch];
  for (; branch.has(Rule::useBranch); branch = branch[Rule::useBranch])
    prefix.segments.push_back({name(branch.first())});
  for (const ParseNode inner : branch.all(Rule::useTree)) imports(inner, prefix, found);
  if (branch.has(Tok::OpenBrace)) {
    // It imports nothing, but its path must lead somewhere.
    if (!branch.has(Rule::useTree) && !prefix.segments.empty()) {
      prefix.span = tree.span();
      found.push_back({.path = std::move(prefix), .name = {"_", branch.span()}, .is_self = true});
    }
    return;
  }

  ast::Import leaf{.path = std::move(prefix), .is_glob = branch.has(Tok::Star)};
  leaf.path.span = tree.span().to(branch.first().span());
  if (!leaf.is_glob) {
    leaf.name = name(branch.first());
    leaf.is_self = leaf.name.text == "self" && !leaf.path.segments.empty();
    if (leaf.is_self) {
      if (branch.span() != tree.span()) {
        diagnostics_.error(codes::kSelfImport, leaf.name.span,
                           "`self` is imported only inside braces, as in `a::{{self}}`");
      }
      leaf.name.text = leaf.path.segments.back().name.text;
    } else {
      leaf.path.segments.push_back({leaf.name});
    }
    if (const ParseNode rename = branch[Rule::rename]) leaf.name = name(rename.first().next());
    if (leaf.name.text == "self" || leaf.name.text == "super" || leaf.name.text == "crate") {
      malformed(leaf.name.span, "this import needs a name").help("give it one with `as`");
    }
  }
  found.push_back(std::move(leaf));
}

}  // namespace polyc::syntax
