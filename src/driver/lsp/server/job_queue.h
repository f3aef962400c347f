// A queue of jobs, and the worker that runs them in order.
#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <memory>
#include <optional>

#include "driver/lsp/server/worker.h"

namespace polyc::lsp {

struct Job {
  const Method* method = nullptr;
  Json id;  ///< Null if it isn't a client's request.
  Json params;
  Snapshot snapshot;  ///< As it was when the job was asked for.
  std::function<void(Json outcome)> finish;
};

class JobQueue {
 public:
  JobQueue(const Client& client, const std::string& folder) : client_(client), folder_(folder) {}

  void add(Job job) { waiting_.push_back(std::move(job)); }
  void add_first(Job job) { waiting_.push_front(std::move(job)); }
  /// Null if none is waiting.
  const Job* next() const { return waiting_.empty() ? nullptr : &waiting_.front(); }
  bool is_busy() const { return deadline_.has_value(); }
  /// Whether some job, waiting or running, has yet to be finished.
  bool has_jobs() const { return running_ || !waiting_.empty(); }

  /// Starts the next job, if the worker is free.
  void start();
  /// Finishes at once, with `outcome`, the jobs that pass `test`.
  void drop(const std::function<bool(const Job&)>& test, const Json& outcome);

  /// What to wait for before `receive`: negative if nothing.
  int descriptor() const { return worker_ ? worker_->descriptor() : -1; }
  void receive();
  /// Stops a worker that has taken too long.
  void keep_time();

 private:
  using Clock = std::chrono::steady_clock;

  void finish_running(Json outcome);

  const Client& client_;
  const std::string& folder_;
  std::deque<Job> waiting_;
  std::optional<Job> running_;  ///< Nothing once it is dropped, though the worker may go on.
  std::unique_ptr<Worker> worker_;
  std::optional<Clock::time_point> deadline_;
};

}  // namespace polyc::lsp
