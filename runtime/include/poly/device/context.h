// Faults, printing and the checks that raise faults. Every function that can do either takes a `Context` by value:
//
//   check_index(cx.at(12), index, items.length);
//   fault(cx.at(7).in(variant), Text{3}, value);
//
// A message that calls `Debug` functions is written in steps:
//
//   const Context message = begin_fault(cx.at(7));
//   write(message, Text{3}, Style{true, -1});
//   debug_Ray(message, ray);
//   end_fault(message);
#pragma once

#include "poly/device/report.h"
#include "poly/device/types.h"

namespace poly::device {

/// Which cell is running, where, and who hears of its faults. Once calls are inlined, it costs only the cell's index.
struct Context {
#ifdef __CUDACC__
  Report* report;
  Ticket ticket;
#else
  Listener* listener;
#endif
  usize cell;
  u32 line = 0;
  u16 file = 0;
  u16 variant = kNoVariant;
  bool is_printing = false;

  POLY_INLINE Context at(u32 new_line, u32 new_file = 0) const {
    Context moved = *this;
    moved.line = new_line;
    moved.file = static_cast<u16>(new_file);
    return moved;
  }

  /// `name` indexes the module's variant names.
  template <class Variant>
  POLY_INLINE Context in(Variant name) const {
    Context moved = *this;
    moved.variant = static_cast<u16>(name);
    return moved;
  }
};

namespace message {

template <class Bits, class Float>
POLY_INLINE Bits bits_of(Float value) {
  Bits bits;
#ifdef __CUDACC__
  memcpy(&bits, &value, sizeof bits);
#else
  __builtin_memcpy(&bits, &value, sizeof bits);
#endif
  return bits;
}

template <class Integer>
POLY_INLINE Token token(Integer value) {
  if constexpr (Integer(-1) < Integer(1)) return {static_cast<u64>(i64{value}), Token::Kind::Signed};
  return {static_cast<u64>(value), Token::Kind::Unsigned};
}
POLY_INLINE Token token(Token ready) { return ready; }
POLY_INLINE Token token(Text text) { return {text.id, Token::Kind::Text}; }
POLY_INLINE Token token(Phrase phrase) { return {static_cast<u64>(phrase), Token::Kind::Phrase}; }
POLY_INLINE Token token(Style style) {
  return {static_cast<u32>(style.precision), style.debug ? Token::Kind::DebugStyle : Token::Kind::Style};
}
POLY_INLINE Token token(bool value) { return {value ? 1U : 0U, Token::Kind::Bool}; }
POLY_INLINE Token token(Bool value) { return {value.byte, Token::Kind::Bool}; }
POLY_INLINE Token token(f16 value) { return {value.bits, Token::Kind::F16}; }
POLY_INLINE Token token(bf16 value) { return {value.bits, Token::Kind::Bf16}; }
POLY_INLINE Token token(f32 value) { return {bits_of<u32>(value), Token::Kind::F32}; }
POLY_INLINE Token token(f64 value) { return {bits_of<u64>(value), Token::Kind::F64}; }

#ifdef __CUDACC__

/// Must precede whatever ends a thread. Where a loop calls a function that isn't inlined and has a second way out,
/// ptxas 12.8 to 13.2 lets the two sides of a branch in it overwrite each other's uniform registers. A function that
/// may sleep keeps nothing in those. Once inlined, this is one instruction on the way out.
POLY_INLINE void prepare_to_end() {
#if __CUDA_ARCH__ >= 700
  asm volatile("nanosleep.u32 0;" ::: "memory");
#elif defined(__CUDA_ARCH__) && !defined(__CUDACC_RTC__)
#pragma message("Poly: this code won't launch on a card of sm_75 or later. Compile for the card, as with -arch=native.")
#endif
}

/// Unlike `__trap`, this leaves the CUDA context usable.
[[noreturn]] POLY_INLINE void end_cell() {
  prepare_to_end();
  asm volatile("exit;" ::: "memory");
  __builtin_unreachable();
}

/// A store through a generic address would keep the arrays of CUDA's own functions, such as `sin`, in local memory.
POLY_INLINE void raise_alarm(volatile u32* alarm) { asm volatile("st.volatile.global.u32 [%0], 1;" : : "l"(alarm)); }

/// Only the record's first fault goes on from here.
POLY_INLINE void claim(Context cx) {
  Report::Head& head = cx.report->head;
  atomicMax(&head.latest, cx.ticket);
  if (atomicCAS(&head.ticket, Ticket{0}, cx.ticket) != 0) end_cell();
  raise_alarm(head.alarm);
  head.count = 0;
  head.site = {cx.line, cx.file, cx.variant};
  head.cell = cx.cell;
}

POLY_INLINE void add_to_fault(Context cx, Token token) {
  const u32 slot = cx.report->head.count++;
  if (slot < Report::kCapacity) cx.report->tokens[slot] = token;
}

POLY_INLINE void add_to_line(Context cx, Token token) {
  Log& log = *cx.report->head.log;
  const u64 slot = atomicAdd(&log.count, u64{1});
  if ((slot + 1) % Log::kStretch == 0) raise_alarm(log.alarm);
  if (slot - log.printed < Log::kCapacity) log.entries[slot % Log::kCapacity] = {token, cx.cell, cx.ticket};
}

#else

[[noreturn]] POLY_INLINE void end_cell() { throw Faulted{}; }
POLY_INLINE void claim(Context cx) { cx.listener->begin_fault({cx.line, cx.file, cx.variant}, cx.cell); }
POLY_INLINE void add_to_fault(Context cx, Token token) { cx.listener->write(token); }
POLY_INLINE void add_to_line(Context cx, Token token) { cx.listener->write(token); }

#endif

// On a GPU, one call anywhere gives the kernel a stack frame, and makes it spill where it otherwise wouldn't.
#ifdef __CUDACC__
#define POLY_RECORDER POLY_INLINE
#else
#define POLY_RECORDER POLY_COLD
#endif

template <class... Parts>
POLY_RECORDER void record_fault(Context cx, Parts... parts) {
  claim(cx);
  (add_to_fault(cx, token(parts)), ...);
}

#undef POLY_RECORDER

}  // namespace message

/// Each part is a `Text`, a `Style` or a scalar. The first may be a `Phrase`.
template <class... Parts>
[[noreturn]] POLY_INLINE void fault(Context cx, Parts... parts) {
  message::record_fault(cx, parts...);
  message::end_cell();
}

/// Adds to the message that `cx` came from `begin_fault` or `begin_print` for.
template <class... Parts>
POLY_COLD void write(Context cx, Parts... parts) {
  ((cx.is_printing ? message::add_to_line(cx, message::token(parts))
                   : message::add_to_fault(cx, message::token(parts))),
   ...);
}

POLY_INLINE Context begin_fault(Context cx) {
  cx.is_printing = false;
  message::record_fault(cx);
  return cx;
}

[[noreturn]] POLY_INLINE void end_fault(Context /*cx*/) { message::end_cell(); }

POLY_INLINE Context begin_print(Context cx) {
  cx.is_printing = true;
  return cx;
}

/// Ends the message, which the host then prints whole. A line break is text like any other.
POLY_INLINE void end_print(Context cx) { write(cx, Token{0, Token::Kind::EndOfLine}); }

template <class... Parts>
POLY_INLINE void print(Context cx, Parts... parts) {
  write(begin_print(cx), parts..., Token{0, Token::Kind::EndOfLine});
}

namespace message {

template <class Integer>
POLY_INLINE bool is_signed_min(Integer value) {
  return Integer(-1) < Integer(1) && value == static_cast<Integer>(~u64{0} << (8 * sizeof(Integer) - 1));
}

}  // namespace message

// A check is a template on its context, since an export has one of its own, with a `fault` that returns.
/// Each operand is a `usize`, an `Index` or a literal. Two narrow ones take one instruction less to compare.
template <class Cx, class Position, class Length>
POLY_INLINE void check_index(Cx cx, Position index, Length length) {
  constexpr bool kIsNarrow = sizeof(Position) == sizeof(u32) && sizeof(Length) == sizeof(u32);
  if (kIsNarrow ? u32(index) >= u32(length) : usize(index) >= usize(length)) {
    fault(cx, Phrase::Index, usize(index), usize(length));
  }
}

template <class Cx>
POLY_INLINE void check_range(Cx cx, usize start, usize end, usize length) {
  if (start > end || end > length) fault(cx, start > end ? Phrase::RangeOrder : Phrase::RangeEnd, start, end, length);
}

template <class Cx, class Integer>
POLY_INLINE void check_division(Cx cx, Integer dividend, Integer divisor) {
  if (divisor == 0 || (message::is_signed_min(dividend) && divisor == Integer(-1))) {
    fault(cx, divisor == 0 ? Phrase::DivisionByZero : Phrase::DivisionOverflow, dividend, divisor);
  }
}

template <class Cx, class Integer>
POLY_INLINE void check_remainder(Cx cx, Integer dividend, Integer divisor) {
  if (divisor == 0 || (message::is_signed_min(dividend) && divisor == Integer(-1))) {
    fault(cx, divisor == 0 ? Phrase::RemainderByZero : Phrase::RemainderOverflow, dividend, divisor);
  }
}

template <class Cx, class Integer>
POLY_INLINE void check_neg(Cx cx, Integer operand) {
  const bool overflows = Integer(-1) < Integer(1) ? message::is_signed_min(operand) : operand != 0;
  if (overflows) fault(cx, Phrase::NegOverflow, operand);
}

template <class Cx, class Integer, class Amount>
POLY_INLINE void check_shift(Cx cx, Integer /*value*/, Amount amount) {
  constexpr u32 kWidth = 8 * sizeof(Integer);
  if (static_cast<u64>(amount) >= kWidth) fault(cx, Phrase::ShiftOverflow, amount, kWidth);
}

/// The caller compares, since only it knows the enum's tags.
template <class Cx, class Integer>
POLY_INLINE void check_tag(Cx cx, Integer tag, bool is_valid) {
  if (!is_valid) fault(cx, Phrase::Tag, tag);
}

}  // namespace poly::device
