#pragma once

#include "front/check/checker.h"
#include "front/declare/items.h"
#include "front/instantiate/call_graph.h"
#include "front/instantiate/constants.h"
#include "front/instantiate/instances.h"
#include "front/instantiate/machine_types.h"
#include "front/lower/lowering.h"

namespace polyc::instantiate {

/// The parts of the stage. They call one another, because types, constants and functions may each need the others.
struct Context {
  explicit Context(Lowering& generic)
      : lowering(generic), machine_types(generic), instances(*this), constants(*this), call_graph(*this) {}

  Traits& traits() const { return lowering.checker().traits(); }
  Items& items() const { return lowering.checker().items(); }
  Types& types() const { return items().types(); }
  Diagnostics& diagnostics() const { return items().diagnostics(); }

  Lowering& lowering;
  MachineTypes machine_types;
  Instances instances;
  Constants constants;
  CallGraph call_graph;
};

}  // namespace polyc::instantiate
