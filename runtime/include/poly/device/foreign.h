// Calls a function of a user's header, if it takes and gives exactly what its Poly declaration says. `P` stands for a
// type of the generated code, and `C` for one of the header's.
#pragma once

#include "poly/device/context.h"
#include "poly/device/integers.h"
#include "poly/device/types.h"

struct __half;         // NOLINT(bugprone-reserved-identifier,readability-identifier-naming): CUDA's.
struct __nv_bfloat16;  // NOLINT(bugprone-reserved-identifier,readability-identifier-naming): CUDA's.

#ifdef __CUDACC__
/// A header's function may end its thread too, and needs the same guard as a fault.
POLY_INLINE void poly_guarded_trap() {
  poly::device::message::prepare_to_end();
  __trap();
}
#define __trap poly_guarded_trap  // NOLINT(bugprone-reserved-identifier): CUDA's.
#endif

namespace poly::device::foreign {

/// Adds to the message of a fault that has begun. It is small and inline, since a call would cost a kernel a stack.
POLY_INLINE void write_text(Context cx, const char* text, usize size) {
  u64 bytes = 0;
#ifdef __CUDACC__
#pragma unroll 1
#endif
  for (usize i = 0; i < size; ++i) {
    bytes |= u64{static_cast<u8>(text[i])} << (i % 8 * 8);
    if (i % 8 != 7 && i + 1 != size) continue;
    message::add_to_fault(cx, {bytes, Token::Kind::Bytes});
    bytes = 0;
  }
}

[[noreturn]] POLY_INLINE void fault_with_text(Context cx, const char* text, usize size) {
  write_text(begin_fault(cx), text, size);
  end_fault(cx);
}

template <class A, class B>
inline constexpr bool kIsSame = false;
template <class A>
inline constexpr bool kIsSame<A, A> = true;

/// Whether `C` is `P` under another name.
template <class P, class C>
inline constexpr bool kIsSpelling =
    kIsSame<P, C> || (kIsSame<P, i64> && kIsSame<C, long>) || (kIsSame<P, u64> && kIsSame<C, unsigned long>) ||
    (kIsSame<P, Bool> && kIsSame<C, bool>) || (kIsSame<P, f16> && kIsSame<C, __half>) ||
    (kIsSame<P, bf16> && kIsSame<C, __nv_bfloat16>) ||
    (kIsSame<C, char> && (traits::kIsSigned<char> ? kIsSame<P, i8> : kIsSame<P, u8>));

template <class T>
struct Tag {};

/// The result of `same_members`, which drops out if one of the members is missing.
template <usize...>
using IfAllExist = bool;

/// Generated code overloads this for each of its structs and enums.
template <class P, class C>
POLY_MEMBER bool same_members(Tag<P> /*own*/, Tag<C> /*theirs*/, long /*rank*/) {
  return false;
}

/// Whether the two have one layout and one meaning.
template <class P, class C>
POLY_MEMBER bool mirrors() {
  if constexpr (kIsSpelling<P, C>) {
    return true;
  } else {
    return same_members(Tag<P>{}, Tag<C>{}, 0);
  }
}

template <class P, class C>
inline constexpr bool kSameSize = sizeof(P) == sizeof(C) && alignof(P) == alignof(C);

template <class P, usize N, class C, decltype(sizeof 0) M>
POLY_MEMBER bool same_members(Tag<Array<P, N>> /*own*/, Tag<C[M]> /*theirs*/, int /*rank*/) {
  return N == M && mirrors<P, C>();
}

/// `std::array` and its like.
template <class P, usize N, class C, template <class, decltype(sizeof 0)> class Theirs, decltype(sizeof 0) M>
POLY_MEMBER bool same_members(Tag<Array<P, N>> /*own*/, Tag<Theirs<C, M>> /*theirs*/, int /*rank*/) {
  return N == M && mirrors<P, C>() && kSameSize<Array<P, N>, Theirs<C, M>>;
}

/// Whether `C` has a member beyond those that Poly knows, in what Poly takes for padding. Generated code overloads it.
template <class Own, class Theirs>
POLY_MEMBER bool has_more_members(Own /*own*/, Theirs /*theirs*/, long /*rank*/) {
  return false;
}

/// The first half of a slice. Its length follows as an argument of its own.
template <class P>
struct Elements {
  P* data;
};

template <class P>
POLY_INLINE Elements<P> elements(Slice<P> slice) {
  return {slice.data};
}

template <class To, class From>
POLY_INLINE To copy_as(const From& from) {
  if constexpr (kIsSame<To, From>) {
    return from;
  } else {
    // A header's struct may have no default constructor.
    union Storage {
      POLY_INLINE Storage() {}  // NOLINT(modernize-use-equals-default): that would be deleted.
      To value;
    } storage;
#ifdef __CUDACC__
    memcpy(static_cast<void*>(&storage.value), &from, sizeof(To));
#else
    __builtin_memcpy(static_cast<void*>(&storage.value), &from, sizeof(To));
#endif
    return storage.value;
  }
}

/// A CPU's compiler takes different types for different memory, so it must lose track of this.
template <class C, class P>
POLY_INLINE C* view_as(P* pointer) {
#ifndef __CUDACC__
  if constexpr (!kIsSame<C, P>) asm volatile("" : "+r"(pointer)::"memory");
#endif
  return reinterpret_cast<C*>(pointer);
}

/// Whether `P` and `C`, behind pointers, are alike in their types and in whether they may be written.
template <class P, class C>
inline constexpr bool kSameTarget = mirrors<P, C>();
template <class P, class C>
inline constexpr bool kSameTarget<const P, const C> = mirrors<P, C>();
template <class P, class C>
inline constexpr bool kSameTarget<const P, C> = false;
template <class P, class C>
inline constexpr bool kSameTarget<P, const C> = false;

/// A parameter `C x[N]` is a pointer to its first element.
template <class P, class C>
inline constexpr bool kStartsWith = false;
template <class P, usize N, class C>
inline constexpr bool kStartsWith<Array<P, N>, C> = kSameTarget<P, C>;
template <class P, usize N, class C>
inline constexpr bool kStartsWith<const Array<P, N>, C> = kSameTarget<const P, C>;

/// How an argument of type `P` reaches a parameter of type `C`, if it may.
template <class P, class C>
struct Passing {
  static constexpr bool kIsExact = mirrors<P, C>();
  POLY_INLINE static C pass(const P& value) { return copy_as<C>(value); }
};
template <class P, class C>
struct Passing<P, const C&> : Passing<P, C> {};

template <class P, class C>
struct Passing<P*, C*> {
  static constexpr bool kIsExact = kSameTarget<P, C> || kStartsWith<P, C>;
  POLY_INLINE static C* pass(P* pointer) { return view_as<C>(pointer); }
};
template <class P, class C>
struct PassingReference {
  static constexpr bool kIsExact = kSameTarget<P, C>;
  POLY_INLINE static C& pass(P* pointer) { return *view_as<C>(pointer); }
};
template <class P, class C>
struct Passing<P*, C&> : PassingReference<P, C> {};
template <class P, class C>
struct Passing<P*, const C&> : PassingReference<P, const C> {};

template <class P, class C>
struct Passing<Elements<P>, C*> {
  static constexpr bool kIsExact = kSameTarget<P, C>;
  POLY_INLINE static C* pass(Elements<P> elements) { return view_as<C>(elements.data); }
};

template <class... Types>
struct List {};

template <class Result, class... Params>
struct Signature {};

/// Generated code overloads this for a name that has several functions, or a template.
template <class Result, class... Params>
POLY_DEVICE Signature<Result, Params...> signature_of(Result (*function)(Params...), int rank);

/// As the `rank`, it loses to `int` and to `long`.
struct LastRank {
  POLY_MEMBER LastRank(int /*zero*/) {}
};

/// Counts from 1. Zero if there is none, and one past the end of the shorter list if the two differ only in length.
template <class... P, class... C>
POLY_MEMBER usize first_mismatch(List<P...> /*own*/, List<C...> /*theirs*/, usize position) {
  return sizeof...(P) == sizeof...(C) ? 0 : position;
}

template <class P, class... MoreP, class C, class... MoreC>
POLY_MEMBER usize first_mismatch(List<P, MoreP...> /*own*/, List<C, MoreC...> /*theirs*/, usize position) {
  return Passing<P, C>::kIsExact ? first_mismatch(List<MoreP...>{}, List<MoreC...>{}, position + 1) : position;
}

template <class Own, class Theirs>
struct Match;

template <class Result, class... P, class Given, class... C>
struct Match<Signature<Result, P...>, Signature<Given, C...>> {
  static constexpr usize kWrongParam = first_mismatch(List<P...>{}, List<C...>{}, 1);
  static constexpr bool kResultIsRight = mirrors<Result, Given>();

  /// After a mismatch, which an assertion reports, this adds no errors of its own.
  template <class Function>
  POLY_INLINE static Result call([[maybe_unused]] Function function, [[maybe_unused]] P... arguments) {
    if constexpr (kWrongParam != 0 || !kResultIsRight) {
      return Result();
    } else {
      [[maybe_unused]] const Fence fence;
      if constexpr (kIsSame<Result, void>) {
        function(Passing<P, C>::pass(arguments)...);
      } else {
        return copy_as<Result>(function(Passing<P, C>::pass(arguments)...));
      }
    }
  }

 private:
  template <class Argument>
  static constexpr bool is_address(Tag<Argument> /*type*/) {
    return false;
  }
  template <class T>
  static constexpr bool is_address(Tag<T*> /*type*/) {
    return true;
  }
  template <class T>
  static constexpr bool is_address(Tag<Elements<T>> /*type*/) {
    return true;
  }

  /// Ends what `view_as` began.
  struct Fence {
#ifndef __CUDACC__
    POLY_INLINE ~Fence() {
      if constexpr ((is_address(Tag<P>{}) || ...)) asm volatile("" ::: "memory");
    }
#endif
  };
};

}  // namespace poly::device::foreign
