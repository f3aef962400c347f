#pragma once

namespace polyc::ir {
struct Kernel;
}

namespace polyc::tuning {

/// What a search for the best plan must know of a kernel's code.
struct Traits {
  bool has_variants = false;  ///< It picks one at run time. Or else merged and split bodies are the same.
  bool prints = false;
  bool calls_foreign_code = false;
  /// It uses what it finds in an atomic, so that a cell may wait for another.
  bool reads_atomics = false;
  /// The order of the cells may change what its atomic buffers end with.
  bool atomics_vary = false;
  /// That order, or `fp = "fast"`, may change anything that it writes.
  bool all_varies = false;
};

/// `kernel` is concrete.
Traits traits_of(const ir::Kernel& kernel);

}  // namespace polyc::tuning
