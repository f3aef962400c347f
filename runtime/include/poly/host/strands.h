// Which launches on a GPU are not known to have ended well, and which calls could depend on them.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "poly/host/backend.h"
#include "poly/host/history.h"

namespace poly::detail {

/// Who makes a call, and where.
struct Caller {
  std::uint64_t thread = 0;
  Queue* queue = nullptr;
  /// Stands for the stream itself, since one handle may name several: in each thread, or one after another.
  /// Zero if it isn't known, as under a capture.
  std::uint64_t stream = 0;
  std::uint64_t capture = 0;  ///< Zero outside one.

  bool operator==(const Caller& other) const {
    return thread == other.thread && queue == other.queue && stream == other.stream && capture == other.capture;
  }
};

/// The launches of one caller, which share the record of a fault. Once they have all ended well, it serves another.
struct Strand {
  Caller caller;
  device::Report* report = nullptr;
  bool has_log = false;
  bool is_on_queue = false;  ///< As `Strands::note` was last told.

  std::uint64_t last = 0;     ///< The number of its latest launch.
  std::uint64_t settled = 0;  ///< Launches up to this number have ended, and no fault bears on them.
  unsigned under_way = 0;     ///< Launches that have no number yet.
  std::uint64_t fault = 0;    ///< Zero, or a number above those of the launches before the one that faulted.
  std::uint64_t faults_taken = 0;

  std::vector<Mark> inputs;   ///< The latest launch of each other strand that wrote what it uses.
  bool is_open = false;       ///< It uses memory that the user's code may have written.
  bool is_untracked = false;  ///< It wrote such memory, and where is forgotten.
  std::uint64_t search = 0;   ///< The last that has come here, and up to which launch it has looked.
  std::uint64_t searched = 0;

  // A graph's strand settles only when CUDA says, from a thread of its own, that the graph is gone.
  std::vector<std::shared_ptr<Allocation>> kept;
  std::atomic<bool> is_graph_gone{false};

  bool is_graph() const { return caller.capture != 0; }
  bool is_idle() const { return last <= settled && under_way == 0; }
};

/// A call that must throw a fault if it could depend on one.
struct Inquiry {
  enum class Kind : unsigned char {
    Data,       ///< A launch, a store or a copy on a stream.
    WholeCopy,  ///< A copy that has waited for the device.
    Stream,
    Device,
  };

  Kind kind;
  Caller caller;
  const Use* uses = nullptr;
};

/// Its owner calls it under a lock, which guards each `History` too.
class Strands {
 public:
  std::uint64_t last_number() const { return last_number_; }

  /// Null if it has none.
  Strand* strand_of(const Caller& caller) const {
    for (const std::unique_ptr<Strand>& strand : group_of(caller)) {
      if (strand->caller == caller) return strand.get();
    }
    return nullptr;
  }

  /// An idle one if there is any. A new one has no `report`.
  Strand& assign(const Caller& caller) {
    Strand* strand = find_idle(caller);
    if (strand == nullptr) {
      strand = (caller.capture != 0 ? graphs_ : streams_).emplace_back(std::make_unique<Strand>()).get();
      strand->inputs.reserve(kUsualInputs);
    }
    strand->caller = caller;
    strand->is_on_queue = false;
    return *strand;
  }

  /// A program that makes stream after stream, and never waits through the runtime, would take strands without end.
  bool is_crowded() const { return streams_.size() >= kMostStreams && find_idle({}) == nullptr; }

  /// To follow `++strand.under_way` and the launch. `is_on_queue` says that a wait for the caller's queue, in the
  /// primary context, is a wait for the launch.
  void note(Strand& strand, const Use* uses, bool is_on_queue) {
    const Mark mark{&strand, strand.last = ++last_number_};
    --strand.under_way;
    strand.is_on_queue = is_on_queue && !strand.is_graph();
    for (const Use* use = uses; use != nullptr; use = use->next) {
      if (is_foreign(*use)) note_foreign(*use, mark);
      if (use->allocation == nullptr) continue;
      if (strand.is_graph()) {
        keep(strand, *use);
      } else {
        note_history(*use, mark);
      }
    }
  }

  /// Whether waiting for the queue of its `Trail` alone, or for nothing, could leave something that uses the memory
  /// running.
  bool needs_device_wait(const Use& use) const {
    return is_foreign(use) || !use.allocation->history.graphs.empty() ||
           use.allocation->history.ahead_of(use.kind).scattered > device_waited_;
  }

  /// False if there is no such launch.
  bool may_be_running(Mark mark) const { return is_pending(mark) && mark.number > device_waited_; }

  /// After a wait that began when `number` was the last. A `stream` of zero stands for the whole device.
  void settle(std::uint64_t stream, std::uint64_t number) {
    if (stream == 0) device_waited_ = std::max(device_waited_, number);
    for (const std::unique_ptr<Strand>& strand : streams_) {
      if (!strand->is_idle() && (stream == 0 || strand->caller.stream == stream)) settle(*strand, number);
    }
  }

  /// Moves what the strand of a graph that is gone kept alive to `freed`, unless a fault still bears on it.
  void retire(Strand& strand, std::vector<std::shared_ptr<Allocation>>& freed) {
    settle(strand, strand.last);
    if (!strand.is_idle()) return;
    for (std::shared_ptr<Allocation>& allocation : strand.kept) {
      std::vector<History::Graph>& graphs = allocation->history.graphs;
      graphs.erase(find_graph(graphs, strand));
      freed.push_back(std::move(allocation));
    }
    strand.kept.clear();
    strand.is_graph_gone = false;
  }

  void set_fault(Strand& strand, std::uint64_t number) {
    fault_count_ += static_cast<int>(number != 0) - static_cast<int>(strand.fault != 0);
    strand.fault = number;
  }

  bool has_faults() const { return fault_count_ != 0; }

  /// A strand with a fault that the call could depend on, or null. Of several in a chain, it is the earliest.
  Strand* find_fault(const Inquiry& inquiry) {
    if (!has_faults()) return nullptr;
    begin_search();
    bool is_open = inquiry.kind == Inquiry::Kind::WholeCopy;
    for (const Use* use = inquiry.uses; use != nullptr; use = use->next) {
      if (use->allocation != nullptr) for_each_writer(use->allocation->history, [&](Mark mark) { visit(mark); });
      if (!is_foreign(*use)) continue;
      is_open = true;
      for (const Written& written : foreign_) {
        if (written.start < use->end && use->start < written.end) visit(written.mark);
      }
    }
    for_each([&](Strand& strand) {
      if (may_precede(strand, inquiry) || (is_open && may_feed(strand, inquiry.caller))) visit(strand, kAll);
    });
    return found_;
  }

  /// All that aren't idle.
  template <class Action>
  void for_each(const Action& action) const {
    for (const Group* group : {&streams_, &graphs_}) {
      for (const std::unique_ptr<Strand>& strand : *group) {
        if (!strand->is_idle()) action(*strand);
      }
    }
  }

 private:
  using Group = std::vector<std::unique_ptr<Strand>>;

  /// The last write to some of the user's memory.
  struct Written {
    std::uintptr_t start = 0;
    std::uintptr_t end = 0;
    Mark mark;
  };

  static constexpr std::uint64_t kAll = ~std::uint64_t{0};
  static constexpr std::size_t kUsualInputs = 8;
  static constexpr std::size_t kMostStreams = 256;
  static constexpr std::size_t kForeignPlaces = 1021;

  static bool is_pending(Mark mark) { return mark.strand != nullptr && mark.number > mark.strand->settled; }
  static bool is_foreign(const Use& use) { return use.allocation == nullptr || use.allocation->is_exposed(); }

  const Group& group_of(const Caller& caller) const { return caller.capture != 0 ? graphs_ : streams_; }

  Strand* find_idle(const Caller& caller) const {
    for (const std::unique_ptr<Strand>& strand : group_of(caller)) {
      if (strand->is_idle()) return strand.get();
    }
    return nullptr;
  }

  static std::vector<History::Graph>::iterator find_graph(std::vector<History::Graph>& graphs, const Strand& strand) {
    return std::find_if(graphs.begin(), graphs.end(), [&](History::Graph graph) { return graph.strand == &strand; });
  }

  template <class Action>
  static void for_each_writer(const History& history, const Action& action) {
    for (const Mark writer : history.writers) action(writer);
    for (const History::Graph graph : history.graphs) {
      if (graph.writes) action(Mark{graph.strand, graph.strand->last});
    }
  }

  /// Keeps one pending mark of each strand.
  static void add_latest(std::vector<Mark>& marks, Mark mark) {
    for (Mark& known : marks) {
      if (known.strand != mark.strand) continue;
      known.number = std::max(known.number, mark.number);
      return;
    }
    marks.erase(std::remove_if(marks.begin(), marks.end(), std::not_fn(is_pending)), marks.end());
    marks.push_back(mark);
  }

  static void add_input(Strand& strand, Mark input) {
    if (input.strand != &strand && is_pending(input)) add_latest(strand.inputs, input);
  }

  static void keep(Strand& strand, const Use& use) {
    std::vector<History::Graph>& graphs = use.allocation->history.graphs;
    if (find_graph(graphs, strand) == graphs.end()) {
      strand.kept.push_back(use.allocation->shared_from_this());
      graphs.push_back({&strand, false});
    }
    if (use.kind == Use::Kind::Write) find_graph(graphs, strand)->writes = true;
  }

  void note_history(const Use& use, Mark mark) const {
    History& history = use.allocation->history;
    for_each_writer(history, [&](Mark writer) { add_input(*mark.strand, writer); });
    extend(history.uses, mark);
    if (use.kind != Use::Kind::Read) extend(history.changes, mark);
    if (use.kind == Use::Kind::Write) add_latest(history.writers, mark);
  }

  void extend(Trail& trail, Mark mark) const {
    const bool has_rival = may_be_running(trail.last) && trail.last.strand->caller.stream != mark.strand->caller.stream;
    if (has_rival || !mark.strand->is_on_queue) trail.scattered = mark.number;
    trail.last = mark;
    trail.queue = mark.strand->caller.queue;
  }

  void note_foreign(const Use& use, Mark mark) {
    mark.strand->is_open = true;
    Written& place = foreign_[use.start % kForeignPlaces];
    if (place.start == use.start) add_input(*mark.strand, place.mark);
    if (use.kind != Use::Kind::Write) return;
    if (is_pending(place.mark) && (place.start != use.start || place.end > use.end)) {
      place.mark.strand->is_untracked = true;
    }
    place = {use.start, use.end, mark};
  }

  void settle(Strand& strand, std::uint64_t number) {
    if (has_faults()) {
      begin_search();
      visit(strand, kAll);
      if (found_ != nullptr) return;
    }
    strand.settled = std::max(strand.settled, number);
    if (!strand.is_idle()) return;
    strand.inputs.clear();
    strand.is_open = strand.is_untracked = false;
  }

  static bool is_on_stream(const Strand& strand, const Caller& caller) {
    return caller.stream != 0 && strand.caller.stream == caller.stream;
  }

  /// Whether the user's code may have carried what `strand` wrote to memory that `caller` uses.
  static bool may_feed(const Strand& strand, const Caller& caller) {
    return strand.caller.thread == caller.thread || is_on_stream(strand, caller);
  }

  /// Whether the call follows the strand's work, whatever memory they use.
  bool may_precede(const Strand& strand, const Inquiry& inquiry) const {
    const Caller& caller = inquiry.caller;
    if (inquiry.kind == Inquiry::Kind::Device) return true;
    if (inquiry.kind == Inquiry::Kind::WholeCopy && strand.is_untracked && is_foreign(*inquiry.uses)) return true;
    const bool is_wait = inquiry.kind == Inquiry::Kind::Stream;
    if (strand.caller.thread == caller.thread) {
      const bool may_be_joined = strand.is_graph() || (is_wait && strand.caller.queue->is_exposed());
      return strand.caller.queue == caller.queue || (may_be_joined && caller.queue->is_exposed());
    }
    if (!is_wait) return false;
    // CUDA doesn't say who replays a graph. A thread with no work of its own to wait for may have.
    return strand.is_graph() ? caller.queue->is_exposed() && !has_own_work(caller) : is_on_stream(strand, caller);
  }

  bool has_own_work(const Caller& caller) const {
    bool has_work = false;
    for_each([&](const Strand& strand) {
      if (strand.caller.thread == caller.thread && (strand.is_graph() || is_on_stream(strand, caller))) has_work = true;
    });
    return has_work;
  }

  void begin_search() {
    ++search_;
    found_ = nullptr;
  }

  void visit(Mark mark, std::uint64_t last = kAll) {
    if (is_pending(mark)) visit(*mark.strand, std::min(mark.number, last));
  }

  /// Looks at the strand's launches up to `last`, and at what they depend on.
  void visit(Strand& strand, std::uint64_t last) {
    if (strand.is_graph()) last = kAll;  // A replay has no number.
    if (found_ != nullptr || (strand.search == search_ && strand.searched >= last)) return;
    strand.search = search_;
    strand.searched = last;
    for (const Mark input : strand.inputs) visit(input, last);
    // A replay reads what its buffers hold by then.
    for (const std::shared_ptr<Allocation>& allocation : strand.kept) {
      for_each_writer(allocation->history, [&](Mark mark) { visit(mark); });
    }
    if (strand.is_open) {
      for_each([&](Strand& other) {
        if (may_feed(other, strand.caller)) visit(other, last);
      });
    }
    if (found_ == nullptr && strand.fault != 0 && strand.fault <= last) found_ = &strand;
  }

  Group streams_;
  Group graphs_;
  std::array<Written, kForeignPlaces> foreign_{};  ///< By their starts. A later one pushes an earlier one out.
  std::uint64_t last_number_ = 0;
  std::uint64_t device_waited_ = 0;
  int fault_count_ = 0;
  std::uint64_t search_ = 0;
  Strand* found_ = nullptr;
};

}  // namespace poly::detail
