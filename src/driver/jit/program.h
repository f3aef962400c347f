// Poly source, compiled while the host runs. Every call here may be made from any thread, and one that compiles
// ends early with what that thread's `InterruptScope` throws.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "driver/compile/compile.h"
#include "driver/jit/description.h"
#include "poly/entry/table.h"
#include "poly/host/error.h"

namespace polyc::jit {

/// The program has errors. `what()` is the text of all its messages.
class CompileError : public poly::Error {
 public:
  explicit CompileError(std::vector<Message> messages);
  const std::vector<Message>& messages() const { return messages_; }

 private:
  std::vector<Message> messages_;
};

/// polyc itself failed, or made code that NVRTC or the host compiler refuses.
class InternalError : public poly::Error {
 public:
  using poly::Error::Error;
};

/// A cheap handle. What it names lasts as long as the process, since a stream or a CUDA graph may still run its code.
/// Failures are `poly::Error`s.
class Program {
 public:
  /// Runs the front end, unless the cache has its result. `options.goal` and `options.output` are ignored.
  static Program load(const std::string& path, const CompileOptions& options = {});
  /// The same, as if the file `path` held `text`. Its modules are looked for beside that.
  static Program from_text(const std::string& path, std::string text, const CompileOptions& options = {});

  const std::vector<Overload>& overloads() const;
  const std::vector<Message>& warnings() const;
  /// The modules, headers and files of crates that it was made from.
  std::vector<std::string> inputs() const;
  /// Of the code that is generated for a device, by its `poly::Device::ordinal()`.
  std::string code_digest(int device) const;

  /// For `poly::launch`, which compiles and loads the code that it needs the first time that it does.
  const poly::Kernel& kernel(std::size_t overload) const;
  /// Does that now. `device` is a `poly::Device::ordinal()`.
  void prepare(std::size_t overload, int device, poly::device::Layout layout = {}) const;
  /// Compiles for a GPU such as `90`, for sm_90, which needs NVRTC but no GPU.
  Resources resources(std::size_t overload, int architecture, poly::device::Layout layout = {}) const;

  /// For a program compiled `with_tests`: runs them on a GPU, prints how each went, and says whether all passed.
  bool run_tests(int device, const std::string& filter) const;

 private:
  struct State;
  explicit Program(const State& state) : state_(&state) {}

  const State* state_;
};

/// Has NVRTC looked for in this folder of Python packages too, where pip's `nvidia-*` wheels put it.
void add_package_folder(std::string folder);
bool has_nvrtc();
/// The GPU's compute capability, as `90` for 9.0.
int architecture_of(int device);
/// The `ordinal()` of the device that `POLY_DEVICE` names. Without that, of the first GPU if there is one and NVRTC is
/// installed, or else of the CPU.
int best_device();

}  // namespace polyc::jit
