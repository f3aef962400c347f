// All that generated device code is written in.
#pragma once

// First, since its pragmas hold for what follows.
#include "poly/device/strict.h"

// These warnings are about the program's logic, in one instance of it: a comparison that a type or a constant decides,
// a division or index that its check never lets through, or a variable that only feeds itself.
#ifdef __NVCC_DIAG_PRAGMA_SUPPORT__
#pragma nv_diag_suppress 39, 175, 179, 186, 514, 550
#elif defined(__GNUC__)
#pragma GCC diagnostic ignored "-Wdiv-by-zero"
#pragma GCC diagnostic ignored "-Wtautological-compare"
#pragma GCC diagnostic ignored "-Wtype-limits"
#pragma GCC diagnostic ignored "-Wunused-but-set-parameter"
#pragma GCC diagnostic ignored "-Wunused-but-set-variable"
#endif

#ifdef __CUDACC_RTC__
#define POLY_OFFSET(Type, member) __INTADDR__(&static_cast<Type*>(nullptr)->member)
#else
#define POLY_OFFSET(Type, member) __builtin_offsetof(Type, member)
#endif

#include "poly/device/atomics.h"
#include "poly/device/context.h"
#include "poly/device/floats.h"
#include "poly/device/halves.h"
#include "poly/device/integers.h"
#include "poly/device/math.h"
#include "poly/device/opaque.h"
#include "poly/device/ragged.h"
#include "poly/device/sequences.h"
#include "poly/device/types.h"
