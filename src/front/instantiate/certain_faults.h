#pragma once

namespace polyc::instantiate {

struct Context;

/// Reports the arithmetic that overflows, and the divisions and indices that fault, whatever the program's input. It
/// also evaluates the constants that depend on no generic, in bodies that may have no instance.
///
/// These are Rust's lints `arithmetic_overflow` and `unconditional_panic`, so it knows what rustc does, and no more: it
/// looks at one generic body at a time, and follows no call and no reference.
void report_certain_faults(Context& context);

}  // namespace polyc::instantiate
