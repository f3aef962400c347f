#include "driver/lsp/serve.h"

#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <csignal>
#include <filesystem>
#include <system_error>

#include "base/system/files.h"
#include "driver/lsp/server/session.h"

namespace polyc::lsp {
namespace {

/// How often a busy worker's time is looked at.
constexpr int kTickMilliseconds = 10;

/// Turns the signals that ask a process to end into input, so that the server can clean up.
Descriptor catch_end_signals() {
  std::signal(SIGPIPE, SIG_IGN);
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGTERM, SIGHUP, SIGINT}) sigaddset(&signals, signal);
  sigprocmask(SIG_BLOCK, &signals, nullptr);
  return Descriptor(signalfd(-1, &signals, SFD_CLOEXEC));
}

/// Writes no more than a pipe surely takes, so that a client which is busy writing can't make both wait for ever.
bool write_some(std::string& outbox) {
  const ssize_t count = write(STDOUT_FILENO, outbox.data(), std::min<std::size_t>(outbox.size(), PIPE_BUF));
  if (count > 0) outbox.erase(0, static_cast<std::size_t>(count));
  return count >= 0 || errno == EINTR || errno == EAGAIN;
}

std::filesystem::path temporary_files() {
  std::error_code error;
  const std::filesystem::path folder = std::filesystem::temp_directory_path(error);
  return error ? "/tmp" : std::filesystem::absolute(folder).lexically_normal();
}

}  // namespace

bool serve(const std::string& version) {
  const Descriptor end_signals = catch_end_signals();
  const TemporaryFolder folder(temporary_files(), "polyc-lsp-");
  Session session(version, folder.path().string());
  std::string inbox;
  while (!session.is_over() || !session.outbox.empty()) {
    std::array<pollfd, 5> waits{{{session.queues[0].descriptor(), POLLIN, 0},
                                 {session.queues[1].descriptor(), POLLIN, 0},
                                 {session.is_listening() ? STDIN_FILENO : -1, POLLIN, 0},
                                 {session.outbox.empty() ? -1 : STDOUT_FILENO, POLLOUT, 0},
                                 {end_signals.get(), POLLIN, 0}}};
    const auto& [quick, slow, input, output, signals] = waits;
    poll(waits.data(), waits.size(), std::ranges::any_of(session.queues, &JobQueue::is_busy) ? kTickMilliseconds : -1);
    if (signals.revents != 0 || (output.revents != 0 && !write_some(session.outbox))) break;
    if (input.revents != 0) {
      const bool has_more = read_some(STDIN_FILENO, inbox);
      session.receive(inbox);
      if (!has_more) session.end_input();
    }
    if (quick.revents != 0) session.queues[0].receive();
    if (slow.revents != 0) session.queues[1].receive();
    for (JobQueue& queue : session.queues) queue.keep_time();
    session.advance();
  }
  return session.was_shut_down();
}

}  // namespace polyc::lsp
