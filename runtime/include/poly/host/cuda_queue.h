#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "poly/host/backend.h"
#include "poly/host/cuda_driver.h"
#include "poly/host/transcript.h"
#include "poly/host/tuned_card.h"

namespace poly::detail {

class CudaQueue final : public Queue {
 public:
  CudaQueue(Backend& backend, void* context, void* stream, bool is_borrowed)
      : Queue(backend, stream, is_borrowed),
        context_(context),
        multiprocessors_(cuda().count_multiprocessors(backend.ordinal())),
        card_(backend.model()),
        report_(static_cast<device::Report*>(backend.allocate(sizeof(device::Report)))) {}

  void launch(const Kernel& kernel, device::Launch& launch, Call call) override {
    if (kernel.launch_on_cuda == nullptr) {
      throw Error(std::string("kernel `") + kernel.name + "` can't run on " + backend().name() +
                  ": the program was built without its CUDA code");
    }
    if (kernel.tuned_for != nullptr) warn_if_tuned_elsewhere(kernel, card_);
    // The log mustn't be emptied while a kernel adds to it.
    std::unique_lock<std::mutex> lock(mutex_, std::defer_lock);
    if (kernel.prints) {
      lock.lock();
      open_log();
    }
    const CurrentContext current(context_);
    launch.messages = report_;
    launch.cells_per_block = cells_per_block(kernel, launch.end);
    for (launch.first = 0; launch.first < launch.end; launch.first += kMaxBlocks * launch.cells_per_block) {
      const device::usize blocks = std::min(kMaxBlocks, (launch.end - launch.first - 1) / launch.cells_per_block + 1);
      if (const char* failure = kernel.launch_on_cuda({static_cast<unsigned>(blocks), kernel.block, handle()}, call)) {
        throw Error(std::string("kernel `") + kernel.name + "` failed to launch: " + failure);
      }
    }
  }

  /// A fill carries its value with it. A copy from the host might wait, and in a graph would read a stale address.
  void store(void* target, const void* source, std::size_t size) override {
    const CurrentContext current(context_);
    auto* const to = static_cast<unsigned char*>(target);
    const auto* const from = static_cast<const unsigned char*>(source);
    std::size_t done = 0;
    if (reinterpret_cast<std::uintptr_t>(target) % sizeof(unsigned) == 0) {
      for (unsigned word = 0; done + sizeof word <= size; done += sizeof word) {
        std::memcpy(&word, from + done, sizeof word);
        cuda().fill_words(to + done, word, 1, handle());
      }
    }
    for (; done < size; ++done) cuda().fill_bytes(to + done, from[done], 1, handle());
  }

  void wait(Handle stream) override {
    if (is_borrowed() && stream == Handle::Doubtful) {
      backend().wait();
    } else {
      const OutsideCapture scope(context_);
      cuda().synchronize_stream(handle());
    }
  }

  std::optional<Fault> collect(Handle stream) override {
    const std::lock_guard<std::mutex> lock(mutex_);
    const bool has_faulted = read(&report_->head.is_claimed) != 0;
    if (!has_faulted && log_ == nullptr) return std::nullopt;
    // Another thread may have launched since the caller waited, and its kernel may be halfway through a message.
    wait(stream);
    if (log_ != nullptr) print_log();
    if (!has_faulted) return std::nullopt;

    const device::Report report = read(report_);
    write(&report_->head.is_claimed, 0U);
    Transcript transcript(*report.head.tables);
    device::replay_fault(report, transcript);
    return transcript.fault();
  }

 private:
  static constexpr device::usize kMaxBlocks = 0x7fffffff;
  /// About as many as keep one multiprocessor busy.
  static constexpr device::usize kBusyThreads = 1024;

  /// A full tile sorts best, but the few blocks of a small launch would leave most of the card idle.
  unsigned cells_per_block(const Kernel& kernel, device::usize cells) const {
    if (!kernel.regroups) return kernel.cells_per_block;
    const device::usize rounds = cells / (kBusyThreads * multiprocessors_);
    return kernel.block *
           static_cast<unsigned>(std::clamp<device::usize>(rounds, 1, kernel.cells_per_block / kernel.block));
  }

  template <class T>
  T read(const T* remote) const {
    T value{};
    backend().download(&value, remote, sizeof value);
    return value;
  }

  template <class T>
  void write(T* remote, T value) const {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the value may be a pointer.
    backend().upload(static_cast<void*>(remote), static_cast<const void*>(&value), sizeof(T));
  }

  /// The log is large, and most programs never print.
  void open_log() {
    if (log_ != nullptr) return;
    log_ = static_cast<device::Log*>(backend().allocate(sizeof(device::Log)));
    write(&report_->head.log, log_);
  }

  void print_log() {
    const device::u64 count = read(&log_->count);
    if (count == 0) return;
    std::vector<device::Log::Entry> entries(std::min(count, device::Log::kCapacity));
    backend().download(entries.data(), &log_->entries, entries.size() * sizeof entries[0]);
    write(&log_->count, device::u64{0});

    std::map<device::usize, Transcript> lines;
    for (const device::Log::Entry& entry : entries) {
      lines.try_emplace(entry.cell, *entry.tables).first->second.write(entry.token);
      if (entry.token.kind == device::Token::Kind::EndOfLine) lines.erase(entry.cell);
    }
    if (count > entries.size()) std::fputs("poly: some output of println! was lost; synchronize more often\n", stderr);
  }

  void* context_;
  unsigned multiprocessors_;
  std::string card_;
  device::Report* report_;
  device::Log* log_ = nullptr;
  std::mutex mutex_;
};

}  // namespace poly::detail
