// An array that is used where it lies, as the runtime's `Argument`.
#pragma once

#include "driver/bind/array.h"
#include "driver/jit/description.h"
#include "poly/host/argument.h"

namespace polyc::bind {

/// `shape` is that of its `Reading`. `first` is where its first element is; its length is ignored.
/// Throws a `Refusal` if no launch can follow its strides.
poly::Argument to_argument(const jit::Parameter& param, const Array& array, Shape shape, poly::detail::Memory first);
/// The same, as a view that keeps the axes of `shape`.
poly::Argument to_view(const jit::Parameter& param, const Array& array, Shape shape, poly::detail::Memory first);

}  // namespace polyc::bind
