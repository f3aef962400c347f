#include "base/system/process.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <sstream>
#include <thread>
#include <utility>

#include "base/system/descriptor.h"
#include "base/system/error.h"
#include "base/system/keeper.h"
#include "base/system/stop.h"

namespace polyc {
namespace {

/// Holds back the signals that end a process, so that it can end its child and remove its files first.
class HeldSignals {
 public:
  HeldSignals() {
    // With this one ignored, as a parent may have left it, a child's end would go unreported.
    std::signal(SIGCHLD, SIG_DFL);
    sigaddset(&held_, SIGCHLD);
    pthread_sigmask(SIG_BLOCK, &held_, &outer_);
  }
  ~HeldSignals() { pthread_sigmask(SIG_SETMASK, &outer_, nullptr); }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;

  const sigset_t& outer() const { return outer_; }

  int wait() const {
    int signal = 0;
    sigwait(&held_, &signal);
    return signal;
  }

 private:
  sigset_t held_ = ending_signals();
  sigset_t outer_ = {};
};

}  // namespace

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::vector<std::string> environment_words(const char* name) {
  std::istringstream text(environment(name));
  std::vector<std::string> words;
  for (std::string word; text >> word;) words.push_back(word);
  return words;
}

std::vector<std::string> environment_folders(const char* name) {
  std::istringstream text(environment(name));
  std::vector<std::string> folders;
  for (std::string folder; std::getline(text, folder, ':');) {
    if (!folder.empty()) folders.push_back(folder);
  }
  return folders;
}

std::optional<std::string> find_program(const std::string& name) {
  const auto is_program = [](const std::string& path) {
    struct stat status = {};
    return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && access(path.c_str(), X_OK) == 0;
  };
  if (name.find('/') != std::string::npos) return is_program(name) ? std::optional(name) : std::nullopt;
  std::vector<std::string> folders = environment_folders("PATH");
  if (std::getenv("PATH") == nullptr) folders = {"/bin", "/usr/bin"};
  for (const std::string& folder : folders) {
    if (std::string path = fmt::format("{}/{}", folder, name); is_program(path)) return path;
  }
  return std::nullopt;
}

std::string host_name() {
  utsname names = {};
  uname(&names);
  return names.nodename;
}

ProcessEnd run_process(CommandLine command) {
  const HeldSignals signals;
  Keeper keeper(std::move(command), signals.outer(), -1);
  while (!keeper.has_ended()) {
    if (const int signal = signals.wait(); signal != SIGCHLD) throw Interrupted(signal);
  }
  return keeper.wait();
}

ProcessOutput capture_process(CommandLine command) {
  // Not a pipe, whose end a process that another thread forks would hold open.
  const Descriptor output = memory_file();
  sigset_t none;
  sigemptyset(&none);
  Keeper keeper(std::move(command), none, output.get());
  while (StopScope::token().stop_possible() && !keeper.has_ended()) {
    StopScope::check();
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  const ProcessEnd end = keeper.wait();
  lseek(output.get(), 0, SEEK_SET);
  return {end, output.read_all().value_or("")};
}

}  // namespace polyc
