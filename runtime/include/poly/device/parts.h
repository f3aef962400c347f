// A cell's array needs its parts side by side. Where they lie apart, and the entry can't gather them in registers, the
// launch runs on a copy: a `Pass::CopyIn` makes that, and a `Pass::CopyOut` puts back what was written.
#pragma once

#include "poly/device/launch.h"
#include "poly/device/words.h"

namespace poly::device {

POLY_INLINE bool is_copying(const Launch& launch) {
  return launch.pass == Pass::CopyIn || launch.pass == Pass::CopyOut;
}

/// Does either pass for one argument, in a grid of any size.
template <class T>
POLY_INLINE void copy_parts(const Launch& launch, T* data, IfStrided<Strides> strides) {
  using Word = packing::WordFor<alignof(T)>;
  if (strides.given->copy == nullptr) return;
  const Strides::Parts& parts = strides.given->parts;
  const bool is_out = !packing::kIsConst<T> && launch.pass == Pass::CopyOut;
  launch.for_each_in_pass([&](usize cell) {
    auto* const own = const_cast<packing::Plain<T>*>(launch.element<Layout::General>(data, strides, cell));
    Word* copied = displaced(static_cast<Word*>(strides.given->copy), cell * sizeof(T));
    POLY_NO_UNROLL
    for (u32 outer = 0; outer < parts.counts[1]; ++outer) {
      POLY_NO_UNROLL
      for (u32 inner = 0; inner < parts.counts[0]; ++inner) {
        Word* word = displaced(reinterpret_cast<Word*>(own), outer * parts.steps[1] + inner * parts.steps[0]);
        POLY_NO_UNROLL
        for (usize done = 0; done < parts.size; done += sizeof(Word), ++word, ++copied) {
          if (is_out) {
            *word = *copied;
          } else {
            *copied = *word;
          }
        }
      }
    }
  });
}

}  // namespace poly::device
