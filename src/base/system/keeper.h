#pragma once

#include <sys/types.h>

#include <csignal>
#include <memory>
#include <string>
#include <vector>

#include "base/system/process.h"

namespace polyc {

/// The signals that ask a process to end, less those that this one ignores.
sigset_t ending_signals();

/// A process that stands between this one and a program that it runs. If it gets one of `ending_signals`, or this
/// process dies in any way, it ends the program and all that the program has started. They stay in this process's
/// group, where a terminal's Ctrl-C and Ctrl-Z reach them.
class Keeper {
 public:
  /// The program starts with the signals of `mask` blocked. Its standard output and error go to `output`, unless that
  /// is -1.
  Keeper(std::vector<std::string> command, const sigset_t& mask, int output);
  /// Ends the program, if it still runs.
  ~Keeper();
  Keeper(const Keeper&) = delete;
  Keeper& operator=(const Keeper&) = delete;

  bool has_ended();
  /// Throws `SystemError` if the program couldn't start, and `Interrupted` if SIGINT ended it.
  ProcessEnd wait();

 private:
  struct Job;

  void reap();

  std::unique_ptr<Job> job_;
  pid_t process_ = 0;  ///< Zero once it has ended.
};

}  // namespace polyc
