#include "driver/lsp/server/worker.h"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>

#include "base/system/error.h"
#include "driver/compile/large_stack.h"
#include "driver/lsp/protocol/framing.h"
#include "driver/lsp/protocol/uri.h"

namespace polyc::lsp {
namespace {

std::optional<Json> take_message(std::string& inbox) {
  const Frame frame = first_frame(inbox);
  if (frame.kind == Frame::Kind::Incomplete) return std::nullopt;
  Json message = Json::parse(frame.text);
  inbox.erase(0, frame.size);
  return message;
}

void apply_differences(const Json& job, Snapshot& snapshot) {
  snapshot.disk_revision = job.at("disk").get<std::uint64_t>();
  for (const Json& uri : job.at("closed")) snapshot.documents.erase(path_of_uri(uri.get<std::string>()));
  for (const Json& each : job.at("changed")) {
    const Document document{each.at("uri"), 0, each.at("text"), each.at("views")};
    snapshot.documents[path_of_uri(document.uri)] = std::make_shared<Document>(document);
  }
}

void work(const Descriptor& socket, const Answerer& answer) {
  Snapshot snapshot;
  for (std::string inbox; read_some(socket.get(), inbox);) {
    const std::optional<Json> job = take_message(inbox);
    if (!job) continue;
    apply_differences(*job, snapshot);
    const Method& method = *find_method(job->at("method").get<std::string>());
    socket.write_all(write_message(outcome_of([&] { return answer(snapshot, method, job->at("params")); })));
  }
}

[[noreturn]] void become_worker(pid_t server, const Descriptor& socket, const Client& client,
                                const std::string& folder) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != server) _exit(0);
  // The editor's pipes are the server's alone.
  dup2(STDERR_FILENO, STDOUT_FILENO);
  dup2(socket.get(), STDIN_FILENO);
  try {
    run_on_large_stack([&] { work(socket, make_answerer(client, folder)); });
  } catch (const std::exception&) {
    _exit(1);
  }
  _exit(0);
}

}  // namespace

bool read_some(int descriptor, std::string& into) {
  std::array<char, std::size_t{1} << 16U> buffer;
  const ssize_t count = read(descriptor, buffer.data(), buffer.size());
  if (count > 0) into.append(buffer.data(), static_cast<std::size_t>(count));
  return count > 0 || (count < 0 && (errno == EINTR || errno == EAGAIN));
}

Worker::Worker(const Client& client, const std::string& folder) {
  std::array<int, 2> ends = {-1, -1};
  const bool is_paired = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0;
  socket_ = Descriptor(ends[0]);
  const Descriptor other_end(ends[1]);
  const pid_t server = getpid();
  process_ = is_paired ? fork() : -1;
  if (process_ < 0) throw SystemError("can't start a process: " + std::generic_category().message(errno));
  if (process_ == 0) become_worker(server, other_end, client, folder);
}

Worker::~Worker() {
  kill(process_, SIGKILL);
  waitpid(process_, nullptr, 0);
}

void Worker::ask(const Snapshot& snapshot, const Method& method, const Json& params) {
  Json job = {
      {"method", method.name}, {"disk", snapshot.disk_revision}, {"closed", Json::array()}, {"changed", Json::array()}};
  job["params"] = params;
  for (const auto& [path, document] : sent_.documents) {
    if (!snapshot.documents.contains(path)) job["closed"].push_back(document->uri);
  }
  for (const auto& [path, document] : snapshot.documents) {
    if (sent_.documents[path] == document) continue;
    job["changed"].push_back({{"uri", document->uri}, {"text", document->text}, {"views", document->views}});
  }
  sent_ = snapshot;
  // If the worker has died, `receive` finds that out.
  socket_.write_all(write_message(job));
}

std::optional<Json> Worker::receive() {
  has_died_ = !read_some(socket_.get(), inbox_);
  return take_message(inbox_);
}

}  // namespace polyc::lsp
