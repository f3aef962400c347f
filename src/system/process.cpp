#include "system/process.h"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <sstream>
#include <system_error>

#include "system/descriptor.h"
#include "system/error.h"

namespace polyc {
namespace {

/// Holds back the signals that end a process, so that it can end its child and remove its files first.
class HeldSignals {
 public:
  HeldSignals() {
    // With this one ignored, as a parent may have left it, a child's end would go unreported.
    std::signal(SIGCHLD, SIG_DFL);
    sigemptyset(&held_);
    sigaddset(&held_, SIGCHLD);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
      struct sigaction action = {};
      sigaction(signal, nullptr, &action);
      if (action.sa_handler != SIG_IGN) sigaddset(&held_, signal);
    }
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
  sigset_t held_ = {};
  sigset_t outer_ = {};
};

pid_t spawn(std::vector<std::string>& command, const sigset_t& signal_mask, int output = -1) {
  std::vector<char*> argv;
  argv.reserve(command.size() + 1);
  for (std::string& word : command) argv.push_back(word.data());
  argv.push_back(nullptr);

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &signal_mask);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (output >= 0) {
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) posix_spawn_file_actions_adddup2(&actions, output, stream);
  }
  pid_t child = 0;
  const int error = posix_spawnp(&child, argv[0], &actions, &attributes, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  if (error == 0) return child;
  throw SystemError(fmt::format("can't run `{}`: {}", command[0], std::generic_category().message(error)));
}

ProcessEnd end_of(int status) {
  return WIFSIGNALED(status) ? ProcessEnd{.signal = WTERMSIG(status)} : ProcessEnd{.status = WEXITSTATUS(status)};
}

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

ProcessEnd run_process(std::vector<std::string> command) {
  const HeldSignals signals;
  const pid_t child = spawn(command, signals.outer());
  bool is_interrupted = false;
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    const int signal = signals.wait();
    if (signal == SIGCHLD) continue;
    is_interrupted = true;
    kill(child, signal);
  }
  if (is_interrupted) throw SystemError("interrupted");
  return end_of(status);
}

ProcessOutput capture_process(std::vector<std::string> command) {
  // Not a pipe, whose end a process that another thread forks would hold open.
  const Descriptor output = memory_file();
  sigset_t none;
  sigemptyset(&none);
  const pid_t child = spawn(command, none, output.get());
  // Where the host ignores SIGCHLD, this waits but learns no status. The caller then misses the program's product.
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  lseek(output.get(), 0, SEEK_SET);
  return {end_of(status), output.read_all().value_or("")};
}

}  // namespace polyc
