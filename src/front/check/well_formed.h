#pragma once

namespace polyc {

class Traits;

/// Checks all that the user's items promise outside their bodies: that `impl`s match their traits and don't overlap,
/// that types are finite and meet their bounds, that derives hold, and that kernels and tests have valid signatures.
void check_declarations(Traits& traits, bool library_too = false);

}  // namespace polyc
