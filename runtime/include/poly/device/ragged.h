// How a cell finds its row, which has either the length of all the others, or the range that two offsets give.
#pragma once

#include "poly/device/context.h"
#include "poly/device/launch.h"
#include "poly/device/types.h"

namespace poly::device {

template <class T>
struct RowArgument {
  T* data;
  usize length;      ///< Of each row, or with offsets, of all together.
  Integers offsets;  ///< One more than there are cells, or none.

  POLY_INLINE bool is_ragged() const { return offsets.data != nullptr; }
};

template <class T>
POLY_INLINE RowArgument<T> rows_at(T* data, usize length, Integers offsets) {
  return {data, length, offsets};
}

/// What a fault says of a row parameter's offsets.
struct Blame {
  Context cx;
  Text subject;
};

namespace ragged {

/// What two neighbouring offsets say. A negative one is beyond every length.
struct Range {
  u64 start;
  u64 end;

  POLY_INLINE Range(Integers offsets, usize cell) : start(offsets[cell]), end(offsets[cell + 1]) {}
  POLY_INLINE bool is_within(usize length) const { return start <= end && end <= length; }
};

/// For a key, which must not fault. The row is then empty, and the cell faults when it runs.
struct NoBlame {};

template <class T>
POLY_INLINE void object(NoBlame /*blame*/, RowArgument<T> /*rows*/, Range /*range*/) {}

template <class T>
POLY_INLINE void object(Blame blame, RowArgument<T> rows, Range range) {
  const Token::Kind kind = rows.offsets.is_signed ? Token::Kind::Signed : Token::Kind::Unsigned;
  const bool only_falls = range.start <= rows.length && range.end <= rows.length;
  fault(blame.cx, blame.subject, only_falls ? Phrase::RangeOrder : Phrase::RangeEnd, Token{range.start, kind},
        Token{range.end, kind}, rows.length);
}

}  // namespace ragged

/// Only a general launch has ragged rows, since a loop is faster where the compiler sees that all have one length.
/// A spread kernel has further layouts for that.
template <Layout kLayout, bool kIsSpread = false>
inline constexpr bool kMayBeRagged = kLayout == Layout::General || (kIsSpread && kLayout == Layout::Compact);

/// A scheduler may ask for a cell past the launch's `end`, for a lane that is idle.
template <Layout kLayout, bool kIsSpread = false, class T, class Culprit = ragged::NoBlame>
POLY_INLINE Slice<T> row_of(usize end, RowArgument<T> rows, IndexOf<kLayout> cell, Culprit blame = {}) {
  using Index = IndexOf<kLayout>;
  Index start = cell * Index(rows.length);
  auto length = Index(rows.length);
  if (kMayBeRagged<kLayout, kIsSpread> && rows.is_ragged()) {
    start = length = 0;
    if (cell < static_cast<Index>(end)) {
      const ragged::Range range(rows.offsets, cell);
      if (range.is_within(rows.length)) {
        start = Index(range.start);
        length = Index(range.end) - start;
      } else {
        ragged::object(blame, rows, range);
      }
    }
  }
  return {rows.data + start, length};
}

// With the offsets 0, 9, 0, 9, the first and third cells would find nothing amiss, and write the same elements. So
// a launch that writes ragged rows starts with a `Pass::CheckOffsets`, and runs no cell if that finds a fault.

/// Does that pass for one argument, in a grid of any size.
template <class T>
POLY_INLINE void check_offsets(const Launch& launch, RowArgument<T> rows, Blame blame) {
  if (!rows.is_ragged()) return;
  launch.for_each_in_pass([&](usize cell) {
    const ragged::Range range(rows.offsets, cell);
    if (range.is_within(rows.length)) return;
#ifdef __CUDACC__
    blame.cx.report->head.refused = launch.ticket;
#endif
    blame.cx.cell = cell;
    ragged::object(blame, rows, range);
  });
}

/// On the CPU, that pass has thrown its fault already.
POLY_INLINE bool has_wrong_offsets([[maybe_unused]] const Launch& launch) {
#ifdef __CUDACC__
  return launch.writes_ragged_rows && static_cast<const Report*>(launch.messages)->head.refused == launch.ticket;
#else
  return false;
#endif
}

}  // namespace poly::device
