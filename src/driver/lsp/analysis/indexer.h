// Builds a `NameIndex` from the survey, the declarations and the side tables of bodies.
#pragma once

#include <optional>
#include <vector>

#include "driver/lsp/analysis/name_index.h"

namespace polyc::lsp {

class Indexer {
 public:
  Indexer(Analysis& analysis, std::optional<FileId> library_file) : analysis_(analysis), library_file_(library_file) {}
  NameIndex run() &&;

 private:
  // name_index.cpp
  bool covers(Span span) const;
  /// The result is good until the next call.
  Occurrence& add(const ast::Name& name, const Referent& referent);
  void tie(Symbol first, Symbol second);
  void tie_variant(const FnDef& function, std::string_view name, Symbol other);
  void add_declarations(const Def& def);
  void add_trait_impl(const ImplDef& impl);
  void add_function(const FnDef& function);
  void add_adt(const AdtDef& adt);
  void finish();

  // name_index_bodies.cpp
  void add_bodies();
  Occurrence& add_at(NodeId node, const ast::Name& name, const Referent& referent);
  void add_expr(const ast::Expr& expr, const NodeInfo& info);
  void add_pattern(const ast::Pattern& pattern, const NodeInfo& info);
  void add_meaning(NodeId node, const ast::Name& name, const NodeInfo& info);
  void add_field(NodeId node, const ast::Name& name, const Def* of, Span value);
  void add_selector(const ast::Expr& call, const ast::Expr* selector, const NodeInfo& info);
  void add_choices(const ast::Expr& expr, const FnDef& callee);
  void add_arm_variants(const ast::Pattern& pattern, bool is_pair);
  void add_placeholders(const ast::Expr& call, const ast::Format& format);
  const NodeInfo* find(NodeId node) const;

  Analysis& analysis_;
  std::optional<FileId> library_file_;
  NameIndex index_;
  Occurrence discarded_;
  const Body* body_ = nullptr;
  std::vector<const ast::Expr*> exprs_;  ///< By id, as is the next.
  std::vector<const ast::Pattern*> patterns_;
};

}  // namespace polyc::lsp
