// The whole compiler as one function, with no input or output of its own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "back/emit/emit.h"
#include "base/model/kernel.h"
#include "base/support/diagnostics.h"
#include "base/support/source.h"
#include "driver/compile/kernel_report.h"
#include "front/syntax/parse.h"
#include "middle/explain/divergence.h"
#include "middle/tuning/file.h"

namespace polyc {

/// Where a compilation stops, in the order in which it gets there. `UncheckedRust` leaves moves and borrows for rustc
/// to judge.
enum class Goal : std::uint8_t {
  Ast,
  UncheckedRust,
  GenericIr,
  Diagnostics,
  Divergence,  ///< Fills in `divergence`.
  Rust,
  ConcreteIr,
  ScheduledIr,
  Ir,
  Explanation,  ///< Fills in `divergence` and `kernels`.
  Code,
};

struct CompileOptions {
  Goal goal = Goal::Code;
  /// Keeps `#[test]` and `#[cfg(test)]` items, and generates the tests in place of the kernels.
  bool with_tests = false;
  /// For the kernels that don't name these themselves, and for tests.
  KernelOptions defaults;
  /// By `ir::Kernel::overload_name`. These have no flaw, and override what is asked for.
  std::map<std::string, Plan> plans;
  /// Has plans for the other kernels.
  std::optional<tuning::File> tuning;
  /// Where the kernels will run, as a tuning file names it, if that is known.
  std::string card;
  bool overflow_checks = false;
  bool warnings_are_errors = false;
  /// Checks all of the standard library as if the user had written it. Otherwise only what is used is checked.
  bool check_library = false;
  /// Makes kernels that also measure how many lanes are busy. They are slow, and only for a GPU.
  bool counts_lanes = false;
  /// For `Rust`: the one variant to keep, if not all.
  std::string variant;
  emit::Options output;
};

struct Compilation {
  Sources sources;
  std::vector<Diagnostic> diagnostics;
  /// Set if the compiler itself failed. What it had found by then is kept.
  std::optional<std::string> internal_error;
  std::string dump;  ///< For the goals that are named after a form of the program.
  std::vector<explain::Divergence> divergence;
  std::vector<KernelReport> kernels;
  emit::Files files;
  std::vector<std::string> linked_files;  ///< What the output depends on beside the sources.
  std::size_t test_count = 0;

  std::size_t error_count() const;
};

using ModulePrinter = std::function<void(const ir::Module& module, const Sources& sources)>;

/// If there is a `printer`, it gets the finished module, and `files` stays empty. Throws only `std::bad_alloc`.
Compilation compile(const std::string& path, std::string text, const FileReader& read, const CompileOptions& options,
                    const ModulePrinter& printer = {});

}  // namespace polyc
