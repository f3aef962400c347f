// What is the same at each call of a kernel, and what was learnt from earlier ones.
#pragma once

#include <nanobind/nanobind.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "driver/python/native/array.h"
#include "driver/python/native/source.h"

namespace polyc::python {

/// One argument of a call.
struct Given {
  nb::handle object;
  Array array;  ///< Unless it is a value.
};

/// `space`, `stream` and `device`, where they are given and not `None`.
struct LaunchOptions {
  nb::handle space;
  nb::handle stream;
  nb::handle device;
};

/// The overload for some dtypes.
struct Choice {
  std::vector<nb::object> dtypes;  ///< Null for values.
  std::size_t overload = 0;
  std::vector<std::vector<std::int64_t>> element_shapes;
};

/// Guarded by the GIL.
class Signature {
 public:
  /// `overloads` is a `polyc._overloads.Overloads`.
  Signature(Source& source, nb::object overloads);

  Source& source() const { return *source_; }
  const std::string& name() const { return first_->name; }
  /// The types are those of any one overload.
  const std::vector<jit::Parameter>& params() const { return first_->params; }

  /// Gives each parameter its object, as Python would.
  LaunchOptions match(const nb::tuple& args, const nb::dict& kwargs, std::span<Given> given) const;
  std::shared_ptr<const Choice> choose(std::span<const Given> given);
  nb::bytes pack(std::size_t overload, std::size_t param, nb::handle value) const;

 private:
  Source* source_;
  nb::object overloads_;
  const jit::Overload* first_;
  nb::dict positions_;
  std::vector<std::shared_ptr<const Choice>> recent_;
};

}  // namespace polyc::python
