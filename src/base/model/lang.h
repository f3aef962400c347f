// The library items that the compiler refers to.
#pragma once

#include <cstdint>

// clang-format off
#define POLYC_LANG_ITEMS(X)                                                                                          \
  X(Copy, "marker::Copy") X(Sized, "marker::Sized") X(Clone, "clone::Clone") X(Default, "default::Default")          \
  X(PartialEq, "cmp::PartialEq") X(Eq, "cmp::Eq") X(PartialOrd, "cmp::PartialOrd") X(Ord, "cmp::Ord")                \
  X(Ordering, "cmp::Ordering") X(Debug, "fmt::Debug") X(Display, "fmt::Display") X(From, "convert::From")            \
  X(Option, "option::Option") X(Result, "result::Result")                                                            \
  X(Iterator, "iter::Iterator") X(IntoIterator, "iter::IntoIterator")                                                \
  X(Add, "ops::Add") X(Sub, "ops::Sub") X(Mul, "ops::Mul") X(Div, "ops::Div") X(Rem, "ops::Rem")                     \
  X(BitAnd, "ops::BitAnd") X(BitOr, "ops::BitOr") X(BitXor, "ops::BitXor") X(Shl, "ops::Shl") X(Shr, "ops::Shr")     \
  X(AddAssign, "ops::AddAssign") X(SubAssign, "ops::SubAssign") X(MulAssign, "ops::MulAssign")                       \
  X(DivAssign, "ops::DivAssign") X(RemAssign, "ops::RemAssign") X(BitAndAssign, "ops::BitAndAssign")                 \
  X(BitOrAssign, "ops::BitOrAssign") X(BitXorAssign, "ops::BitXorAssign") X(ShlAssign, "ops::ShlAssign")             \
  X(ShrAssign, "ops::ShrAssign") X(Neg, "ops::Neg") X(Not, "ops::Not")                                               \
  X(Index, "ops::Index") X(IndexMut, "ops::IndexMut")                                                                \
  X(Fn, "ops::Fn") X(FnMut, "ops::FnMut") X(FnOnce, "ops::FnOnce")                                                   \
  X(Range, "ops::Range") X(RangeInclusive, "ops::RangeInclusive") X(RangeFrom, "ops::RangeFrom")                     \
  X(RangeTo, "ops::RangeTo") X(RangeToInclusive, "ops::RangeToInclusive") X(RangeFull, "ops::RangeFull")             \
  X(Send, "marker::Send") X(Sync, "marker::Sync")                                                                   \
  X(Space, "poly::Space") X(Scalar, "poly::Scalar") X(Atomic, "sync::atomic::Atomic")                                \
  X(ArrayVec, "poly::arrayvec::ArrayVec") X(Extreme, "joins::Extreme") X(Appended, "joins::Appended")           \
  X(Grid, "poly::grid::Grid")
// clang-format on

namespace polyc {

enum class Lang : std::uint8_t {
#define POLYC_ENUMERATOR(name, path) name,
  POLYC_LANG_ITEMS(POLYC_ENUMERATOR)
#undef POLYC_ENUMERATOR
};

}  // namespace polyc
