#include "jit/tune/workload.h"

#include <algorithm>
#include <cstdint>
#include <exception>
#include <utility>

#include "jit/program.h"
#include "jit/tune/same_value.h"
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

}  // namespace

Workload::Workload(const TuneRequest& request, const Overload& overload)
    : request_(request), backend_(request.stream.device().backend()), timeline_(Timeline::of(request.stream)) {
  request.stream.synchronize();
  for (std::size_t i = 0; i < overload.params.size(); ++i) {
    const Parameter& param = overload.params[i];
    const poly::detail::Memory& memory = request.arguments[i].memory();
    const std::size_t size = memory.length * param.type.size;
    if (!param.is_written() || size == 0) continue;
    Written& buffer = written_.emplace_back(Written{&param, memory.data, size});
    buffer.first_contents = copy_of(buffer);
  }
}

std::shared_ptr<void> Workload::copy_of(const Written& buffer) {
  std::shared_ptr<void> copy(backend_.allocate(buffer.size), [&backend = backend_](void* at) { backend.release(at); });
  timeline_->copy(copy.get(), buffer.data, buffer.size);
  return copy;
}

Workload::~Workload() {
  try {
    restore();
    request_.stream.synchronize();
  } catch (const std::exception&) {
    return;  // The device is broken, and its next call says so.
  }
}

void Workload::restore() {
  for (const Written& buffer : written_) timeline_->copy(buffer.data, buffer.first_contents.get(), buffer.size);
}

double Workload::run(const poly::Kernel& kernel) {
  std::vector<poly::Argument> arguments = request_.arguments;
  std::vector<void*> slots(poly::slots_for(arguments.size()));
  restore();
  return timeline_->time(
      [&] { poly::launch(request_.stream, request_.space, kernel, arguments.data(), slots.data()); });
}

void Workload::keep_as_reference() {
  for (Written& buffer : written_) buffer.reference = copy_of(buffer);
}

std::vector<Workload::Difference> Workload::differences() {
  std::vector<Difference> found;
  for (const Written& buffer : written_) {
    if (has_reference_bytes(buffer)) continue;
    if (const auto element = first_difference(buffer)) found.push_back({buffer.param, *element});
  }
  return found;
}

bool Workload::has_reference_bytes(const Written& buffer) {
  static const Program kProgram = Program::from_text("comparison.poly", kComparison);
  constexpr std::size_t kWord = sizeof(std::uint64_t);
  const bool is_in_words = (reinterpret_cast<std::uintptr_t>(buffer.data) | buffer.size) % kWord == 0;
  const std::size_t length = is_in_words ? buffer.size / kWord : buffer.size;
  const auto elements = [&](void* data) { return poly::Argument(poly::detail::Memory{&backend_, data, length}); };

  poly::Buffer<std::uint32_t> differs(request_.stream.device(), 1);
  poly::detail::run(request_.stream, poly::Space(length), kProgram.kernel(is_in_words ? 1 : 0), elements(buffer.data),
                    elements(buffer.reference.get()), poly::Span<std::uint32_t>(differs));
  request_.stream.synchronize();
  return differs.to_host()[0] == 0;
}

std::optional<std::size_t> Workload::first_difference(const Written& buffer) {
  constexpr std::size_t kChunkSize = std::size_t{4} << 20;
  const DataType& type = buffer.param->type;
  std::vector<std::byte> found(std::max<std::size_t>(kChunkSize / type.size, 1) * type.size);
  std::vector<std::byte> wanted(found.size());
  for (std::size_t start = 0; start < buffer.size; start += found.size()) {
    const std::size_t size = std::min(found.size(), buffer.size - start);
    backend_.download(found.data(), static_cast<std::byte*>(buffer.data) + start, size);
    backend_.download(wanted.data(), static_cast<std::byte*>(buffer.reference.get()) + start, size);
    for (std::size_t offset = 0; offset < size; offset += type.size) {
      if (!is_same_value(type, &found[offset], &wanted[offset])) return (start + offset) / type.size;
    }
  }
  return std::nullopt;
}

}  // namespace polyc::jit
