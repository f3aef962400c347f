#include "driver/lsp/server/job_queue.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/system/error.h"

namespace polyc::lsp {
namespace {

constexpr std::chrono::seconds kLongestJob{60};
/// A new worker's parser starts cold, so a job that no one waits for is given a moment to end by itself.
constexpr std::chrono::milliseconds kGrace{25};

}  // namespace

void JobQueue::start() {
  while (!is_busy() && !waiting_.empty()) {
    running_ = std::move(waiting_.front());
    waiting_.pop_front();
    try {
      if (!worker_) worker_ = std::make_unique<Worker>(client_, folder_);
      worker_->ask(running_->snapshot, *running_->method, running_->params);
      deadline_ = Clock::now() + kLongestJob;
    } catch (const SystemError& failure) {
      finish_running(error_outcome(ErrorCode::InternalError, failure.what()));
    }
  }
}

void JobQueue::drop(const std::function<bool(const Job&)>& test, const Json& outcome) {
  if (running_ && test(*running_)) {
    deadline_ = Clock::now() + kGrace;
    finish_running(outcome);
  }
  for (Job& job : std::exchange(waiting_, {})) {
    if (test(job)) {
      job.finish(outcome);
    } else {
      waiting_.push_back(std::move(job));
    }
  }
}

void JobQueue::receive() {
  std::optional<Json> outcome = worker_->receive();
  if (worker_->has_died()) {
    worker_.reset();
    outcome = error_outcome(ErrorCode::InternalError, "the analysis crashed");
  }
  if (!outcome) return;
  deadline_.reset();
  finish_running(std::move(*outcome));
}

void JobQueue::keep_time() {
  if (!deadline_ || Clock::now() < *deadline_) return;
  worker_.reset();
  deadline_.reset();
  finish_running(
      error_outcome(ErrorCode::InternalError, fmt::format("the analysis took over {} s", kLongestJob.count())));
}

void JobQueue::finish_running(Json outcome) {
  if (const std::optional<Job> job = std::exchange(running_, std::nullopt)) job->finish(std::move(outcome));
}

}  // namespace polyc::lsp
