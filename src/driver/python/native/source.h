// A program, with what it was compiled from.
#pragma once

#include <nanobind/nanobind.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "driver/jit/program.h"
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
  void adopt(poly::Device device, const tuning::Entry& winner);

  /// Whether compiling it again gives the same program. Its modules are read from their files each time.
  bool is_current() const;

  const std::string& path() const { return path_; }
  const std::string& text() const { return text_; }
  const CompileOptions& options() const { return options_; }

 private:
  jit::Program compile_with(const CompileOptions& options) const;
  jit::Program compile_tuned(poly::Device device, const tuning::File& plans) const;

  std::string path_;
  std::string text_;
  CompileOptions options_;
  std::optional<jit::Program> untuned_;

  std::optional<tuning::File> file_;
  std::map<int, tuning::File> adopted_;  ///< By device, as is the next. They include the file's entries.
  std::map<int, jit::Program> tuned_;
};

}  // namespace polyc::python
