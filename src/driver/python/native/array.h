// The arrays of every framework, read into one form with no copy.
#pragma once

#include <nanobind/nanobind.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "driver/bind/array.h"
#include "driver/python/native/dtypes.h"
#include "driver/python/native/streams.h"
#include "poly/host/span.h"

namespace polyc::python {

/// As `polyc._frameworks.Framework` numbers them.
enum class Framework : std::uint8_t { None, Numpy, Torch, Cupy, Jax, Dlpack, CudaInterface, Buffer, Scalar };

/// What is wrong with one is thrown as a `Refusal`.
struct Array {
  static constexpr std::size_t kMaxRank = 16;

  /// Reads all of `source`, or only its device if that is all that can be known before the stream is.
  void open(bool is_written);
  bool is_exported_late() const { return framework == Framework::Jax || framework == Framework::Dlpack; }
  /// Reads the rest of such a one. `stream` is as DLPack takes it.
  void export_for(nb::handle stream);
  /// For a producer that passes on what it is given, as a wrapper does a slice of a freed tensor.
  void require_memory() const;
  /// Tells autograd, which must know if what it saved has changed.
  void note_write() const;
  /// A device scalar remembers where it was last used.
  void note_stream(StreamHandle stream) const;

  void set_rank(std::size_t axes);
  bind::Shape shape() const { return std::span(extents).first(rank); }
  bool is_empty() const { return std::ranges::count(shape(), 0U) != 0; }
  bind::Array described() const { return {dtype.get(), shape(), std::span(strides).first(rank), false, dtype->key}; }

  Framework framework = Framework::None;
  nb::handle source;
  nb::object owner;  ///< Keeps the memory.
  SharedDtype dtype;
  int device = poly::detail::Backend::kCpu;
  char* data = nullptr;
  std::int64_t item_size = 0;  ///< Known only through DLPack.
  std::size_t rank = 0;
  std::array<std::uint64_t, kMaxRank> extents{};
  std::array<std::int64_t, kMaxRank> strides{};  ///< In bytes.
  bool is_read_only = false;
  std::optional<StreamHandle> named_stream;        ///< By `__cuda_array_interface__`, or by a device scalar.
  poly::detail::Allocation* allocation = nullptr;  ///< Of a device scalar.
};

}  // namespace polyc::python
