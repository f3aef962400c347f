// Prints what the cells on one GPU have printed.
#pragma once

#include <algorithm>
#include <cstdio>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "poly/host/cuda_alarm.h"
#include "poly/host/cuda_context.h"
#include "poly/host/tickets.h"
#include "poly/host/transcript.h"

namespace poly::detail {

/// Its owner calls it under a lock.
class CudaLog {
 public:
  explicit CudaLog(const CudaContext& context) : context_(context) {}

  /// It is large, and most programs never print, so it is allocated by the first call.
  device::Log* remote() {
    if (log_ != nullptr) return log_;
    auto* const log = context_.allocate<device::Log>();
    context_.set(&log->alarm, alarm_.emplace(context_).remote());
    return log_ = log;
  }

  bool is_filling() const { return log_ != nullptr && alarm_->is_raised(); }

  /// How many entries cells have begun, or zero if all are printed. They are complete after a wait for the device.
  device::u64 begin_printing() {
    if (log_ == nullptr) return 0;
    alarm_->set(false);
    const device::u64 end = context_.get(&log_->count);
    return end > printed_ ? end : 0;
  }

  /// Kernels may be adding to it meanwhile.
  void print_up_to(device::u64 end, const Tickets& tickets) {
    constexpr device::u64 kCapacity = device::Log::kCapacity;
    if (end <= printed_) return;
    const bool is_whole = end - printed_ <= kCapacity;
    std::vector<device::Log::Entry> entries(is_whole ? end - printed_ : kCapacity);
    const device::u64 first = printed_ % kCapacity;
    const device::u64 before_wrap = std::min<device::u64>(entries.size(), kCapacity - first);
    context_.download(entries.data(), &log_->entries[first], before_wrap * sizeof entries[0]);
    context_.download(entries.data() + before_wrap, &log_->entries, (entries.size() - before_wrap) * sizeof entries[0]);
    context_.set(&log_->printed, printed_ = end);

    for (const device::Log::Entry& entry : entries) {
      const auto line = lines_.try_emplace({entry.ticket, entry.cell}, tickets.tables_of(entry.ticket)).first;
      line->second.write(entry.token);
      if (entry.token.kind == device::Token::Kind::EndOfLine) lines_.erase(line);
    }
    if (is_whole) return;
    lines_.clear();
    std::fputs("poly: some output of println! was lost; synchronize more often\n", stderr);
  }

  /// A cell that faults in the middle of a line never ends it.
  void drop_lines_of(device::Ticket ticket) {
    lines_.erase(lines_.lower_bound({ticket, 0}), lines_.lower_bound({ticket + 1, 0}));
  }

 private:
  const CudaContext& context_;
  device::Log* log_ = nullptr;
  device::u64 printed_ = 0;
  std::optional<CudaAlarm> alarm_;
  std::map<std::pair<device::Ticket, device::usize>, Transcript> lines_;  ///< Those that are begun.
};

}  // namespace poly::detail
