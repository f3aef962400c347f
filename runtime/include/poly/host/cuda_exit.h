// A program whose kernel faulted must not end as if all were well.
#pragma once

#include <chrono>
#include <cstdio>
#include <cstdlib>

#include "poly/host/cuda_ledger.h"
#include "poly/host/interrupt.h"
#include "poly/host/keep_loaded.h"

namespace poly::detail {

class ExitWatch {
 public:
  /// Handlers run in reverse, so one that is added after the driver has started runs before it shuts down.
  static void start(CudaLedger& ledger) {
    keep_loaded(reinterpret_cast<const void*>(&at_exit));
    on_exit(at_exit, &ledger);
  }

 private:
  struct OutOfPatience {};

  /// A program that is failing, or that has given up a wait, may have a kernel that never ends.
  static void lose_patience() {
    using Clock = std::chrono::steady_clock;
    static const Clock::time_point deadline = Clock::now() + std::chrono::seconds(1);
    if (Clock::now() > deadline) throw OutOfPatience{};
  }

  /// Says whether there was anything to report.
  static bool report(CudaLedger& ledger) {
    if (!ledger.has_unseen_work() || !ledger.is_context_intact()) return report_unread_fault(ledger);
    ledger.forget_faults_thrown_elsewhere();
    for (bool has_reported = false;; has_reported = true) {
      try {
        ledger.synchronize();
        return has_reported;
      } catch (const Fault& fault) {
        std::fprintf(stderr, "poly: a kernel faulted, and the program ended without hearing of it: %s\n", fault.what());
      } catch (const Error& failure) {
        std::fprintf(stderr, "poly: the program's last kernels may not have finished: %s\n", failure.what());
        return true;
      }
    }
  }

  static bool report_unread_fault(CudaLedger& ledger) {
    if (!ledger.has_faults()) return false;
    std::fputs("poly: a kernel faulted, and its message can't be read from the device any more\n", stderr);
    return true;
  }

  static void at_exit(int status, void* watched) {
    if (!cuda().is_usable()) return;  // In the child of a fork, the faults are the parent's.
    CudaLedger& ledger = *static_cast<CudaLedger*>(watched);
    try {
      const InterruptScope scope(status != 0 || ledger.was_interrupted() ? lose_patience : nullptr);
      // With the GNU C library, this goes on with the other handlers, and only changes the status.
      if (report(ledger) && status == 0) std::exit(EXIT_FAILURE);
    } catch (const OutOfPatience&) {
      // CUDA's own handlers would wait too.
      const bool has_fault = report_unread_fault(ledger);
      std::fflush(nullptr);
      std::_Exit(has_fault && status == 0 ? EXIT_FAILURE : status);
    }
  }
};

}  // namespace poly::detail
