#pragma once

#include <nanobind/nanobind.h>
#include <unistd.h>

#include "poly/host/interrupt.h"

namespace polyc::python {

/// For whatever may take long: other threads run meanwhile, and a signal's handler that raises, as Ctrl-C's does, ends
/// the launch, wait or compilation.
class Unlocked {
 private:
  static void run_signal_handlers() {
    // Only the main thread runs them. Another that took the GIL while Python shuts down would be ended on the spot.
    if (gettid() != getpid()) return;
    const nanobind::gil_scoped_acquire locked;
    if (PyErr_CheckSignals() != 0) throw nanobind::python_error();
  }

  nanobind::gil_scoped_release released_;
  poly::detail::InterruptScope interruptible_{run_signal_handlers};
};

}  // namespace polyc::python
