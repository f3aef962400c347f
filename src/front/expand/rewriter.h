// Turns Poly into Rust by editing its text, so that all which is Rust already reaches rustc untouched. That is what
// makes rustc a check on the compiler: only names, types and the three constructs come from the checker.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/support/source.h"
#include "front/check/checker.h"
#include "front/declare/items.h"
#include "front/expand/edits.h"
#include "front/expand/traversal.h"

namespace polyc::expand {

class Rewriter final : Traversal {
 public:
  Rewriter(const Sources& sources, Checker& checker, std::string only_variant);

  /// The items of a module that has a file of its own. `with_files` says whether those of other files stay.
  std::string module_file(const ast::Item& module, bool with_files = true);
  /// Every name that the text so far has in a path or a suffix.
  const std::set<std::string>& mentioned() const { return mentioned_; }
  /// The names of Poly's prelude that Rust's lacks, and that the program doesn't declare itself.
  const std::set<std::string>& extra_prelude() const { return extra_prelude_; }

 private:
  /// What the text being edited is inside of.
  struct Position {
    const Scope* scope = nullptr;
    const Def* owner = nullptr;
    const Body* body = nullptr;
    /// Which copy of a `#[for_each]` item.
    std::size_t copy = 0;
    bool with_files = true;
  };

  // rewriter.cpp
  std::string edited(Span span, const std::function<void()>& edit);
  template <typename Node>
  std::string render(const Node& node) {
    return edited(node.span, [&] { visit(node); });
  }
  std::string_view source(Span span) const { return sources_.file(span.file).text; }
  const NodeInfo* info(NodeId id) const;
  /// A path that names `def` from the current position.
  std::string path_to(const Def& def) const;
  std::string path_to_case(const CaseDef& of) const;
  void visit(const ast::Type& type) override;
  void visit(const ast::Path& path) override;
  void visit(const ast::Pattern& pattern) override;
  /// The argument that the current variant gives for the path's first name, if that is a variant generic.
  const ast::GenericArg* variant_arg(const ast::Path& path) const;
  /// The value of that argument, if it is a constant.
  std::optional<std::string> variant_constant(const ast::Path& path);
  void name_member_case(NodeId id, Span path);

  // items.cpp
  void visit(const ast::Item& item) override;
  const Def* def_of(const ast::Item& item) const;
  void visit_module(const ast::Item& item);
  void visit_extern_block(const ast::Item& item);
  void visit_function(const ast::Item& item, const FnDef& function, VariantIndex variant);
  void visit_poly_function(const ast::Item& item, const FnDef& function);
  void visit_repeated_impl(const ast::Item& item, const ast::Attribute& lists);
  void visit_use(const ast::Item& item);
  void remove_attribute(Span term);
  bool is_kept(const FnDef& function, VariantIndex variant) const;

  // expressions.cpp
  void visit(const ast::Expr& expr) override;
  void visit_form(const ast::Expr& expr);
  void visit_block(const ast::Expr& expr, const ast::Block& block);
  void visit_struct_literal(const ast::Expr& expr, const ast::StructLiteral& literal);
  void visit_half_cast(const ast::Expr& expr, const ast::Cast& cast);
  void visit_format(const ast::Expr& expr, const ast::Format& format);
  std::string polymatch(const ast::Expr& expr, const ast::Polymatch& form);

  // poly_calls.cpp
  std::string poly_call(const ast::Expr& expr, const PolyCall& call);
  std::string call_of_variant(const ast::Expr& expr, VariantIndex variant, const std::string& receiver,
                              const std::string& supplied);
  std::string dispatch(const ast::Expr& expr, const PolyCall& call, const std::string& receiver);
  void visit_choice(const ast::Expr& expr, VariantIndex variant);
  /// The value of `expr` after its adjustments, as an operand that no coercion will reach.
  std::string adjusted(const ast::Expr& expr);

  const Sources& sources_;
  Checker& checker_;
  Items& items_;
  std::string only_variant_;
  std::unordered_map<const ast::Item*, std::vector<const Def*>> defs_;
  std::set<std::string> extra_prelude_;
  std::set<std::string> mentioned_;

  Position at_;
  Edits edits_;
};

/// What is added to a `poly fn`'s name for one variant.
inline std::string variant_suffix(const FnDef& function, VariantIndex variant) {
  return "__" + function.variants[variant];
}

}  // namespace polyc::expand
