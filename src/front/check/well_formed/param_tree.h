// A kernel's parameter, taken apart into what the host passes for it.
#pragma once

#include <string>
#include <vector>

#include "base/model/params.h"
#include "front/check/traits.h"
#include "front/declare/items.h"

namespace polyc::well_formed {

struct ParamTree {
  std::string path;  ///< From the parameter, such as `.tables.xs`. It is empty for the parameter itself.
  ParamKind kind = ParamKind::Value;
  Type type = nullptr;
  std::vector<ParamTree> fields = {};  ///< Of a `Struct`.

  /// Calls `visit` for each part that is no `Struct`, in order.
  template <class Visit>
  void for_each_leaf(const Visit& visit) const {
    if (kind != ParamKind::Struct) visit(*this);
    for (const ParamTree& field : fields) field.for_each_leaf(visit);
  }
};

/// One for each parameter of an overload. A value or a cell whose type is a struct with references becomes a `Struct`.
std::vector<ParamTree> param_trees(const KernelDecl& kernel, const TypeList& args, Traits& traits);

}  // namespace polyc::well_formed
