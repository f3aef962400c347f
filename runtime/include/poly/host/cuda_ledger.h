// All work on a GPU is put on its stream, and waited for, through that GPU's ledger, which brings each fault and each
// printed line to the host.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "poly/host/cuda_alarm.h"
#include "poly/host/cuda_context.h"
#include "poly/host/cuda_locals.h"
#include "poly/host/cuda_log.h"
#include "poly/host/keep_loaded.h"
#include "poly/host/strands.h"
#include "poly/host/tickets.h"
#include "poly/host/transcript.h"

namespace poly::detail {

/// Its lock is never held while a kernel is launched or waited for.
class CudaLedger {
 public:
  /// Where work goes.
  struct Place {
    Queue& queue;
    bool is_ours;          ///< The stream is in the primary context, and the user can't destroy it.
    std::uint64_t stream;  ///< Its `id`, or zero under a capture.
    CudaStream::Capture capture;
  };

  struct Work {
    const Use* uses;
    const Kernel* kernel = nullptr;  ///< Null for a store.
    bool is_loose_store = false;
  };

  CudaLedger(const CudaContext& context, CudaLocals& locals, Queue& default_queue)
      : context_(context), locals_(locals), default_queue_(default_queue), alarm_(context), log_(context) {}

  /// Calls `enqueue` with a `Report` and a `Ticket`, unless there is a fault to throw.
  template <class Enqueue>
  void submit(const Place& place, const Work& work, const Enqueue& enqueue) {
    const bool is_captured = place.capture.graph != nullptr;
    const Caller caller{this_thread(), &place.queue, place.stream, is_captured ? place.capture.id + 1 : 0};
    if (is_captured) free_what_graphs_kept();

    Lock lock(mutex_);
    follow_loose_stores(lock, caller, work.uses);
    // What is captured doesn't run yet, and so depends on nothing.
    if (!is_captured && has_faults(lock)) throw_fault(lock, {Inquiry::Kind::Data, caller, work.uses});
    if (!is_captured && log_.is_filling()) settle(catch_up(lock, nullptr));
    Strand& strand = prepare_strand(lock, caller, place.capture.graph, work.kernel != nullptr && work.kernel->prints);
    const device::Tables* const tables = work.kernel != nullptr ? work.kernel->tables : nullptr;
    const auto [ticket, is_new_module] = tickets_.issue(tables, strands_.last_number() + 1);
    ++strand.under_way;
    lock.unlock();
    if (is_new_module) keep_loaded(tables);  // A message may be read against them at any later time.
    try {
      enqueue(strand.report, ticket);
    } catch (...) {
      note(strand, work, place.is_ours);  // A part of it may be on the stream.
      throw;
    }
    note(strand, work, place.is_ours);
  }

  /// Waits for the stream. With `use`, only the faults that bear on that memory are thrown.
  void synchronize(Queue& queue, const CudaStream& stream, const Use* use) {
    const CudaStream::State state = stream.state();
    if (state == CudaStream::State::Captured) throw Error("a stream can't be waited for while it is being captured");
    const bool is_running = state == CudaStream::State::Running;
    const Caller caller{this_thread(), &queue, is_running ? stream.id() : 0};
    finish(is_running ? &stream : nullptr, {use != nullptr ? Inquiry::Kind::Data : Inquiry::Kind::Stream, caller, use});
  }

  void synchronize() { finish(nullptr, {Inquiry::Kind::Device, {this_thread()}}); }

  /// Waits until the host may read the memory.
  void prepare_to_read(const Use& use) {
    const LastUse last = last_use(use);
    const Inquiry::Kind kind = use.allocation != nullptr ? Inquiry::Kind::Data : Inquiry::Kind::WholeCopy;
    const Inquiry inquiry{kind, {this_thread(), last.latest_queue}, &use};
    if (last.needs_device_wait) return finish(nullptr, inquiry);
    const CudaStream stream = stream_of(*last.queue);
    if (last.may_be_running || last.queue == &default_queue_) return finish(if_running(stream), inquiry);
    Lock lock(mutex_);
    throw_fault(lock, inquiry);
    throw_owed_fault();
  }

  void prepare_to_write(const Use& use) {
    finish(nullptr, {Inquiry::Kind::WholeCopy, {this_thread(), &default_queue_}, &use});
  }

  /// Gives the queue, in the primary context, on which a store must go to follow all that uses the memory. Or else
  /// waits until the host may write it, and gives null.
  Queue* prepare_to_store(const Use& use) {
    const LastUse last = last_use(use);
    if (last.needs_device_wait || (last.may_be_running && if_running(stream_of(*last.queue)) == nullptr)) {
      prepare_to_write(use);
      return nullptr;
    }
    if (last.may_be_running) return last.queue;
    Lock lock(mutex_);
    throw_fault(lock, {Inquiry::Kind::Data, {this_thread(), last.queue}, &use});
    return nullptr;
  }

  /// Waits for one of the runtime's own streams, and says whether no fault bears on its work.
  bool drain(Queue& queue) {
    const CudaStream stream = stream_of(queue);
    if (if_running(stream) == nullptr) return false;
    Lock lock(mutex_);
    settle(catch_up(lock, &stream));
    bool is_clear = true;
    strands_.for_each(
        [&](const Strand& strand) { is_clear = is_clear && (strand.caller.queue != &queue || strand.is_graph()); });
    return is_clear;
  }

  /// CUDA's own thread may not free memory, so it only says that a graph is gone.
  void free_what_graphs_kept() {
    std::vector<std::shared_ptr<Allocation>> freed;  // Outlasts the lock, since freeing waits for the device.
    const Lock lock(mutex_);
    strands_.for_each([&](Strand& strand) {
      if (!strand.is_graph_gone) return;
      answer_alarm();
      strands_.retire(strand, freed);
    });
  }

  // For the end of the process.

  /// Whether there is work whose end no wait has seen, nor tried to.
  bool has_unseen_work() {
    const Lock lock(mutex_);
    bool has_work = false;
    strands_.for_each([&](const Strand&) { has_work = true; });
    return has_work && !has_failed_;
  }

  /// It asks nothing of CUDA.
  bool has_faults() { return has_faults(Lock(mutex_)); }

  bool is_context_intact() const { return alarm_.is_mapped(); }
  bool was_interrupted() const { return was_interrupted_; }

  void forget_faults_thrown_elsewhere() {
    const Lock lock(mutex_);
    owed_.clear();
  }

  CudaStream stream_of(const Queue& queue) const { return {context_.handle(), queue.handle()}; }

 private:
  using Lock = std::unique_lock<std::mutex>;

  /// What a wait has seen the end of, as `Strands::settle` takes it.
  struct Waited {
    std::uint64_t stream;
    std::uint64_t number;
  };

  struct LastUse {
    Queue* queue;         ///< Of the last use that the copy must follow.
    Queue* latest_queue;  ///< Of the last of any kind.
    bool may_be_running;
    bool needs_device_wait;
  };

  /// Unlike a `std::thread::id`, it never passes to a later thread.
  POLY_EXPORT static std::uint64_t this_thread() {
    static std::atomic<std::uint64_t> count{0};
    static thread_local const std::uint64_t number = ++count;
    return number;
  }

  static const CudaStream* if_running(const CudaStream& stream) {
    return stream.state() == CudaStream::State::Running ? &stream : nullptr;
  }

  bool has_faults(const Lock& /*held*/) const { return alarm_.is_raised() || strands_.has_faults(); }

  LastUse last_use(const Use& use) {
    cuda().require_usable();
    const Lock lock(mutex_);
    if (use.allocation == nullptr) return {&default_queue_, &default_queue_, true, true};
    const auto queue_of = [&](const Trail& trail) { return trail.queue != nullptr ? trail.queue : &default_queue_; };
    const History& history = use.allocation->history;
    const Trail& trail = history.ahead_of(use.kind);
    return {queue_of(trail), queue_of(history.uses), strands_.may_be_running(trail.last),
            strands_.needs_device_wait(use)};
  }

  void note(Strand& strand, const Work& work, bool is_ours) {
    const Lock lock(mutex_);
    strands_.note(strand, work.uses, is_ours);
    if (work.is_loose_store) work.uses->allocation->history.loose_store = {&strand, strand.last};
  }

  void follow_loose_stores(Lock& lock, const Caller& caller, const Use* uses) {
    for (const Use* use = uses; use != nullptr; use = use->next) {
      const Mark store = use->allocation != nullptr ? use->allocation->history.loose_store : Mark{};
      if (!strands_.may_be_running(store) || store.strand->caller.stream == caller.stream) continue;
      const CudaStream stream = stream_of(*store.strand->caller.queue);
      settle(catch_up(lock, if_running(stream)));
    }
  }

  Strand& prepare_strand(Lock& lock, const Caller& caller, void* graph, bool prints) {
    Strand* strand = strands_.strand_of(caller);
    if (strand == nullptr) {
      if (graph == nullptr && strands_.is_crowded()) settle(catch_up(lock, nullptr));
      strand = &strands_.assign(caller);
    }
    if (strand->report == nullptr) {
      auto* const report = context_.allocate<device::Report>();
      context_.set(&report->head.alarm, alarm_.remote());
      strand->report = report;
    }
    if (prints && !strand->has_log) {
      context_.set(&strand->report->head.log, log_.remote());
      strand->has_log = true;
    }
    if (graph != nullptr && strand->is_idle()) watch_graph(context_.handle(), graph, strand->is_graph_gone);
    return *strand;
  }

  /// For `stream`, which is `Running`, or if that is null for the device.
  Waited wait(Lock& lock, const CudaStream* stream) {
    const Waited waited{stream != nullptr ? stream->id() : 0, strands_.last_number()};
    // A wait for the device holds up other threads' launches, so as much as can be is waited for before.
    std::vector<CudaStream> streams;
    if (stream == nullptr) {
      strands_.for_each([&](const Strand& strand) {
        if (strand.is_on_queue && strand.caller.thread == this_thread())
          streams.push_back(stream_of(*strand.caller.queue));
      });
    }
    lock.unlock();
    try {
      for (const CudaStream& own : streams) {
        if (if_running(own) != nullptr) own.wait();
      }
      stream != nullptr ? stream->wait() : context_.wait();
    } catch (const Error&) {
      has_failed_ = true;
      throw;
    } catch (...) {
      was_interrupted_ = true;
      throw;
    }
    has_failed_ = false;
    if (stream == nullptr) {
      was_interrupted_ = false;
      locals_.give_back_if_worthwhile();
    }
    lock.lock();
    return waited;
  }

  /// Waits, and prints.
  Waited catch_up(Lock& lock, const CudaStream* stream) {
    const Waited waited = wait(lock, stream);
    if (const device::u64 end = log_.begin_printing(); end != 0) {
      wait(lock, nullptr);
      log_.print_up_to(end, tickets_);
    }
    return waited;
  }

  void settle(Waited waited) {
    answer_alarm();
    strands_.settle(waited.stream, waited.number);
  }

  void finish(const CudaStream* stream, const Inquiry& inquiry) {
    cuda().require_usable();
    Lock lock(mutex_);
    const Waited waited = catch_up(lock, stream);
    // Before settling, which forgets who waited for what.
    throw_fault(lock, inquiry);
    settle(waited);
    throw_owed_fault();
    lock.unlock();
    free_what_graphs_kept();
  }

  /// A cell claims its record before it raises the alarm, so a fault that this misses raises it again.
  void answer_alarm() {
    if (!alarm_.is_raised()) return;
    alarm_.set(false);
    try {
      strands_.for_each([&](Strand& strand) {
        strands_.set_fault(strand, Tickets::number_of(context_.get(&strand.report->head.ticket)));
      });
    } catch (const Error&) {
      alarm_.set(true);
      throw;
    }
  }

  void throw_fault(Lock& lock, const Inquiry& inquiry) {
    answer_alarm();
    while (Strand* const strand = strands_.find_fault(inquiry)) {
      // The cell may be halfway through its message, and the launch's other cells mustn't fault anew.
      const std::uint64_t taken = strand->faults_taken;
      const Waited waited = catch_up(lock, nullptr);
      if (strand->faults_taken != taken) continue;  // By another thread, meanwhile.
      const Fault fault = take_fault(*strand);
      // The thread that launched it would otherwise go on as if all were well.
      if (strand->caller.thread != inquiry.caller.thread && !strand->is_graph())
        owed_.try_emplace(strand->caller.thread, fault);
      settle(waited);
      throw Fault(fault);
    }
  }

  void throw_owed_fault() {
    if (auto owed = owed_.extract(this_thread())) throw Fault(owed.mapped());
  }

  Fault take_fault(Strand& strand) {
    const device::Report report = context_.get(strand.report);
    context_.set(&strand.report->head.ticket, device::Ticket{0});
    context_.set(&strand.report->head.latest, device::Ticket{0});
    context_.set(&strand.report->head.refused, device::Ticket{0});
    strands_.set_fault(strand, 0);
    ++strand.faults_taken;
    log_.drop_lines_of(report.head.ticket);
    Transcript transcript(tickets_.tables_of(report.head.ticket));
    device::replay_fault(report, transcript);
    return transcript.fault();
  }

  const CudaContext& context_;
  CudaLocals& locals_;
  Queue& default_queue_;
  std::atomic<bool> has_failed_{false};
  std::atomic<bool> was_interrupted_{false};

  std::mutex mutex_;
  CudaAlarm alarm_;
  CudaLog log_;
  Strands strands_;
  Tickets tickets_;
  std::map<std::uint64_t, Fault> owed_;  ///< To a thread's next wait: its own fault, which another thread has thrown.
};

}  // namespace poly::detail
