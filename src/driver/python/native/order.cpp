#include "driver/python/native/order.h"

#include <algorithm>
#include <utility>

#include "driver/python/native/errors.h"
#include "driver/python/native/frameworks.h"

namespace polyc::python {
namespace {

/// Another framework may wait without ruining a capture, and the context that it leaves current is taken off again.
class ForeignCall {
 public:
  explicit ForeignCall(void* context) : relaxed_(context) { poly::detail::cuda().push_context(context); }
  ~ForeignCall() {
    void* popped = nullptr;
    poly::detail::cuda().pop_context.unchecked(&popped);
  }
  ForeignCall(const ForeignCall&) = delete;
  ForeignCall& operator=(const ForeignCall&) = delete;

 private:
  poly::detail::OutsideCapture relaxed_;
};

}  // namespace

Order::Order(int device, nb::handle given) : device_(device) {
  if (given) given_ = to_stream(given);
}

/// The stream on which its framework would use it now, if that can be known.
std::optional<StreamHandle> Order::home_of(const Array& array) {
  if (array.framework == Framework::Torch) {
    if (!of_torch_) of_torch_ = imported<Torch>().current_stream(device_);
    return of_torch_;
  }
  if (array.framework == Framework::Cupy) {
    if (!of_cupy_) of_cupy_ = imported<Cupy>().current_stream(device_);
    return of_cupy_;
  }
  return array.named_stream;
}

void Order::follow(StreamHandle other) {
  if (std::ranges::count(others_, other) == 0) others_.push_back(other);
}

void Order::add(const Array& array, bool is_written) {
  const std::optional<StreamHandle> home = home_of(array);
  if (array.framework == Framework::Scalar) {
    if (home) of_scalars_.push_back(*home);
    return;
  }
  if (home) follow(*home);
  if (std::optional<StreamHandle>& vote = is_written ? first_written_ : first_read_; !vote) vote = home;

  if (array.framework == Framework::Torch || array.framework == Framework::Cupy) return;
  has_foreign_array_ = true;
  has_unknown_past_ |= !home && !array.is_exported_late();
  // Whoever names a stream orders what follows, but JAX has no means to, and can't donate an array that is held.
  has_unknown_future_ |= !home && (!given_ || array.framework == Framework::Jax);
}

/// Of the frameworks that have no array in the launch, where the user has chosen any.
std::vector<StreamHandle> Order::other_current_streams() const {
  std::vector<StreamHandle> streams;
  const auto add_chosen = [&](StreamHandle stream) {
    if (stream != kLegacyStream) streams.push_back(stream);
  };
  if (const Torch* torch = if_imported<Torch>(); torch != nullptr && !of_torch_) {
    if (torch->uses_cuda()) add_chosen(torch->current_stream(device_));
  }
  if (const Cupy* cupy = if_imported<Cupy>(); cupy != nullptr && !of_cupy_) add_chosen(cupy->current_stream(device_));
  return streams;
}

void Order::join_any_capture(const std::vector<StreamHandle>& streams) {
  for (const StreamHandle other : streams) {
    if (is_in_graph_ || other == stream_ || !is_captured(device_, other)) continue;
    // A given stream joins the capture when it waits for that one.
    if (!given_) stream_ = other;
    if (stream_ == kLegacyStream) throw poly::Error("`stream` is the default one, which can't join a graph's capture");
    is_in_graph_ = true;
  }
}

void Order::choose_stream() {
  const std::vector<StreamHandle> currents = other_current_streams();
  if (has_unknown_past_) {
    follow(kLegacyStream);
    for (const StreamHandle current : currents) follow(current);
  }
  for (const StreamHandle last : of_scalars_) {
    // Any other may be gone, and is the user's to order, as with a framework's own arrays.
    if (last == kLegacyStream || std::ranges::count(currents, last) != 0) follow(last);
  }
  const StreamHandle ambient = currents.empty() ? kLegacyStream : currents.front();
  stream_ = given_.value_or(first_written_.value_or(first_read_.value_or(ambient)));
  const bool is_alone = std::ranges::all_of(others_, [&](StreamHandle other) { return other == stream_; });
  if (!is_alone || has_foreign_array_ || !currents.empty()) is_in_graph_ = is_captured(device_, stream_);
  join_any_capture(others_);
  if (!given_) join_any_capture(currents);
  std::erase(others_, stream_);
}

void Order::export_array(Array& array) const {
  // A producer that isn't captured would ruin the capture by having it wait. One that is takes the stand-in along.
  // And a producer may take the default stream for that of its own context.
  const bool needs_stand_in = is_in_graph_ || (stream_ == kLegacyStream && stream_at(device_, stream_).is_green());
  if (!needs_stand_in) return array.export_for(nb::cast(stream_));
  const StreamHandle waiter = stand_in_for(device_, stream_);
  {
    const ForeignCall scope(stream_at(device_, stream_).context());
    array.export_for(nb::cast(waiter));
  }
  if (can_be_ordered_with(waiter)) order_streams(device_, waiter, stream_);
}

/// A graph can't be ordered with what is outside it. Whoever replays it chooses what it follows.
bool Order::can_be_ordered_with(StreamHandle other) const { return !is_in_graph_ || is_captured(device_, other); }

void Order::wait_for_arrays() const {
  for (const StreamHandle other : others_) {
    if (can_be_ordered_with(other)) order_streams(device_, other, stream_);
  }
}

bool Order::must_keep(const Array& array) const {
  // Those two hand freed memory only to later work on the same stream.
  if (array.framework == Framework::Torch) return of_torch_ != stream_;
  if (array.framework == Framework::Cupy) return of_cupy_ != stream_;
  return array.framework != Framework::Scalar;  // The runtime looks after those.
}

void Order::hand_back(nb::object owners) const {
  for (const StreamHandle other : others_) {
    // Whoever names a stream wants the others to go on.
    if (!given_ && can_be_ordered_with(other)) order_streams(device_, stream_, other);
  }
  if (owners) (is_in_graph_ ? keep_with_graph : keep_until_done)(device_, stream_, std::move(owners));
  has_unknown_future_ && !is_in_graph_ ? synchronize_stream(device_, stream_) : release_finished();
}

}  // namespace polyc::python
