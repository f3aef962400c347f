#pragma once

#include <exception>

namespace polyc::instantiate {

/// Ends the work on one function or constant, after an error that is reported here or by an earlier stage.
struct Abandoned : std::exception {};

}  // namespace polyc::instantiate
