// The stream of one launch on a GPU, and how it is ordered with the streams of the launch's arrays.
#pragma once

#include <nanobind/nanobind.h>

#include <optional>
#include <vector>

#include "driver/python/native/array.h"
#include "driver/python/native/streams.h"

namespace polyc::python {

class Order {
 public:
  /// `given` is the user's `stream`, or null.
  Order(int device, nb::handle given);

  void add(const Array& array, bool is_written);
  /// Once all arrays are added. A stream that is being captured comes first, since a launch beside it would run once,
  /// now, and in no replay. Then come the stream of the first array that is written, that of the first that has any,
  /// and whichever is current.
  void choose_stream();

  StreamHandle stream() const { return stream_; }
  bool is_in_graph() const { return is_in_graph_; }

  /// Reads the rest of an array that `is_exported_late`, whose producer has the stream wait until it is ready.
  void export_array(Array& array) const;
  /// Has the stream wait for those on which the arrays' frameworks have queued work.
  void wait_for_arrays() const;
  /// Whether its framework might give the array's memory to other work, if it were freed before the kernel has run.
  bool must_keep(const Array& array) const;
  /// After the launch, orders what the frameworks do next. `owners` is null, or has those that must be kept.
  void hand_back(nb::object owners) const;

 private:
  std::optional<StreamHandle> home_of(const Array& array);
  std::vector<StreamHandle> other_current_streams() const;
  void follow(StreamHandle other);
  bool can_be_ordered_with(StreamHandle other) const;
  void join_any_capture(const std::vector<StreamHandle>& streams);

  int device_;
  std::optional<StreamHandle> given_;
  std::optional<StreamHandle> of_torch_;
  std::optional<StreamHandle> of_cupy_;
  std::optional<StreamHandle> first_written_;
  std::optional<StreamHandle> first_read_;
  std::vector<StreamHandle> of_scalars_;
  bool has_foreign_array_ = false;
  bool has_unknown_past_ = false;
  bool has_unknown_future_ = false;

  StreamHandle stream_ = kLegacyStream;
  std::vector<StreamHandle> others_;
  bool is_in_graph_ = false;  ///< Found out only where there are other streams or foreign arrays.
};

}  // namespace polyc::python
