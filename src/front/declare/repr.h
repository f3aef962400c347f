#pragma once

#include "base/model/defs.h"

namespace polyc {
class Diagnostics;
}

namespace polyc::declare {

/// Reads the `#[repr]`s of `adt`, and reports the hints that Poly lacks or that conflict.
Repr read_repr(const AdtDef& adt, const Types& types, Diagnostics& diagnostics);

}  // namespace polyc::declare
