#include "middle/merge/prepared_family.h"

#include <cstdint>
#include <utility>

#include "middle/merge/closures.h"
#include "middle/merge/own_arrays.h"
#include "middle/merge/unlike_types.h"

namespace polyc::middle::merge {

PreparedFamily::PreparedFamily(Family family, Costs& costs) : members_(std::move(family)) {
  UnlikeTypes unlike(members_);
  if (unlike.all().empty()) return;
  copies_.reserve(members_.size());
  for (Member& member : members_) member.function = &copies_.emplace_back(*member.function);

  bool has_opened = true;
  while (has_opened) {
    has_opened = false;
    for (ir::Function& copy : copies_) has_opened |= open_closures(copy, unlike);
    if (has_opened) unlike = UnlikeTypes(members_);
  }
  std::uint32_t number = 0;
  for (ir::Function& copy : copies_) set_own_arrays_apart(copy, number++, unlike, costs);
}

}  // namespace polyc::middle::merge
