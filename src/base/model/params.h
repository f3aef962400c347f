// What the compiler adds to the runtime's table of the kinds of kernel parameter.
#pragma once

#include <cstdint>

#include "base/model/type.h"
#include "poly/entry/params.h"

namespace polyc {

using poly::ParamKind;

/// The type of the value that the host passes for `param`, or of one element: `u32` for `&[AtomicU32]`. Null if it
/// passes nothing.
Type data_of(ParamKind kind, Type param);

/// What a launch checks an argument against, for data of that size and alignment.
poly::Param runtime_param(const char* name, ParamKind kind, std::uint64_t size, std::uint64_t align);

}  // namespace polyc
