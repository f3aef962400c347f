// Turns one file's parse tree into the syntax tree.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "front/syntax/items.h"
#include "front/syntax/limits.h"
#include "front/syntax/macros.h"
#include "front/syntax/parser/parse_tree.h"

namespace polyc::syntax {

/// What a module passes down to the files that it loads.
struct ModuleScope {
  std::string directory;  ///< Empty, or ending in `/`.
  std::vector<LintSetting> lints;
  std::uint32_t depth = 0;
};

/// Completes a `mod name;` item from its file.
using ModuleLoader = std::function<void(ast::Item& module, const ModuleScope& parent)>;

/// Each method takes a node of the grammar rule that it is named after.
class Builder {
 public:
  Builder(const TokenList& tokens, ModuleScope scope, const ModuleLoader& load, ast::Program& program,
          Diagnostics& diagnostics)
      : tokens_(tokens), scope_(std::move(scope)), load_(load), program_(program), diagnostics_(diagnostics) {}

  /// Gives `module` the file's items, inner attributes and inner documentation.
  void file(ParseNode node, ast::Item& module);

 private:
  class Run;
  class Destructurer;
  enum class Container : std::uint8_t { Module, TraitOrImpl, Foreign };
  using ItemForm = decltype(ast::Item::form);
  using ExprForm = decltype(ast::Expr::form);
  using PatternForm = decltype(ast::Pattern::form);
  using TypeForm = decltype(ast::Type::form);

  // builder.cpp
  const ast::Expr* add(Span span, ExprForm form);
  const ast::Pattern* add_pattern(Span span, PatternForm form);
  const ast::Type* add_type(Span span, TypeForm form);
  /// An `Error` until it is given a form.
  ast::Item& add_item(Span span);
  const ast::Expr* name_expr(const ast::Name& name);
  /// Of a token; absent for none.
  ast::Name name(ParseNode token);
  static ast::Path path_of(const ast::Name& name);
  /// Reports that Poly has no `what`.
  Diagnostic& refuse(Span span, std::string_view what);
  /// Reports what the grammar lets through, but Rust doesn't.
  Diagnostic& malformed(Span span, std::string_view message);

  // attributes.cpp
  /// The attributes among the children of `owner`. Those that set a lint take effect over `owner`.
  std::vector<ast::Attribute> attributes(ParseNode owner);
  std::vector<ast::Attribute> inner_attributes(ParseNode list, Span extent);
  ast::Attribute term(ParseNode node);
  /// The path in a parameter's `#[reduce(path)]`, or null.
  const ast::Expr* reducer(ParseNode parameter);
  void set_lints(const std::vector<ast::Attribute>& attributes, Span extent);
  /// Reports the lint attributes that are malformed.
  std::vector<LintSetting> lint_settings(const std::vector<ast::Attribute>& attributes);
  /// For a place that keeps no attributes: reports all but those about lints and formatting.
  void drop_attributes(const std::vector<ast::Attribute>& attributes);
  /// Likewise, but `#[unroll]` applies to a `for`.
  void apply_attributes(std::vector<ast::Attribute> attributes, const ast::Expr& expr);
  std::string doc(ParseNode owner) const;
  std::string docs_between(std::uint32_t first, std::uint32_t last, bool is_inner) const;

  // items.cpp
  ast::Module item_list(ParseNode list, Container container);
  /// Of a `listedItem` or a `statement`. Null if nothing is known of it, not even its name.
  const ast::Item* item(ParseNode owner, Container container);
  const ast::Item* broken_impl(ParseNode owner);
  ItemForm item_form(ParseNode node, ast::Item& item, Container container);
  void module(ParseNode node, ast::Item& item);
  void module_body(ParseNode list, Span extent, ast::Item& module);
  std::vector<const ast::Item*> inner_items(ParseNode owner, ast::Item& item, Container container);
  ast::Visibility visibility(ParseNode node);
  ast::Fields fields(ParseNode owner);
  std::vector<ast::Case> cases(ParseNode owner, Rule rule);
  ItemForm constant(ParseNode node, Container container);
  ItemForm alias(ParseNode node, Container container);
  ItemForm impl(ParseNode node, ast::Item& item);
  void imports(ParseNode tree, ast::Path prefix, std::vector<ast::Import>& found);

  // functions.cpp
  ItemForm function(ParseNode node, Container container);
  bool check_qualifiers(ParseNode function, Container container);
  std::string abi(ParseNode qualifier);
  bool variants(ParseNode node, ast::Function& function);
  bool parameters(ParseNode node, ast::Function& function);
  std::optional<ast::Param> self_parameter(ParseNode node);

  // types.cpp
  /// Null for none, as with `pattern`, `expr` and `block`.
  const ast::Type* type(ParseNode node);
  TypeForm bare_type(ParseNode node);
  ast::Path path(ParseNode node);
  ast::PathSegment segment(ParseNode node);
  ast::GenericArgs generic_args(ParseNode node);
  const ast::Expr* const_arg(ParseNode node);
  ast::TupleType tuple_type(ParseNode node);
  ast::Generics generics(ParseNode owner);
  std::vector<ast::GenericParam> generic_params(ParseNode node);
  std::vector<ast::Name> binder(ParseNode node);
  std::vector<ast::Bound> bounds(ParseNode node);
  ast::Bound bound(ParseNode node);

  // patterns.cpp
  const ast::Pattern* pattern(ParseNode node);
  PatternForm single_pattern(ParseNode node);
  PatternForm path_pattern(ParseNode node);
  PatternForm literal_pattern(const ast::Expr& value);
  PatternForm range_pattern(const ast::Expr* low, ParseNode tail);
  ast::NamePattern binding(ParseNode owner, ParseNode name_token);
  ast::StructPattern struct_pattern(ast::Path path, ParseNode node);
  std::vector<const ast::Pattern*> patterns(ParseNode owner);

  // operators.cpp
  const ast::Expr* expr(ParseNode node);
  /// The expression among the children of a `statement` or an `arm`.
  const ast::Expr* statement_expr(ParseNode owner);
  /// Null if it has a `let` where none may be, so that the names which it binds are lost.
  const ast::Expr* condition(ParseNode node, bool allows_let);
  /// Reports a `range` that Rust has no more, or that lacks an end that it needs.
  bool check_range(ParseNode range, bool has_high);

  // operands.cpp
  const ast::Expr* atom(ParseNode node);
  const ast::Expr* literal(ParseNode node);
  const ast::Expr* signed_literal(ParseNode node);
  const ast::Expr* struct_literal(ParseNode path_node, ParseNode node);
  std::vector<const ast::Expr*> exprs(ParseNode owner);
  ast::Name field_name(ParseNode token);
  std::vector<ast::ClosureParam> closure_params(ParseNode head);

  // assignments.cpp
  const ast::Expr* assignment(const ast::Expr& target, const ast::Expr& value);

  // blocks.cpp
  const ast::Expr* block_like(ParseNode node);
  const ast::Expr* block(ParseNode node);
  ExprForm block_form(ParseNode node, ast::Name label, bool is_unsafe);
  bool statement(ParseNode node, ast::Block& block);
  bool broken_statement(ParseNode node, ast::Block& block);
  ast::Stmt let_statement(ParseNode node);
  ExprForm keyword_block(ParseNode node);
  const ast::Expr* if_expr(ParseNode node);
  std::optional<std::vector<ast::Arm>> arms(ParseNode list);

  // macro_calls.cpp
  const ast::Expr* macro_call(ParseNode path_node, ParseNode node);
  ExprForm matches(ParseNode node, Span span);
  ExprForm assertion(const Macro& macro, const std::vector<ParseNode>& args, Span span);
  std::optional<ast::Format> format(const std::vector<ParseNode>& args);
  void refuse_macro(ParseNode token);

  const TokenList& tokens_;
  ModuleScope scope_;
  const ModuleLoader& load_;
  ast::Program& program_;
  Diagnostics& diagnostics_;

  /// The height of each expression, by its id less `first_id_`.
  std::vector<std::uint32_t> heights_;
  NodeId first_id_ = program_.next_id;
  /// Each `..` with no base in a struct literal. All are errors but those that an assignment has taken apart.
  std::vector<const ast::Expr*> bare_rests_;
  std::uint32_t block_depth_ = 0;
  /// Counts each `let` inside an expression, which is most often the next statement after an unfinished one.
  std::uint32_t stray_lets_ = 0;
};

}  // namespace polyc::syntax
