#include "base/ir/entry.h"

#include "base/support/internal_error.h"

namespace polyc::ir {

std::string_view shape_name(EntryShape shape) {
  switch (shape) {
    case EntryShape::OneCell: return "one cell";
    case EntryShape::InTurn: return "cells in turn";
    case EntryShape::Packed: return "packed cells";
    case EntryShape::Lasting: return "lasting";
    case EntryShape::Regrouped: return "regrouped";
    case EntryShape::Hinted: return "sorted by a hint";
    case EntryShape::Refilled: return "refilled";
    case EntryShape::Pooled: return "pooled";
    case EntryShape::Spread: return "spread";
    case EntryShape::Tiled: return "tiled";
  }
  internal_error("unknown shape of entry");
}

}  // namespace polyc::ir
