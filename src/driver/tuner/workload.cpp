#include "driver/tuner/workload.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <exception>
#include <utility>

#include "driver/tuner/same_value.h"
#include "poly/host/buffer.h"
#include "poly/host/launch.h"

namespace polyc::jit {
namespace {

/// Outputs are compared where they lie, since fetching them would take longer than all the trials.
constexpr const char* kComparison = R"(
use core::sync::atomic::Ordering::Relaxed;

#[kernel(T = [u8, u64], schedule = "merged", cells = 1)]
fn compare<T: Copy + PartialEq>(left: &T, right: &T, differs: &[AtomicU32]) {
    if *left != *right && differs[0].load(Relaxed) == 0 {
        differs[0].store(1, Relaxed);
    }
})";

/// A cell moves one word between a view and its copy. The steps count words.
constexpr const char* kTransfer = R"(
#[kernel(T = [u8, u32], schedule = "merged", cells = 1)]
fn transfer<T: Copy>(space: &Space, width: usize, rank: usize, steps: [usize; 10], counts: [usize; 10], saves: bool,
                     view: &mut [T], copy: &mut T) {
    let mut at = space.index() % width;
    let mut element = space.index() / width;
    #[unroll]
    for axis in 0..10 {
        if axis < rank {
            at += element % (counts[axis] + 1) * steps[axis];
            element /= counts[axis] + 1;
        }
    }
    if saves { *copy = view[at]; } else { view[at] = *copy; }
})";
static_assert(poly::detail::kMaxSteps == 10);

}  // namespace

Workload::Workload(const TuneRequest& request, const Overload& overload)
    : request_(request), backend_(request.stream.device().backend()), timeline_(Timeline::of(request.stream)) {
  request.stream.synchronize();
  for (std::size_t i = 0; i < overload.params.size(); ++i) {
    const Parameter& param = overload.params[i];
    if (!param.is_written()) continue;
    const poly::Argument& argument = request.arguments[i];
    keep(param, argument.footprint(param.type.size), param.type);
    if (param.second() == poly::Second::Count) keep(param, argument.second().value().footprint(), usize_type());
  }
}

void Workload::keep(const Parameter& param, const poly::detail::Footprint& footprint, const DataType& type) {
  std::size_t size = footprint.element_size;
  for (const std::uint64_t count : footprint.counts) size *= count + 1;
  if (size == 0) return;
  Written& buffer = written_.emplace_back(Written{&param, &type, footprint, size});
  buffer.first_contents = copy_of(buffer);
}

std::shared_ptr<void> Workload::copy_of(const Written& buffer) {
  std::shared_ptr<void> copy(backend_.allocate(buffer.size), [&backend = backend_](void* at) { backend.release(at); });
  transfer(buffer, copy.get(), Direction::Save);
  return copy;
}

Workload::~Workload() {
  const poly::detail::InterruptScope uninterrupted(nullptr);
  while (true) {
    try {
      restore();
      request_.stream.synchronize();
      return;
    } catch (const poly::Fault&) {
      continue;  // Of a trial that was interrupted. It kept the rest from being restored.
    } catch (const std::exception&) {
      return;  // The device is broken, and its next call says so.
    }
  }
}

void Workload::restore() {
  for (const Written& buffer : written_) transfer(buffer, buffer.first_contents.get(), Direction::Restore);
}

poly::Argument Workload::words_at(void* data, std::size_t count) {
  return poly::Argument(poly::detail::Memory{&backend_, data, count});
}

void Workload::transfer(const Written& buffer, void* copy, Direction direction) {
  const bool saves = direction == Direction::Save;
  if (!buffer.has_gaps()) {
    timeline_->copy(saves ? copy : buffer.start(), saves ? buffer.start() : copy, buffer.size);
    return;
  }
  if (!transfer_) transfer_ = Program::from_text("transfer.poly", kTransfer);
  const poly::detail::Footprint& bytes = buffer.footprint;
  std::uint64_t bits = bytes.start | bytes.element_size;
  for (const std::uint64_t step : bytes.steps) bits |= step;
  const bool is_in_words = bits % sizeof(std::uint32_t) == 0;
  const std::size_t word = is_in_words ? sizeof(std::uint32_t) : 1;
  const std::size_t width = bytes.element_size / word;
  std::array steps = bytes.steps;
  for (std::uint64_t& step : steps) step /= word;
  using poly::Argument;
  poly::detail::run(
      request_.stream, poly::Space(buffer.size / word), transfer_->kernel(is_in_words ? 1 : 0), Argument::value(&width),
      Argument::value(&bytes.rank), Argument::value(&steps), Argument::value(&bytes.counts), Argument::value(&saves),
      words_at(buffer.start(), (bytes.last() + 1 - bytes.start) / word), words_at(copy, buffer.size / word));
}

double Workload::run(const poly::Kernel& kernel, std::size_t most_cells) {
  std::vector<poly::Argument> arguments = request_.arguments;
  std::vector<void*> slots(poly::slots_for(arguments.size()));
  restore();
  return timeline_->time(
      [&] { poly::launch(request_.stream, request_.space, kernel, arguments.data(), slots.data(), most_cells); });
}

bool Workload::is_quick_enough(const poly::Kernel& kernel) {
  constexpr std::size_t kFewestCells = 256;
  constexpr std::size_t kGrowth = 4;
  constexpr double kMargin = 2;  // Later cells may cost more.
  const std::size_t cells = request_.space.space().size();
  std::size_t parts = 1;
  while (cells / parts / kGrowth >= kFewestCells) parts *= kGrowth;
  for (; parts > 1; parts /= kGrowth) {
    if (!request_.time_limit.has_time_for(kMargin * kGrowth * run(kernel, cells / parts))) return false;
  }
  return true;
}

void Workload::keep_as_reference() {
  for (Written& buffer : written_) buffer.reference = copy_of(buffer);
}

std::vector<Workload::Difference> Workload::differences() {
  std::vector<Difference> found;
  for (const Written& buffer : written_) {
    const std::shared_ptr<void> copy = buffer.has_gaps() ? copy_of(buffer) : nullptr;
    void* const elements = copy ? copy.get() : buffer.start();
    if (has_reference_bytes(buffer, elements)) continue;
    if (const auto element = first_difference(buffer, elements)) found.push_back({buffer.param, *element});
  }
  return found;
}

bool Workload::has_reference_bytes(const Written& buffer, void* found) {
  if (!comparison_) comparison_ = Program::from_text("comparison.poly", kComparison);
  constexpr std::size_t kWord = sizeof(std::uint64_t);
  const bool is_in_words = (reinterpret_cast<std::uintptr_t>(found) | buffer.size) % kWord == 0;
  const std::size_t length = is_in_words ? buffer.size / kWord : buffer.size;

  poly::Buffer<std::uint32_t> differs(request_.stream.device(), 1);
  poly::detail::run(request_.stream, poly::Space(length), comparison_->kernel(is_in_words ? 1 : 0),
                    words_at(found, length), words_at(buffer.reference.get(), length),
                    poly::Span<std::uint32_t>(differs));
  return differs.to_host(request_.stream)[0] == 0;
}

std::optional<std::size_t> Workload::first_difference(const Written& buffer, const void* elements) {
  constexpr std::size_t kChunkSize = std::size_t{4} << 20;
  const DataType& type = *buffer.type;
  std::vector<std::byte> found(std::max<std::size_t>(kChunkSize / type.size, 1) * type.size);
  std::vector<std::byte> wanted(found.size());
  for (std::size_t start = 0; start < buffer.size; start += found.size()) {
    const std::size_t size = std::min(found.size(), buffer.size - start);
    backend_.download(found.data(), static_cast<const std::byte*>(elements) + start, size);
    backend_.download(wanted.data(), static_cast<std::byte*>(buffer.reference.get()) + start, size);
    for (std::size_t offset = 0; offset < size; offset += type.size) {
      if (!is_same_value(type, &found[offset], &wanted[offset])) return (start + offset) / type.size;
    }
  }
  return std::nullopt;
}

}  // namespace polyc::jit
