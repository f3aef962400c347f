#pragma once

#include <span>

#include "middle/merge/variant_body.h"

namespace polyc::middle::merge {

/// What becomes of a loop in which the variants would share only the counting, and part again in each round.
enum class IdleLoops : bool { Shared, Apart };

/// One block that does what each variant does when `tag` names it. A statement that several variants have, with
/// one origin and one head, stands in it once. The rest stand in guards: `Switch`es on `tag`, which no variant may
/// assign or switch on.
ir::Block weave(std::span<const VariantBody> variants, const ir::Expr& tag, IdleLoops idle_loops = IdleLoops::Shared);

/// Whether following the guards of `woven` as each variant would meets exactly that variant's statements.
bool projects_to(const ir::Block& woven, std::span<const VariantBody> variants, const ir::Expr& tag);

}  // namespace polyc::middle::merge
