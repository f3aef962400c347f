// The protocol's state: bytes from the client go in, jobs go to the queues, and bytes for the client come out.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>

#include "driver/lsp/server/job_queue.h"
#include "driver/lsp/server/publisher.h"

namespace polyc::lsp {

class Session {
 public:
  Session(std::string version, std::string folder);

  /// Takes the whole messages out of `inbox`.
  void receive(std::string& inbox);
  /// Starts what should run next.
  void advance();
  /// No more input will come. What has been asked is still answered.
  void end_input() { is_exiting_ = true; }
  bool is_listening() const { return !is_exiting_; }
  bool is_over() const { return is_exiting_ && is_idle(); }
  bool was_shut_down() const { return state_ == State::ShutDown; }

  std::string outbox;
  /// Diagnostics never wait for what is in the second.
  std::array<JobQueue, 2> queues;

 private:
  enum class State : std::uint8_t { New, Running, ShutDown };

  bool is_idle() const { return undiagnosed_.empty() && !queues[0].has_jobs() && !queues[1].has_jobs(); }
  void send(Json message);
  void reply(const Json& id, Json outcome);
  void notify(std::string_view method, Json params);
  void ask_client(std::string_view method, Json params = nullptr);

  void handle(const Json& message);
  void handle_request(const Json& id, const std::string& method, const Json& params);
  void handle_notification(const std::string& method, const Json& params);
  void execute_command(const Json& id, const Json& params);
  void enqueue(const Method& method, const Json& id, const Json& params);
  void show_expansion(const Json& result);

  /// Any open document may depend on what changed, but `path` is the one that the user is looking at.
  void note_change(const std::string& path);
  void refresh_decorations();
  void diagnose_next();

  std::string version_;
  std::string folder_;
  Client client_;
  State state_ = State::New;
  Snapshot snapshot_;
  Publisher publisher_;
  std::deque<std::string> undiagnosed_;
  std::optional<Json> shutdown_id_;  ///< Until all that came before it is answered.
  std::uint64_t requests_sent_ = 0;
  bool is_skipping_garbage_ = false;
  bool is_exiting_ = false;
};

}  // namespace polyc::lsp
