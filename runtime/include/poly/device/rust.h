// Calls a Rust function through the entry that polyc wrote for it, and makes a fault of its panic.
#pragma once

#include "poly/device/context.h"
#include "poly/device/foreign.h"
#include "poly/device/types.h"

#ifdef __CUDACC__
#define POLY_DECLARE_RUST_ENTRY(number) \
  extern "C" __device__ void poly_rust_entry_##number(void* context, void* result, const void* const* arguments)
#else
#include <csetjmp>
// The libraries of two Poly files may be in one program.
#define POLY_DECLARE_RUST_ENTRY(number)                                 \
  extern "C" void poly_rust_entry_##number(void* context, void* result, \
                                           const void* const* arguments) __asm__(POLY_RUST_LIBRARY "_" #number)
#endif

namespace poly::device::foreign {

POLY_INLINE void record_panic(Context cx, const char* file, usize file_size, u32 line, u32 column, const char* words,
                              usize message_size) {
  constexpr char kStart[] = "Rust panicked at ";
  constexpr Token kColon = {':', Token::Kind::Bytes};
  write_text(begin_fault(cx), kStart, sizeof kStart - 1);
  write_text(cx, file, file_size);
  message::add_to_fault(cx, kColon);
  message::add_to_fault(cx, message::token(line));
  message::add_to_fault(cx, kColon);
  message::add_to_fault(cx, message::token(column));
  if (message_size != 0) message::add_to_fault(cx, {':' | ' ' << 8, Token::Kind::Bytes});
  write_text(cx, words, message_size);
}

#ifdef __CUDACC__

// These three are for the Rust code, which is linked with the one file that includes this.
extern "C" __device__ __attribute__((always_inline)) void poly_rust_fail(const Context* cx, const char* file,
                                                                         usize file_size, u32 line, u32 column,
                                                                         const char* message, usize message_size) {
  record_panic(*cx, file, file_size, line, column, message, message_size);
  end_fault(*cx);
}

extern "C" __device__ int __nv_memcmp(const u8* a, const u8* b, usize size) {
  for (usize i = 0; i < size; ++i) {
    if (a[i] != b[i]) return a[i] - b[i];
  }
  return 0;
}

extern "C" __device__ int __nv_bcmp(const u8* a, const u8* b, usize size) { return __nv_memcmp(a, b, size); }

template <auto kEntry>
POLY_INLINE void enter_rust(Context cx, void* result, const void* const* arguments) {
  kEntry(&cx, result, arguments);
}

#else

/// Rust was built not to unwind, so a panic jumps over its frames.
struct Landing {
  [[noreturn]] static void land(Landing* landing, const char* file, usize file_size, u32 line, u32 column,
                                const char* message, usize message_size) {
    record_panic(*landing->cx, file, file_size, line, column, message, message_size);
    std::longjmp(landing->place, 1);
  }

  decltype(&land) fail;  ///< The panic handler knows that this is first.
  const Context* cx;
  std::jmp_buf place;
};

template <auto kEntry>
__attribute__((noinline)) void enter_rust(const Context& cx, void* result, const void* const* arguments) {
  Landing landing;
  landing.fail = Landing::land;
  landing.cx = &cx;
  if (setjmp(landing.place) != 0) end_fault(cx);
  kEntry(&landing, result, arguments);
}

#endif

template <auto kEntry, class Result, class... Arguments>
POLY_INLINE Result call_rust(Context cx, Arguments... arguments) {
  const void* const addresses[] = {static_cast<const void*>(&arguments)..., nullptr};
  if constexpr (kIsSame<Result, void>) {
    enter_rust<kEntry>(cx, nullptr, addresses);
  } else {
    Result result;
    enter_rust<kEntry>(cx, &result, addresses);
    return result;
  }
}

}  // namespace poly::device::foreign
