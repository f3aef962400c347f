#pragma once

#include <cfenv>

namespace poly::detail {

/// Gives the thread IEEE's default mode for a scope. The caller may round another way, and linking anything with
/// `-ffast-math` makes the whole process flush denormals.
class DefaultFloatMode {
 public:
  DefaultFloatMode() {
    fegetmode(&saved_);
    fesetmode(FE_DFL_MODE);
  }
  ~DefaultFloatMode() { fesetmode(&saved_); }
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;

 private:
  femode_t saved_{};  ///< Not all of `fenv_t`, whose saving would take a fifth of a short launch.
};

}  // namespace poly::detail
