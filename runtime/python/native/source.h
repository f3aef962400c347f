// A program, with what it was compiled from.
#pragma once

#include <nanobind/nanobind.h>

#include <map>
#include <optional>
#include <string>

#include "jit/program.h"
#include "poly/host/device.h"

namespace polyc::python {

namespace nb = nanobind;

/// Guarded by the GIL.
class Source {
 public:
  /// `text` is `None` for what the file holds. `options` are those of `polyc.load`, by name.
  Source(const nb::bytes& path, nb::handle text, const nb::dict& options);

  nb::list warnings() const;

  const std::vector<jit::Overload>& overloads() const { return untuned_->overloads(); }
  /// With the plans that were tuned on that device. The overloads are the same for all.
  jit::Program program_for(poly::Device device);

 private:
  std::string path_;
  std::string text_;
  CompileOptions options_;
  std::optional<jit::Program> untuned_;
};

}  // namespace polyc::python
