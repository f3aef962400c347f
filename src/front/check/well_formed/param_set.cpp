#include "front/check/well_formed/param_set.h"

#include <cstdint>

#include "front/declare/definitions.h"
#include "front/declare/substitute.h"
#include "front/syntax/items.h"

namespace polyc::well_formed {

void ParamSet::add(Type type, declare::Occurring which) {
  if (type == type->erased && !type->has_param) return;
  if (type->is(TypeKind::Projection) && which == declare::Occurring::Constraining) return;
  if (type->is(TypeKind::Param) && type->number < params_.size()) params_[type->number] = true;
  add(type->regions);
  for (const Type arg : type->args) add(arg, which);
}

void ParamSet::add(const std::vector<Region>& regions) {
  for (const Region region : regions) {
    if (region.kind == Region::Kind::Param && region.index < lifetimes_.size()) lifetimes_[region.index] = true;
  }
}

void ParamSet::add_determined(const Predicates& predicates, const TraitRef* own) {
  for (std::optional<ParamSet> before; before != *this;) {
    before = *this;
    for (const Bound& bound : predicates.bounds) {
      for (const auto& [projection, type] : bound.projections) {
        if (own != nullptr && declare::trait_of(projection) == *own) continue;
        ParamSet needed = *this;
        needed.add(projection, declare::Occurring::Any);
        if (needed == *this) add(type, declare::Occurring::Constraining);
      }
    }
  }
}

std::vector<ParamSet::Missing> ParamSet::missing() const {
  std::vector<Missing> found;
  if (def_->item == nullptr) return found;
  std::size_t next_param = 0;
  std::uint32_t next_lifetime = 0;
  for (const ast::GenericParam& param : declare::generics_syntax(*def_)->params) {
    if (param.kind != ast::GenericParam::Kind::Lifetime) {
      if (!params_[next_param++]) found.push_back({&param, std::nullopt});
    } else if (const std::uint32_t index = next_lifetime++; !lifetimes_[index]) {
      found.push_back({&param, Region{Region::Kind::Param, index}});
    }
  }
  return found;
}

}  // namespace polyc::well_formed
