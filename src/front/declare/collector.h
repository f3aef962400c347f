#pragma once

#include <span>
#include <vector>

#include "front/declare/attributes.h"
#include "front/declare/definitions.h"

namespace polyc::declare {

/// Makes a `Def` for every item and enters it in its scope. It resolves no name.
class Collector {
 public:
  Collector(const ast::Program& program, bool with_tests, Definitions& definitions, Types& types,
            Diagnostics& diagnostics);

  /// What is left to do once the imports are resolved.
  struct Crate {
    const ModuleDef* root = nullptr;
    std::vector<DeclaredImpl*> impls;
    std::vector<const AdtDef*> adts;
  };
  Crate collect(const ast::Item& root, bool is_library);

 private:
  using ItemList = std::span<const ast::Item* const>;
  struct Place {
    Scope& scope;
    const Def& parent;
  };

  // Items
  void collect_items(ItemList items, Place place);
  void collect_item(const ast::Item& item, Place place);
  void collect_module(ModuleDef& module, const Scope* around);
  void collect_imports(const ast::Item& item, Place place);
  void collect_extern_block(const ast::Item& item, Place place);
  void collect_trait(const ast::Item& item, Place place);
  void collect_impls(const ast::Item& item, Place place);
  void collect_impl(const ast::Item& item, Place place, const ast::Attribute* for_each, std::size_t position);
  std::vector<const Def*> collect_members(ItemList items, const Def& parent);
  /// A function, constant or alias. Null if it is too broken to be used.
  Def* collect_leaf(const ast::Item& item, const Scope& scope, const Def& parent);
  Def* collect_function(const ast::Item& item, const Scope& scope, const Def& parent);
  bool check_variants(const ast::Item& item);
  /// Finds the blocks with items inside `extent`, apart from those inside `nested`.
  void collect_blocks(Span extent, ItemList nested, const Scope& scope, const Def& owner);

  // Structs, enums and enumsets
  AdtDef& collect_adt(const ast::Item& item, const ast::Name& name, Place place);
  void collect_struct(const ast::Item& item, Place place);
  void collect_enum(const ast::Item& item, Place place);
  void collect_enumset(const ast::Item& item, Place place);
  void collect_cases(AdtDef& adt, std::span<const ast::Case> cases);
  DeclaredCase& add_case(AdtDef& adt, const ast::Name& name, const ast::Fields& fields, std::size_t number);
  void check_enumset_case(const ast::Case& written, const AdtDef& set);

  // Names
  template <typename T>
  T& make(const ast::Item& item, const ast::Name& name, const Scope& scope, const Def& parent) {
    T& def = definitions_.make<T>(name, &parent);
    start(def, item, scope);
    return def;
  }
  void start(Def& def, const ast::Item& item, const Scope& scope);
  void define(Scope& scope, Namespace space, const Def& def);
  static void define_error(Scope& scope, const ast::Name& name);
  void report_duplicate(Code code, const Def& def, const Def& first);
  const Scope* visibility(const ast::Visibility& written, const Scope& scope);

  bool with_tests_;
  Definitions& definitions_;
  Types& types_;
  Diagnostics& diagnostics_;
  /// The blocks that have items, by position. They are few, so no body need be walked to find them.
  std::vector<const ast::Expr*> blocks_;
  Crate crate_;
};

}  // namespace polyc::declare
