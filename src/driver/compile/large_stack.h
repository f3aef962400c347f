#pragma once

#include <functional>

namespace polyc {

/// Runs `work` in the C locale, and passes on what it throws. The stages recurse over trees that may be thousands of
/// levels deep.
void run_on_large_stack(const std::function<void()>& work);

}  // namespace polyc
