// Where a cell's values stay between its phases.
#pragma once

#include <array>
#include <cstdint>
#include <set>
#include <vector>

#include "base/ir/module.h"
#include "middle/cut/decision.h"
#include "middle/cut/phase_graph.h"
#include "middle/cut/sweep.h"

namespace polyc::middle::cut {

enum class Home : std::uint8_t {
  Frame,     ///< In the registers of the lane that has the cell. A pool moves it as a whole.
  Resident,  ///< At one address for as long as the cell runs: what references lead to, large arrays, and in a pool
             ///< what few phases use.
  Relay,     ///< What only passes from one phase to a later one of the same step.
};

inline constexpr std::array kHomes = {Home::Frame, Home::Resident, Home::Relay};

struct Frames {
  /// Locals of the graph's function, each a reference to the record of one home.
  std::array<ir::Expr, kHomes.size()> references;
  std::vector<Kept> kept;

  const ir::Expr& reference_to(Home home) const { return references.at(static_cast<std::size_t>(home)); }
  Type record_of(Home home) const { return reference_to(home).type->pointee(); }
};

struct FrameContext {
  Phases scheduler;
  std::set<ir::LocalId> given;     ///< Locals that every phase is passed.
  std::set<ir::LocalId> fleeting;  ///< As `Pieces` takes them.
  ir::Module& module;              ///< Keeps the records.
  Types& types;
};

/// Makes each phase begin by loading or recomputing the live values that it uses, and store those that it changed
/// before each jump. Afterwards the phases share no local but those that are given, and the references to the homes.
Frames add_frames(PhaseGraph& graph, const Sweep& sweep, const FrameContext& context);

}  // namespace polyc::middle::cut
