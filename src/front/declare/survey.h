// What an editor needs to know and the stages would otherwise forget. An ordinary compilation has no survey.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/model/defs.h"
#include "front/syntax/ast.h"

namespace polyc {

struct Body;

/// What a name stands for.
struct Referent {
  enum class Kind : std::uint8_t {
    Item,            ///< def.
    Primitive,       ///< type.
    Variable,        ///< type.
    Field,           ///< def: a `CaseDef`, or null in a tuple. index.
    Variant,         ///< def: the function. index.
    VariantGeneric,  ///< def: the function. index.
  };
  Kind kind = Kind::Item;
  const Def* def = nullptr;
  std::uint32_t index = 0;
  Type type = nullptr;
};

struct Survey {
  /// A name in a path that was found among the declarations. `Body` has what takes types to find.
  struct Use {
    ast::Name name;
    Referent referent;
  };
  struct Move {
    Span span;
    Span variable;  ///< Where the variable that loses all or part of its value is bound.
    VariantIndex variant = 0;
  };
  /// A name that could stand in the place of the one at `cursor`.
  struct Offer {
    std::string name;
    Referent referent;
    std::optional<VariantIndex> variant = {};  ///< If it took the types of this variant to find it.
  };

  std::optional<Span> cursor;

  std::vector<Use> uses;
  std::vector<const Body*> bodies;  ///< All that have been checked, those of unnamed constants too.
  std::vector<Move> moves;
  std::vector<Offer> offers;
};

inline bool is_at_cursor(const Survey* survey, const ast::Name& name) {
  return survey != nullptr && survey->cursor == name.span;
}

}  // namespace polyc
