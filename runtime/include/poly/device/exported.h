// What STEM.poly.cuh is written in. A fault there can't end its thread, for which a barrier may be waiting. It sets a
// flag instead, and each function on the way to the export returns when it sees that.
#pragma once

#ifndef __CUDACC__
#error "Exported Poly functions are for CUDA code. Include this from a .cu file."
#endif

// The including file's warnings must stay as they are.
#ifdef __NVCC_DIAG_PRAGMA_SUPPORT__
#define POLY_BEGIN_EXPORTS _Pragma("nv_diagnostic push") _Pragma("nv_diag_suppress 39, 175, 177, 179, 186, 514, 550")
#define POLY_END_EXPORTS _Pragma("nv_diagnostic pop")
#else
#define POLY_BEGIN_EXPORTS _Pragma("GCC diagnostic push")
#define POLY_END_EXPORTS _Pragma("GCC diagnostic pop")
#endif

POLY_BEGIN_EXPORTS
#include "poly/device/foreign.h"
#include "poly/device/prelude.h"
#include "poly/device/status.h"
POLY_END_EXPORTS

namespace poly::device::exported {

/// Hides the `Context` of kernels, as the functions below hide theirs.
struct Context {
  Status* status;  ///< Null while writing a message that nobody will read.
  bool* faulted;   ///< Apart from the status, so that it stays in a register.
  u32 source;      ///< For `Status::file`.
  Site site = {0, 0, kNoVariant};

  POLY_INLINE Context at(u32 line, u32 file = 0) const {
    return {status, faulted, source, {line, static_cast<u16>(file), site.variant}};
  }

  template <class Variant>
  POLY_INLINE Context in(Variant name) const {
    return {status, faulted, source, {site.line, site.file, static_cast<u16>(name)}};
  }
};

POLY_INLINE bool has_faulted(Context cx) { return *cx.faulted; }

/// Gives the status if this is its first fault, and else null.
POLY_INLINE Status* claim(Status* status, u32 source, Site site) {
  u32 earlier = status->file;
  if (__isLocal(status)) {
    if (earlier == 0) status->file = source;
  } else {
    // nvcc would warn of an `atomicCAS` that it sees a local variable reach.
    asm volatile("atom.cas.b32 %0, [%1], 0, %2;" : "=r"(earlier) : "l"(&status->file), "r"(source) : "memory");
  }
  if (earlier != 0) return nullptr;
  const usize block = (usize{blockIdx.z} * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  status->thread = ((block * blockDim.z + threadIdx.z) * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  status->site = site;
  status->count = 0;
  return status;
}

POLY_INLINE void add_token(Status* status, Token token) {
  if (status == nullptr) return;
  if (status->count < Status::kCapacity) status->tokens[status->count] = token;
  ++status->count;
}

template <class... Parts>
POLY_INLINE void write(Context cx, Parts... parts) {
  (add_token(cx.status, message::token(parts)), ...);
}

/// With no status, the caller has promised that there is no fault.
POLY_INLINE Context begin_fault(Context cx) {
  if (cx.status == nullptr) {
#if __CUDA_ARCH__ >= 700
    poly_guarded_trap();
#else
    // Older code has no safe way to end a thread. A bad address stops the kernel as a trap does.
    asm volatile("st.global.u32 [%0], 0;" : : "l"(u64{0}) : "memory");
    return cx;
#endif
  }
  cx.status = claim(cx.status, cx.source, cx.site);
  return cx;
}

POLY_INLINE void end_fault(Context cx) { *cx.faulted = true; }

template <class... Parts>
POLY_INLINE void fault(Context cx, Parts... parts) {
  write(begin_fault(cx), parts...);
  end_fault(cx);
}

/// Converts between a type of STEM.poly.h and the device code's own, which has its layout.
template <class From>
struct Bits {
  const From& value;

  template <class To>
  POLY_INLINE operator To() const {
    return foreign::copy_as<To>(value);
  }
};

template <class From>
POLY_INLINE Bits<From> bits(const From& value) {
  return {value};
}

template <class From>
struct Address {
  From* pointer;

  template <class To>
  POLY_INLINE operator To*() const {
    return reinterpret_cast<To*>(const_cast<void*>(static_cast<const void*>(pointer)));
  }
};

template <class From>
POLY_INLINE Address<From> address(From* pointer) {
  return {pointer};
}

}  // namespace poly::device::exported
