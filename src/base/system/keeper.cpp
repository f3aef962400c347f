// The keeper shares this process's memory and files. A fork would copy the page tables of a host such as Python, run
// its fork handlers, and hold its pipes open. So the keeper makes only system calls, and never relies on `errno`, which
// is the starting thread's too.
#include "base/system/keeper.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <charconv>
#include <cstddef>
#include <ctime>
#include <system_error>
#include <utility>

#include "base/system/descriptor.h"
#include "base/system/error.h"

namespace polyc {
namespace {

/// Tells the keeper that nobody waits for the program any more.
constexpr int kAbandoned = SIGUSR1;

void signal_children(int signal) {
  std::array<char, 4096> text = {};
  const Descriptor list(open("/proc/thread-self/children", O_RDONLY | O_CLOEXEC));
  if (read(list.get(), text.data(), text.size()) <= 0) return;
  // A space follows each number, unless the buffer has cut it.
  for (const char* at = text.data();;) {
    pid_t child = 0;
    const char* const end = std::from_chars(at, &text.back(), child).ptr;
    if (child <= 0 || *end != ' ' || end == &text.back()) return;
    kill(child, signal);
    at = end + 1;
  }
}

/// A process whose parent has ended becomes the keeper's child, and is reached in the next round.
void end_descendants() {
  constexpr timespec kRound = {.tv_nsec = 10'000'000};
  constexpr int kRounds = 200;
  // Time for a compiler to remove its temporary files.
  constexpr int kGentleRounds = 20;
  for (int round = 0; round < kRounds; ++round) {
    pid_t ended = 0;
    while ((ended = waitpid(-1, nullptr, WNOHANG)) > 0) continue;
    if (ended < 0) return;
    signal_children(round < kGentleRounds ? SIGTERM : SIGKILL);
    nanosleep(&kRound, nullptr);
  }
}

}  // namespace

struct Keeper::Job {
  struct alignas(16) Stack {
    std::array<std::byte, std::size_t{1} << 17U> bytes;

    void* top() { return bytes.data() + bytes.size(); }
  };

  std::vector<std::string> command;
  std::vector<char*> argv;
  sigset_t mask = {};
  int output = -1;
  pid_t owner = getpid();
  std::atomic<bool> is_given_up = false;

  int start_error = 0;
  ProcessEnd end = {.signal = SIGKILL};  ///< This is how it stays if the keeper itself is killed.

  Stack keeper_stack;
  Stack program_stack;

  static int become_program(void* argument) {
    Job& job = *static_cast<Job*>(argument);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    // Until the `exec`, a handler of the host's would run in the host's memory.
    for (int signal = 1; signal < NSIG; ++signal) {
      struct sigaction action = {};
      if (sigaction(signal, nullptr, &action) == 0 && action.sa_handler != SIG_IGN) std::signal(signal, SIG_DFL);
    }
    if (job.output >= 0) {
      for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
        dup2(job.output, stream);
        fcntl(stream, F_SETFD, 0);
      }
    }
    sigprocmask(SIG_SETMASK, &job.mask, nullptr);
    execvp(job.argv[0], job.argv.data());
    job.start_error = errno;
    _exit(1);
  }

  /// Every signal is blocked.
  static int keep(void* argument) {
    Job& job = *static_cast<Job*>(argument);
    prctl(PR_SET_NAME, "keeper");  // So that `killall polyc` leaves it to do its work.
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, kAbandoned);
    if (getppid() != job.owner) return 0;
    std::signal(SIGCHLD, SIG_DFL);
    const pid_t program = clone(become_program, job.program_stack.top(), CLONE_VM | CLONE_VFORK | SIGCHLD, &job);
    if (program < 0) {
      job.start_error = EAGAIN;
      return 0;
    }
    job.end = job.watch(program);
    // After an ordinary end, what is left is a server, such as a compiler cache's.
    if (job.end.signal != 0) end_descendants();
    return 0;
  }

  ProcessEnd watch(pid_t program) const {
    sigset_t awaited = ending_signals();
    sigaddset(&awaited, SIGCHLD);
    sigaddset(&awaited, kAbandoned);
    for (;;) {
      // The lowest number comes first, so Ctrl-C counts as that, however the program has answered it.
      const int signal = sigwaitinfo(&awaited, nullptr);
      const bool is_stray = signal == kAbandoned && getppid() == owner && !is_given_up;
      if (signal > 0 && signal != SIGCHLD && !is_stray) return {.signal = signal};
      int status = 0;
      if (waitpid(program, &status, WNOHANG) != program) continue;
      return WIFSIGNALED(status) ? ProcessEnd{.signal = WTERMSIG(status)} : ProcessEnd{.status = WEXITSTATUS(status)};
    }
  }
};

sigset_t ending_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action = {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&signals, signal);
  }
  return signals;
}

Keeper::Keeper(std::vector<std::string> command, const sigset_t& mask, int output) : job_(std::make_unique<Job>()) {
  job_->command = std::move(command);
  for (std::string& word : job_->command) job_->argv.push_back(word.data());
  job_->argv.push_back(nullptr);
  job_->mask = mask;
  job_->output = output;

  sigset_t all;
  sigset_t outer;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &outer);
  process_ = clone(Job::keep, job_->keeper_stack.top(), CLONE_VM | CLONE_FILES | SIGCHLD, job_.get());
  if (process_ < 0) job_->start_error = errno;
  pthread_sigmask(SIG_SETMASK, &outer, nullptr);
}

Keeper::~Keeper() {
  job_->is_given_up = true;
  if (!has_ended()) kill(process_, kAbandoned);
  reap();
}

bool Keeper::has_ended() {
  // Where the host ignores SIGCHLD, an ended process is simply gone.
  if (process_ > 0 && waitpid(process_, nullptr, WNOHANG) != 0) process_ = 0;
  return process_ <= 0;
}

void Keeper::reap() {
  while (!has_ended()) {
    if (waitpid(process_, nullptr, 0) == process_) process_ = 0;
  }
}

ProcessEnd Keeper::wait() {
  reap();
  if (job_->start_error != 0) {
    throw SystemError(
        fmt::format("can't run `{}`: {}", job_->command[0], std::generic_category().message(job_->start_error)));
  }
  if (job_->end.signal == SIGINT) throw Interrupted(SIGINT);
  return job_->end;
}

}  // namespace polyc
