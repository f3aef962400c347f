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

/// Zero unless it is a grid.
std::uint64_t axes_of(ParamKind kind, Type param);

/// A struct of buffers may be passed by value or by reference, and so may a grid in one.
inline Type behind_reference(Type type) { return type->is(TypeKind::Ref) ? type->pointee() : type; }

/// What a launch checks an argument against, for data of that size and alignment.
poly::Param runtime_param(const char* name, ParamKind kind, std::uint64_t size, std::uint64_t align);

}  // namespace polyc
