#pragma once

#include <string>

#include "back/emit/rust_program.h"
#include "base/ir/module.h"
#include "base/support/source.h"

namespace polyc::emit {

struct Options {
  std::string stem;  ///< The files are `STEM.poly.h` and so on.
  std::string name_space;
  /// The files make a program that runs the module's tests, even if there are none.
  bool is_test_program = false;
};

struct Files {
  std::string header;
  std::string cuda;
  std::string cpu;
  std::string exports;  ///< Empty if nothing is exported.
  /// If it has functions, `cuda` and `cpu` are unfinished, and whoever finishes them fills in `library`.
  RustProgram rust;
  std::string library;
};

/// Prints the folded modules of the kernels or tests, and of the exports.
Files print(const ir::Module& module, const ir::Module& exports, const Sources& sources, const Options& options);

}  // namespace polyc::emit
