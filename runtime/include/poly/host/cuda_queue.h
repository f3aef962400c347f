#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>

#include "poly/entry/combined_grid.h"
#include "poly/entry/join_passes.h"
#include "poly/entry/sort_passes.h"
#include "poly/host/backend.h"
#include "poly/host/cuda_context.h"
#include "poly/host/cuda_ledger.h"
#include "poly/host/cuda_locals.h"
#include "poly/host/cuda_scratch.h"
#include "poly/host/cuda_stream.h"
#include "poly/host/cuda_twins.h"
#include "poly/host/tiling.h"
#include "poly/host/tuned_card.h"
#include "poly/host/walker.h"

namespace poly::detail {

class CudaQueue final : public Queue {
 public:
  /// What the queues of one GPU share.
  struct Gpu {
    Backend& backend;
    const CudaContext& context;
    CudaLocals& locals;
    CudaTwins& twins;
    CudaLedger& ledger;
    CudaScratch& scratch;
  };

  /// The user may destroy a stream that `is_borrowed`, so its handle is good only in a call that names it.
  CudaQueue(const Gpu& gpu, void* handle, bool is_borrowed)
      : Queue(gpu.backend, handle), gpu_(gpu), is_borrowed_(is_borrowed) {}

  void launch(const Kernel& kernel, device::Launch& launch, Call call, const Use* uses) override {
    if (kernel.launch_on_cuda == nullptr) {
      throw Error(std::string("kernel `") + kernel.name + "` can't run on " + backend().name() +
                  ": the program was built without its CUDA code");
    }
    const CudaStream stream = users_stream();
    if (kernel.tuned_for != nullptr) warn_if_tuned_elsewhere(kernel, gpu_.context.model());
    if (kernel.twin == nullptr || launch.end == 0) return launch_form(stream, kernel, launch, call, uses);
    const bool is_small = launch.end <= kBusyThreads * gpu_.context.multiprocessors();
    gpu_.twins.launch({kernel, call.layout, launch.end, is_small, uses}, stream,
                      [&](const Kernel& form) { launch_form(stream, form, launch, call, uses); });
  }

  void store(const Memory& target, const void* source, std::size_t size) override {
    store_on(users_stream(), target, source, size, false);
  }

  /// For a store whose stream the user didn't choose.
  void store_loosely(const Memory& target, const void* source, std::size_t size) {
    store_on(gpu_.ledger.stream_of(*this), target, source, size, true);
  }

  void synchronize() override { gpu_.ledger.synchronize(*this, users_stream(), nullptr); }

  void read(void* target, const Memory& source, std::size_t size) override {
    const Use use = source.use(size, Use::Kind::Read);
    gpu_.ledger.synchronize(*this, users_stream(), &use);
    gpu_.context.download(target, source.data, size);
  }

  bool is_captured() const override { return users_stream().state() != CudaStream::State::Running; }

 private:
  static constexpr device::usize kMaxBlocks = 0x7fffffff;
  /// A block numbers its cells in 32 bits.
  static constexpr device::usize kMostForJoinedBlocks = device::usize{1} << 31;
  /// The grids that join these may start early. That costs the host time, which is what a smaller launch waits for.
  static constexpr device::usize kCellsToStartEarly = 1 << 20;
  /// About as many as keep one multiprocessor busy.
  static constexpr device::usize kBusyThreads = 1024;
  /// For each of those. With so few, a stencil waits for its slowest thread, and not for memory.
  static constexpr device::usize kMostCellsForNoColumns = 4;

  CudaStream users_stream() const {
    if (!is_borrowed_ && handle() != CudaStream::legacy_handle()) return gpu_.ledger.stream_of(*this);
    return {gpu_.context.handle(), gpu_.context.ordinal(), handle()};
  }

  CudaLedger::Place place_of(const CudaStream& stream, const CurrentContext& current) {
    const bool is_ours = !is_borrowed_ && stream.context() == gpu_.context.handle();
    const CudaStream::State state = stream.state(current);
    if (state == CudaStream::State::Barred) {
      throw Error("the default stream can't be used while a stream that waits for it is being captured");
    }
    if (state == CudaStream::State::Captured) return {*this, is_ours, 0, stream.capture()};
    if (!is_ours) return {*this, false, stream.id(current), {}};
    if (own_id_ == 0) own_id_ = stream.id(current);
    return {*this, true, own_id_, {}};
  }

  void launch_form(const CudaStream& stream, const Kernel& kernel, device::Launch& launch, Call call, const Use* uses) {
    if (kernel.load != nullptr) call.code = kernel.load(kernel, gpu_.context.ordinal(), call.layout);
    launch.cells_per_block = cells_per_block(kernel, launch.end);
    if (sorts_whole_launch(kernel.sort, launch.end, call.table_bytes)) {
      return launch_sorted(stream, kernel, launch, call, uses);
    }
    submit_launch(stream, {uses, &kernel}, launch, call,
                  [&](void* handle) { launch_grids(kernel, launch, call, handle); });
  }

  /// Calls `enqueue` with a handle of the current context, and what the ledger gives.
  template <class Enqueue>
  void submit(const CudaStream& stream, const CudaLedger::Work& work, const Enqueue& enqueue) {
    const CurrentContext current(stream.context());
    gpu_.ledger.submit(place_of(stream, current), work, [&](device::Report* report, device::Ticket ticket) {
      if (stream.context() == gpu_.context.handle() || stream.is_green()) {
        return enqueue(stream.handle(), report, ticket);
      }
      stand_in_for(stream, [&](void* handle) { enqueue(handle, report, ticket); });
    });
  }

  template <class Enqueue>
  void submit_launch(const CudaStream& stream, const CudaLedger::Work& work, device::Launch& launch, Call call,
                     const Enqueue& enqueue) {
    const std::size_t copied = call.walker == nullptr ? 0 : call.walker->prepare(*work.kernel, /*is_on_gpu=*/true);
    if (call.joins == nullptr && copied == 0) return submit_grids(stream, work, launch, call, enqueue);
    submit_with_scratch(stream, work, launch, call, copied, enqueue);
  }

  /// The scratch memory has `copied` bytes for the walker's copies, and then those of the joins.
  template <class Enqueue>
  [[gnu::noinline]] void submit_with_scratch(const CudaStream& stream, const CudaLedger::Work& work,
                                             device::Launch& launch, Call call, std::size_t copied,
                                             const Enqueue& enqueue) {
    const Kernel& kernel = *work.kernel;
    std::optional<entry::JoinPasses> passes;
    if (call.joins != nullptr) {
      passes.emplace(call.joins, launch.end, kernel.block, kernel.joins_in_block ? kernel.cells_per_block : 0);
    }
    const std::size_t bytes = copied + (passes ? passes->bytes() : 0);
    const bool is_of_graph = bytes != 0 && stream.is_captured();
    const std::shared_ptr<Allocation> of_graph = is_of_graph ? gpu_.scratch.for_graph(stream, bytes) : nullptr;
    const Use use = {of_graph.get(), 0, 0, Use::Kind::Read, work.uses};
    submit_grids(stream, {of_graph != nullptr ? &use : work.uses, &kernel}, launch, call, [&](void* handle) {
      const CudaScratch::Loan loan = bytes == 0 || is_of_graph ? nullptr : gpu_.scratch.borrow(handle, bytes);
      char* const memory = static_cast<char*>(of_graph != nullptr ? of_graph->data() : loan.get());
      if (bytes != 0 && memory == nullptr) {
        throw Error("out of memory on " + backend().name() + ": kernel `" + kernel.name + "` needs " +
                    std::to_string(bytes) + " bytes in which to " +
                    (copied != 0 ? "copy its strided elements" : "join its cells' values"));
      }
      const auto run_cells = [&] {
        if (!passes) return enqueue(handle);
        passes->place(memory + copied,
                      [&](void* start, std::size_t size) { cuda().fill_bytes(start, 0, size, handle); });
        passes->run(
            launch, [&] { enqueue(handle); },
            [&](device::usize blocks, unsigned threads) {
              Grid grid = {static_cast<unsigned>(blocks), threads, handle, nullptr};
              grid.may_start_early = launch.end >= kCellsToStartEarly && !is_of_graph;
              launch_grid(kernel, grid, call);
            });
      };
      if (copied == 0) return run_cells();
      const device::Launch first = launch;
      const auto copy = [&] { launch_pass(kernel, first.end, call, handle); };
      call.walker->run_on_copies(launch, memory, copy, [&] {
        run_cells();
        launch = first;
      });
    });
  }

  template <class Enqueue>
  void submit_grids(const CudaStream& stream, const CudaLedger::Work& work, device::Launch& launch, Call call,
                    const Enqueue& enqueue) {
    submit(stream, work, [&](void* handle, device::Report* report, device::Ticket ticket) {
      launch.messages = report;
      launch.ticket = ticket;
      gpu_.locals.watch(*work.kernel, call.layout, stream, [&] {
        if (launch.writes_ragged_rows && launch.end != 0) check_offsets(*work.kernel, launch, call, handle);
        enqueue(handle);
      });
    });
  }

  void check_offsets(const Kernel& kernel, device::Launch& launch, Call call, void* stream) const {
    launch.pass = device::Pass::CheckOffsets;
    launch_pass(kernel, launch.end, call, stream);
    launch.pass = device::Pass::Run;
  }

  /// For a pass that takes a grid of any size, and has work for at most so many threads.
  void launch_pass(const Kernel& kernel, device::usize threads, Call call, void* stream) const {
    const device::usize most_threads = 4 * kBusyThreads * gpu_.context.multiprocessors();
    launch_grid(kernel, {blocks_for(std::min(threads, most_threads), kernel.block), kernel.block, stream, nullptr},
                call);
  }

  /// Where memory is short, it is launched as if it were too small to sort.
  [[gnu::noinline]] void launch_sorted(const CudaStream& stream, const Kernel& kernel, device::Launch& launch,
                                       Call call, const Use* uses) {
    const device::SortScratch::Sizes sizes(launch.end);
    const bool is_captured = stream.is_captured();
    const std::shared_ptr<Allocation> of_graph =
        is_captured ? gpu_.scratch.for_graph(stream, sizes.bytes(), sizes.cells) : nullptr;
    // By this the graph keeps it.
    const Use use = {of_graph.get(), 0, 0, Use::Kind::Read, uses};
    submit_launch(stream, {of_graph != nullptr ? &use : uses, &kernel}, launch, call, [&](void* handle) {
      const CudaScratch::Loan loan = is_captured ? nullptr : gpu_.scratch.borrow(handle, sizes.bytes());
      if (loan != nullptr) cuda().fill_bytes(loan.get(), 0, sizeof(device::SortScratch::Head), handle);
      launch.scratch = static_cast<device::SortScratch*>(of_graph != nullptr ? of_graph->data() : loan.get());
      if (launch.scratch == nullptr) return launch_grids(kernel, launch, call, handle);
      if (kernel.regroups) launch.cells_per_block = kernel.block;
      entry::for_each_pass(launch, is_captured, [&](device::usize threads) {
        if (launch.pass == device::Pass::Run) return launch_grids(kernel, launch, call, handle);
        launch_pass(kernel, threads, call, handle);
      });
    });
  }

  /// Another context lacks the code, and a wait for the device would miss its work. So the primary one does it.
  template <class Enqueue>
  [[gnu::cold]] void stand_in_for(const CudaStream& stream, const Enqueue& enqueue) const {
    const CudaStream stand_in = gpu_.ledger.stream_of(backend().default_queue());
    if (stream.is_captured() || stand_in.state() != CudaStream::State::Running) {
      throw Error("during a capture, a stream must be of the device's primary context, or of a green one");
    }
    const CurrentContext primary(stand_in.context());
    stand_in.follow(stream);
    enqueue(stand_in.handle());
    stream.follow(stand_in);
  }

  void launch_grids(const Kernel& kernel, device::Launch& launch, Call call, void* stream) const {
    launch.first = 0;
    if (is_combined(kernel, launch)) return launch_combined(kernel, launch, call, stream);
    if (kernel.spreading.is_spread) return launch_teams(kernel, launch, call, stream);
    if (kernel.is_cut) return launch_grid(kernel, lasting_grid(kernel, launch.end, stream), call);
    if (const Walker* const walker = call.walker; walker != nullptr && walker->patches() != 0) {
      Grid grid = {walker->patches(), kernel.block, stream, nullptr};
      grid.shared_bytes = walker->shared_bytes();
      return launch_grid(kernel, grid, call);
    }
    const device::usize busy_threads = kBusyThreads * gpu_.context.multiprocessors();
    if (kernel.column_axis != 0 && launch.end > kMostCellsForNoColumns * busy_threads) {
      const unsigned tiles = tile(launch, kernel.block, kernel.cells_per_block / kernel.block, kernel.column_axis == 2);
      if (tiles != 0) return launch_grid(kernel, {tiles, kernel.block, stream, nullptr}, call);
    }
    for (; launch.first < launch.end; launch.first += kMaxBlocks * launch.cells_per_block) {
      launch_grid(kernel,
                  {blocks_for(launch.end - launch.first, launch.cells_per_block), kernel.block, stream, nullptr}, call);
    }
  }

  /// Only a lasting entry takes any number of cells in one grid. The others then keep no copies.
  static bool is_combined(const Kernel& kernel, const device::Launch& launch) {
    const Combining& combining = kernel.combining;
    return launch.end != 0 && (combining.neighbours != 0 || (combining.copied != 0 && launch.end <= kMaxBlocks));
  }

  void launch_combined(const Kernel& kernel, device::Launch& launch, Call call, void* stream) const {
    Grid grid = kernel.is_cut ? lasting_grid(kernel, launch.end, stream)
                              : Grid{blocks_for(launch.end, launch.cells_per_block), kernel.block, stream, nullptr};
    const entry::CombinedGrid combined(kernel, call.atomics, launch.end, gpu_.context.multiprocessors(), grid);
    launch.copies = combined.copies();
    // Where the plan gives a thread one cell, the updates of a warp's lanes should lie as close as their cells do.
    if (kernel.combining.neighbours != 0 && !combined.is_on_chip() && launch.cells_per_block == kernel.block)
      launch.is_packable = false;
    launch_grid(kernel, grid, call);
    launch.copies = {};
  }

  void launch_teams(const Kernel& kernel, device::Launch& launch, Call call, void* stream) const {
    const unsigned multiprocessors = gpu_.context.multiprocessors();
    const Teams teams = call.lanes != 0
                            ? even_teams(kernel.spreading, kernel.block, call.lanes, launch.end, multiprocessors)
                            : measured_teams(kernel.block, launch.end, multiprocessors);
    launch.lanes = teams.lanes;
    launch.cells_per_block = teams.cells_per_block;
    for (; launch.first < launch.end; launch.first += kMaxBlocks * launch.cells_per_block) {
      Grid grid = {blocks_for(launch.end - launch.first, teams.cells_per_block), teams.threads, stream, nullptr};
      if (launch.end <= kMaxBlocks / teams.blocks_in_cluster) grid.blocks_in_cluster = teams.blocks_in_cluster;
      launch_grid(kernel, grid, call);
    }
  }

  void launch_grid(const Kernel& kernel, Grid grid, Call call) const {
    std::size_t locals = 0;
    grid.locals = &locals;
    grid.is_pool = kernel.pool_bytes != 0;
    if (grid.is_pool) grid.shared_bytes = kernel.pool_bytes;
    const char* const failure = kernel.launch_on_cuda(grid, call);
    if (failure == nullptr) return;
    const std::string cause = gpu_.locals.explain(locals);
    throw Error(std::string("kernel `") + kernel.name + "` failed to launch: " + failure +
                (cause.empty() ? "" : ": " + cause));
  }

  static unsigned blocks_for(device::usize cells, device::usize cells_per_block) {
    return static_cast<unsigned>(std::min(kMaxBlocks, (cells - 1) / cells_per_block + 1));
  }

  /// A cut kernel gains by giving each thread many cells, as long as there are threads enough to keep the card busy.
  Grid lasting_grid(const Kernel& kernel, device::usize cells, void* stream) const {
    const unsigned multiprocessors = gpu_.context.multiprocessors();
    const unsigned busy = multiprocessors * blocks_for(kBusyThreads, kernel.block);
    const unsigned most = blocks_for(cells, kernel.block);
    if (most <= busy) return {most, kernel.block, stream, nullptr};
    return {std::max(busy, blocks_for(cells, kernel.cells_per_block)),
            kernel.block,
            stream,
            nullptr,
            multiprocessors,
            (kernel.may_join_blocks || kernel.pool_bytes != 0) && cells < kMostForJoinedBlocks};
  }

  /// A fill carries its value with it. A copy from the host might wait, and in a graph would read a stale address.
  void store_on(const CudaStream& stream, const Memory& target, const void* source, std::size_t size, bool is_loose) {
    const Use use = target.use(size, Use::Kind::Store);
    submit(stream, {&use, nullptr, is_loose}, [&](void* handle, device::Report* /*report*/, device::Ticket /*ticket*/) {
      auto* const to = static_cast<unsigned char*>(target.data);
      const auto* const from = static_cast<const unsigned char*>(source);
      std::size_t done = 0;
      if (use.start % sizeof(unsigned) == 0) {
        for (unsigned word = 0; done + sizeof word <= size; done += sizeof word) {
          std::memcpy(&word, from + done, sizeof word);
          cuda().fill_words(to + done, word, 1, handle);
        }
      }
      for (; done < size; ++done) cuda().fill_bytes(to + done, from[done], 1, handle);
    });
  }

  /// A full tile sorts best, but the few blocks of a small launch would leave most of the card idle. A smaller tile may
  /// also share them out more evenly.
  unsigned cells_per_block(const Kernel& kernel, device::usize cells) const {
    if (kernel.column_axis != 0) return kernel.block;  // Unless it takes tiles.
    if (!kernel.regroups || cells == 0) return kernel.cells_per_block;
    const device::usize multiprocessors = gpu_.context.multiprocessors();
    // Of the busiest multiprocessor, where a sort takes half as long as a round.
    const auto time = [&](device::usize rounds) {
      return device::usize{blocks_for(cells, rounds * kernel.block * multiprocessors)} * (2 * rounds + 1);
    };
    const unsigned most =
        std::min(blocks_for(cells, kBusyThreads * multiprocessors), kernel.cells_per_block / kernel.block);
    unsigned best = most;
    for (unsigned rounds = most - 1; 2 * rounds >= most; --rounds) {
      if (time(rounds) < time(best)) best = rounds;
    }
    return best * kernel.block;
  }

  Gpu gpu_;
  bool is_borrowed_;
  std::atomic<std::uint64_t> own_id_{0};  ///< Zero until it is known.
};

}  // namespace poly::detail
