#pragma once

namespace polyc::jit {

/// While one lasts, another thread's `fork` waits. The child would otherwise inherit locks that nobody will release:
/// the parser's, the loader's, or that of a static variable that is being made. A thread may have only one at a time.
class ForkDelay {
 public:
  ForkDelay();
  ~ForkDelay();
  ForkDelay(const ForkDelay&) = delete;
  ForkDelay& operator=(const ForkDelay&) = delete;
};

}  // namespace polyc::jit
