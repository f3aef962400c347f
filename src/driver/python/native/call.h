// One call of a kernel, from Python's arguments to the runtime's.
#pragma once

#include <nanobind/nanobind.h>

#include <array>
#include <cstddef>
#include <memory_resource>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "driver/bind/space.h"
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

  std::size_t overload() const { return signature_.number_of(chosen_); }
  poly::Stream stream() const { return order_ ? stream_on(device_, order_->stream()) : device_; }
  /// Whether it would be captured in a CUDA graph, or ruin one.
  bool is_captured() const { return (order_ && order_->is_in_graph()) || stream().is_captured(); }
  const poly::Cells& space() const { return space_; }
  const std::vector<poly::Argument>& arguments() const { return arguments_; }

 private:
  /// What an array is to the call.
  struct Role {
    std::optional<std::size_t> param;  ///< None for the limit.
    poly::Second part = poly::Second::None;
    bool is_written = false;
  };

  /// An array of offsets, a count or the limit.
  struct Integers {
    Role role;
    Array array;
  };

  /// Takes the tuples apart.
  void find_integers();
  std::string subject(const Role& role) const;
  template <class Action>
  void guarded(const Role& role, Action action) const;
  template <class Action>
  void for_each_array(Action action);

  void choose_device();
  void choose_stream();
  poly::Space choose_space(bind::Shapes shapes, std::span<const bind::Ragged> ragged) const;
  poly::detail::IntegerMemory bind_integers(const Integers& integers) const;
  void bind_values();
  void bind_arguments();
  [[noreturn]] void refuse(const std::string& subject, const bind::Refusal& refusal) const;
  void hand_arrays_back();

  Signature& signature_;
  /// What one call allocates comes from here while it fits, since `malloc` shows in a small launch's time.
  std::array<std::byte, 8192> scratch_;
  std::pmr::monotonic_buffer_resource arena_{scratch_.data(), scratch_.size()};
  std::pmr::vector<Given> given_;
  std::pmr::vector<Integers> integers_{&arena_};
  LaunchOptions options_;
  std::size_t chosen_ = 0;  ///< Among the signature's overloads.

  poly::Device device_ = poly::Device::cpu();
  std::optional<Order> order_;  ///< On a GPU.

  poly::Cells space_{0};
  std::pmr::vector<std::byte> values_{&arena_};
  std::vector<poly::Argument> arguments_;
};

}  // namespace polyc::python
