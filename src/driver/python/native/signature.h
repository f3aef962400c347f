// What is the same at each call of a kernel.
#pragma once

#include <nanobind/nanobind.h>

#include <cstddef>
#include <span>
#include <vector>

#include "driver/bind/overloads.h"
#include "driver/python/native/array.h"
#include "driver/python/native/source.h"

namespace polyc::python {

/// One argument of a call.
struct Given {
  nb::handle object;
  Array array;  ///< Unless it is a value.
};

/// `space`, `limit`, `stream` and `device`, where they are given and not `None`.
struct LaunchOptions {
  nb::handle space;
  nb::handle limit;
  nb::handle stream;
  nb::handle device;
};

/// Guarded by the GIL.
class Signature {
 public:
  /// `overloads` has a `polyc._parameters.Overload` for each of those that stand together in `source`.
  Signature(Source& source, nb::list overloads);

  Source& source() const { return *source_; }
  const bind::Overloads& overloads() const { return overloads_; }
  /// An overload's place in the program, from its place here.
  std::size_t number_of(std::size_t overload) const { return first_ + overload; }
  const std::string& name() const { return overloads_[0].name; }
  /// The types are those of any one overload.
  const std::vector<jit::Parameter>& params() const { return overloads_[0].params; }

  /// Gives each parameter its object, as Python would.
  LaunchOptions match(const nb::tuple& args, const nb::dict& kwargs, std::span<Given> given) const;
  /// Throws a `Refusal` unless they decide on one overload.
  std::size_t choose(std::span<const Given> given, bind::Arrays arrays) const;
  nb::bytes pack(std::size_t overload, std::size_t param, nb::handle value) const;

 private:
  bind::ValueFit judge(std::size_t overload, std::size_t param, nb::handle value) const;

  Source* source_;
  nb::list described_;
  std::size_t first_;
  bind::Overloads overloads_;
  nb::dict positions_;
};

}  // namespace polyc::python
