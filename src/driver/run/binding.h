// What a request comes to: one overload, a space, and elements for each parameter.
#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "driver/jit/description.h"
#include "driver/run/dtypes.h"
#include "driver/run/request.h"
#include "poly/host/pairs.h"
#include "poly/host/space.h"

namespace polyc::run {

/// The offsets or the count of an argument.
struct SecondArgument {
  poly::detail::IntegerMemory integers;  ///< Without a place yet.
  std::string bytes;
};

struct Binding {
  std::size_t overload = 0;
  poly::Space space{0};
  std::vector<Elements> arguments;
  std::map<std::size_t, SecondArgument> seconds;  ///< By parameter.
  std::vector<std::string> notes;                 ///< What had to be guessed.
};

/// Reads the files and literals. Throws `poly::Error`, naming the parameter that is at fault.
Binding bind_request(std::span<const jit::Overload> all, const Request& request);

/// The place of the parameter `name`. Throws `poly::Error` if there is none.
std::size_t find_parameter(const jit::Overload& overload, const std::string& name);

}  // namespace polyc::run
