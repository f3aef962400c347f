#pragma once

#include <memory>
#include <optional>

#include "base/ir/module.h"

namespace polyc {

class Lowering;

/// Turns generic IR into concrete IR, and runs constants on the result. It owns the records of the machine types.
class Instantiator {
 public:
  explicit Instantiator(Lowering& lowering);
  ~Instantiator();
  Instantiator(const Instantiator&) = delete;
  Instantiator& operator=(const Instantiator&) = delete;

  /// As `ConstEvaluator::evaluate`.
  std::optional<Value> evaluate(const Instance& constant, Span used_at);

  /// Instantiates all the user's functions and free constants that have no generics, called or not, for the errors that
  /// only instances show: recursion, a constant that faults, a limit.
  void check_instances();

  enum class Roots : std::uint8_t { Kernels, Tests, Exports, Functions };
  /// The kernels, tests or exports, with all that they reach. `Functions` adds to the kernels each of the user's
  /// functions that has no generics. The program must have no errors.
  ir::Module build_module(Roots roots, const KernelOptions& defaults);
  /// Modules have their own copies, and the records stay. Nothing may be asked afterwards.
  void forget_bodies();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace polyc
