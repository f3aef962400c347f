#include "middle/cut/decision.h"

#include "base/support/internal_error.h"

namespace polyc::middle::cut {

std::string_view describe(Obstacle obstacle) {
  switch (obstacle) {
    case Obstacle::None: return "its plan has none";
    case Obstacle::TooLong: return "it is too long";
    case Obstacle::Waits: return "one of its loops may wait for another cell, through an atomic";
    case Obstacle::NoSites: return "what it could be cut at is the same in every cell, or too light";
    case Obstacle::LittleGain: return "that promises too little gain";
    case Obstacle::TooManyPhases: return "it would have too many phases";
    case Obstacle::FrameTooLarge: return "its frame is too large for a pool";
  }
  internal_error("unknown obstacle to a cut");
}

}  // namespace polyc::middle::cut
