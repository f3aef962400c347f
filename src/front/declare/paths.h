// Says what the start of a path names, with the generics of the enclosing items in view.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "front/declare/items.h"
#include "front/declare/names.h"

namespace polyc::declare {

struct Resolution {
  enum class Kind : std::uint8_t {
    Error,
    Item,            ///< def.
    Primitive,       ///< type.
    Param,           ///< def: a `ParamDef`.
    SelfType,        ///< def: an `impl` or ADT.
    VariantGeneric,  ///< def: the function. index: among its variant generics.
    Repeated,        ///< value: what `#[for_each]` puts for the name.
  };
  Kind kind = Kind::Error;
  const Def* def = nullptr;
  Type type = nullptr;
  std::size_t index = 0;
  const ast::Attribute* value = nullptr;
  /// The segment that names it. Those after it are left to the caller.
  std::size_t last = 0;

  template <typename T>
  const T* item() const {
    return kind == Kind::Item ? def->as<T>() : nullptr;
  }
};

/// "function `f`", "type parameter `T`".
std::string describe_resolution(const Resolution& resolution, const ast::Name& name);

/// Whether `owner` is an unnamed constant or a closure in one.
bool is_in_unnamed_const(const Def* owner);

using LocalNames = std::function<std::vector<std::string>()>;

class Paths {
 public:
  Paths(const ast::Program& program, Names& names, Diagnostics& diagnostics)
      : program_(program), names_(names), diagnostics_(diagnostics) {}

  /// Follows the first `count` segments for as long as they name modules.
  Resolution resolve(const ast::Path& path, std::size_t count, PathRole role, const NameContext& context,
                     const LocalNames& locals = {});
  /// Null after an error.
  const TraitDef* resolve_trait(const ast::Path& path, std::size_t count, const NameContext& context);

  struct Generic {
    Resolution resolution;
    bool is_of_outer_item = false;
  };
  /// The generic parameter or `Self` that a bare name means, if no nearer item hides it. Reports nothing.
  std::optional<Generic> find_generic(const ast::Name& name, Namespace space, const NameContext& context);

  /// Reports generic arguments on a segment that takes none.
  void reject_args(const ast::PathSegment& segment);

 private:
  Resolution check_generic(const Generic& generic, const ast::Name& name, const NameContext& context);
  bool report_special(const ast::Name& name, Namespace space, const NameContext& context);
  bool report_outer_local(const ast::Name& name, const Def& owner);

  const ast::Program& program_;
  Names& names_;
  Diagnostics& diagnostics_;
  /// Where each variable's name is bound. Built for the first error that needs it.
  std::unordered_map<std::string_view, std::vector<Span>> bindings_;
};

}  // namespace polyc::declare
