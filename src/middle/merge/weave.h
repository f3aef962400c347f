#pragma once

#include <span>

#include "middle/merge/lane.h"

namespace polyc::middle::merge {

/// One block that does what each lane does when `tag` names its variant. A statement that several lanes have, with
/// one origin and one head, stands in it once. The rest stand in guards: `Switch`es on `tag`, which no lane may assign
/// or switch on.
ir::Block weave(std::span<const Lane> lanes, const ir::Expr& tag);

/// Whether following the guards of `woven` as each lane's variant would meets exactly that lane's statements.
bool projects_to(const ir::Block& woven, std::span<const Lane> lanes, const ir::Expr& tag);

}  // namespace polyc::middle::merge
