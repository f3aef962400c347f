// One call of a kernel, from Python's arguments to the runtime's.
#pragma once

#include <nanobind/nanobind.h>

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "driver/python/native/cells.h"
#include "driver/python/native/order.h"
#include "driver/python/native/signature.h"
#include "driver/python/native/streams.h"
#include "poly/host/argument.h"

namespace polyc::python {

class Call {
 public:
  /// Throws if an argument doesn't suit its parameter. The runtime checks lengths, overlaps and alignment later.
  Call(Signature& signature, const nb::tuple& args, const nb::dict& kwargs);

  void launch();

  /// Has the stream wait for those on which the arrays' frameworks have queued work.
  void wait_for_arrays() const;

  std::size_t overload() const { return choice_->overload; }
  poly::Stream stream() const { return order_ ? stream_on(device_, order_->stream()) : device_; }
  /// Whether it would be captured in a CUDA graph, or ruin one.
  bool is_captured() const { return (order_ && order_->is_in_graph()) || stream().is_captured(); }
  const poly::Space& space() const { return space_; }
  const std::vector<poly::Argument>& arguments() const { return arguments_; }

 private:
  template <class Action>
  void for_each_array(Action action);

  void choose_device();
  void choose_stream();
  void choose_space();
  void bind_arguments();
  poly::Argument bind_array(std::size_t index) const;
  Elements elements(std::size_t index) const;
  void hand_arrays_back();

  Signature& signature_;
  std::vector<Given> given_;
  LaunchOptions options_;
  std::shared_ptr<const Choice> choice_;

  poly::Device device_ = poly::Device::cpu();
  std::optional<Order> order_;  ///< On a GPU.

  poly::Space space_{0};
  std::optional<std::size_t> shaper_;  ///< The parameter that gave the space its shape, if any did.
  std::vector<std::byte> values_;
  std::vector<poly::Argument> arguments_;
};

}  // namespace polyc::python
