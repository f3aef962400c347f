#pragma once

#include <optional>
#include <string>
#include <vector>

namespace polyc {

/// Empty if the variable is not set.
std::string environment(const char* name);

/// The variable's value, split at white space. No character quotes another.
std::vector<std::string> environment_words(const char* name);

/// The variable's value, split at colons.
std::vector<std::string> environment_folders(const char* name);

/// The file that running `name` would run.
std::optional<std::string> find_program(const std::string& name);

std::string host_name();

/// A program and its arguments.
using CommandLine = std::vector<std::string>;

struct ProcessEnd {
  int status = 0;
  int signal = 0;  ///< The one that ended it, or zero if it exited.

  bool succeeded() const { return status == 0 && signal == 0; }
};

/// Runs a program, with no shell, and waits. Neither it nor what it starts outlives this process. Throws `SystemError`
/// if it can't start, and `Interrupted` if SIGINT ends it or this process is asked to end meanwhile.
ProcessEnd run_process(CommandLine command);

struct ProcessOutput {
  ProcessEnd end;
  std::string text;  ///< Its standard output and error.
};

/// The same for a library, which any thread may call: it leaves signals alone, and keeps what the program writes.
/// A request to the thread's `StopScope` ends the program.
ProcessOutput capture_process(CommandLine command);

}  // namespace polyc
