// The kinds of kernel parameter. The compiler and the runtime both take all that they know of them from this table.
#pragma once

#include <cstddef>

namespace poly {

/// What the host passes for a parameter.
enum class Extent : unsigned char {
  Nothing,     ///< For the space, and for a struct of buffers, whose fields are parameters of their own.
  Value,       ///< One value, which is copied. The rest are buffers on the launch's device.
  OneElement,  ///< A buffer of length 1.
  PerCell,     ///< One element for each cell, with any strides.
  Rows,        ///< One row for each cell: all of one length, or between offsets.
  AnyLength,
  Shaped,  ///< A fixed number of axes, with any extents and strides.
};

/// What a kernel does with it.
enum class Access : unsigned char {
  Read,
  Write,      ///< No two cells reach one element.
  Atomic,     ///< Any cell may update any element, through a shared reference.
  Unchecked,  ///< Any cell may write any element, so the host must vouch for each launch.
  Reduce,     ///< Each cell has a value of its own, and the launch joins those into the one element.
  Append,     ///< Each cell has items of its own, and the launch packs those into the buffer.
};

/// Whether all the cells of a launch get the same.
enum class Sharing : unsigned char { Same, Own };

/// One parameter of a kernel's entry. The first is a `Launch`, and the slots of each Poly parameter follow it.
enum class Slot : unsigned char {
  Value,  ///< Left out if it has no size.
  Pointer,
  Strides,
  Length,
  RowLength,  ///< With offsets, that of all the rows together.
  Offsets,    ///< Of ragged rows, if the host gives them.
  Count,      ///< Points to a `usize` that the kernel writes.
  Axes,       ///< A grid's shape and strides.
  Scratch,    ///< The runtime's memory, in which the cells' values are joined.
};

/// What the host passes beside a parameter's elements.
enum class Second : unsigned char { None, Offsets, Count };

class SlotList {
 public:
  static constexpr std::size_t kMax = 4;

  template <class... Each>
  constexpr explicit SlotList(Each... each) : items_{each...}, count_(sizeof...(each)) {}

  constexpr const Slot* begin() const { return items_; }
  constexpr const Slot* end() const { return items_ + count_; }

  constexpr Second second() const {
    for (const Slot slot : *this) {
      if (slot == Slot::Offsets) return Second::Offsets;
      if (slot == Slot::Count) return Second::Count;
    }
    return Second::None;
  }

 private:
  Slot items_[kMax];
  unsigned char count_;
};

// The columns are the fields of `ParamProperties`.
// clang-format off
#define POLY_PARAM_KINDS(ROW)                                                                                    \
  ROW(Space,     "space",     "",    "&Space",          Nothing,    Read,      Own,                              \
      SlotList(),                               "")                                                              \
  ROW(Value,     "value",     "",    "{type}",          Value,      Read,      Same,                             \
      SlotList(Slot::Value),                    "")                                                              \
  ROW(Cell,      "cell",      "",    "&{type}",         PerCell,    Read,      Own,                              \
      SlotList(Slot::Pointer, Slot::Strides),   "One element per cell, to read.")                                \
  ROW(CellMut,   "cell mut",  "",    "&mut {type}",     PerCell,    Write,     Own,                              \
      SlotList(Slot::Pointer, Slot::Strides),   "One element per cell, to write.")                               \
  ROW(Row,       "row",       "row", "&[{type}]",       Rows,       Read,      Own,                              \
      SlotList(Slot::Pointer, Slot::RowLength, Slot::Offsets), "One row per cell, to read.")                     \
  ROW(RowMut,    "row mut",   "row", "&mut [{type}]",   Rows,       Write,     Own,                              \
      SlotList(Slot::Pointer, Slot::RowLength, Slot::Offsets), "One row per cell, to write.")                    \
  ROW(Shared,    "shared",    "",    "&[{type}]",       AnyLength,  Read,      Same,                             \
      SlotList(Slot::Pointer, Slot::Length),    "Any length. Every cell may read all of it.")                    \
  ROW(Atomic,    "atomic",    "",    "&[Atomic{Type}]", AnyLength,  Atomic,    Same,                             \
      SlotList(Slot::Pointer, Slot::Length),    "Any length. Every cell may update all of it, atomically.")      \
  ROW(Scalar,    "scalar",    "",    "&Scalar<{type}>", OneElement, Read,      Same,                             \
      SlotList(Slot::Pointer),                  "A `poly::Scalar`, or one element of a buffer.")                 \
  ROW(Unchecked, "unchecked", "",    "&mut [{type}]",   AnyLength,  Unchecked, Same,                             \
      SlotList(Slot::Pointer, Slot::Length),    "Any length. No cell may touch an element that another writes.") \
  ROW(Sum,       "sum",       "sum", "&mut {type}", OneElement, Reduce, Own,                                     \
      SlotList(Slot::Pointer, Slot::Scratch), "A `poly::Scalar`, or one element, to overwrite.")                 \
  ROW(Min,       "min",       "min", "&mut {type}", OneElement, Reduce, Own,                                     \
      SlotList(Slot::Pointer, Slot::Scratch), "A `poly::Scalar`, or one element, to overwrite.")                 \
  ROW(Max,       "max",       "max", "&mut {type}", OneElement, Reduce, Own,                                     \
      SlotList(Slot::Pointer, Slot::Scratch), "A `poly::Scalar`, or one element, to overwrite.")                 \
  ROW(Reduce,    "reduce",    "reduce", "&mut {type}", OneElement, Reduce, Own,                                  \
      SlotList(Slot::Pointer, Slot::Scratch), "A `poly::Scalar`, or one element, to overwrite.")                 \
  ROW(Append,    "append",    "append", "&mut Option<{type}>", AnyLength, Append, Own,                           \
      SlotList(Slot::Pointer, Slot::Length, Slot::Count, Slot::Scratch), "Room for the items, and their count.") \
  ROW(AppendMany, "append many", "append", "&mut ArrayVec<{type}, N>", AnyLength, Append, Own,                   \
      SlotList(Slot::Pointer, Slot::Length, Slot::Count, Slot::Scratch), "Room for the items, and their count.") \
  ROW(Grid,      "grid",      "",    "&Grid<{type}, {axes}>", Shaped, Read,    Same,                             \
      SlotList(Slot::Pointer, Slot::Length, Slot::Axes), "Any shape. Every cell may read all of it.")            \
  ROW(AtomicGrid, "atomic grid", "", "&Grid<Atomic{Type}, {axes}>", Shaped, Atomic, Same,                        \
      SlotList(Slot::Pointer, Slot::Length, Slot::Axes), "Any shape. Every cell may update it, atomically.")     \
  ROW(UncheckedGrid, "unchecked grid", "", "&mut Grid<{type}, {axes}>", Shaped, Unchecked, Same,                 \
      SlotList(Slot::Pointer, Slot::Length, Slot::Axes), "Any shape. No cell may touch what another writes.")    \
  ROW(Struct,    "struct",    "",    "{type}",          Nothing,    Read,      Same,                             \
      SlotList(),                               "")
// clang-format on

#define POLY_ENUMERATOR(kind, ...) kind,
enum class ParamKind : unsigned char { POLY_PARAM_KINDS(POLY_ENUMERATOR) };
#undef POLY_ENUMERATOR

struct ParamProperties {
  const char* enumerator;
  const char* name;       ///< As Python's `Parameter.kind` gives it.
  const char* attribute;  ///< That the parameter has in Poly, if any.
  const char* spelling;   ///< Of its type in Poly. `{type}` is the data's type, and `{Type}` that with a capital.
  Extent extent;
  Access access;
  Sharing sharing;
  SlotList slots;
  const char* requirement;  ///< What a generated header says of a buffer.

  constexpr bool takes_argument() const { return extent != Extent::Nothing; }
  constexpr bool is_value() const { return extent == Extent::Value; }
  constexpr bool is_buffer() const { return takes_argument() && !is_value(); }
  constexpr bool is_per_cell() const { return extent == Extent::PerCell; }
  constexpr bool is_row() const { return extent == Extent::Rows; }
  constexpr bool is_grid() const { return extent == Extent::Shaped; }
  constexpr bool is_written() const { return access != Access::Read; }
  constexpr bool is_atomic() const { return access == Access::Atomic; }
  constexpr bool is_unchecked() const { return access == Access::Unchecked; }
  constexpr bool is_reduced() const { return access == Access::Reduce; }
  constexpr bool is_appended() const { return access == Access::Append; }
  constexpr bool is_joined() const { return is_reduced() || is_appended(); }
  /// Whether every cell can reach all of a buffer.
  constexpr bool is_table() const { return (extent == Extent::AnyLength || is_grid()) && sharing == Sharing::Same; }
  constexpr bool differs_by_cell() const { return sharing != Sharing::Same; }
};

#define POLY_PROPERTIES(kind, name, attribute, spelling, extent, access, sharing, slots, requirement) \
  {#kind, name, attribute, spelling, Extent::extent, Access::access, Sharing::sharing, slots, requirement},
inline constexpr ParamProperties kParamKinds[] = {POLY_PARAM_KINDS(POLY_PROPERTIES)};
#undef POLY_PROPERTIES
#undef POLY_PARAM_KINDS

constexpr const ParamProperties& properties_of(ParamKind kind) { return kParamKinds[static_cast<std::size_t>(kind)]; }

/// What a message puts before the parameter's name.
constexpr const char* prefix_for(Second second) {
  return second == Second::None ? "" : second == Second::Offsets ? "the array of offsets of " : "the count of ";
}

/// A parameter that takes an argument.
struct Param {
  const char* name;
  ParamKind kind;
  std::size_t size;  ///< Of the value, or of one element.
  std::size_t align;
  std::size_t own_size = 0;  ///< Of the value that each cell has, if the launch joins those.
  std::size_t axes = 0;      ///< Of a grid.
};

}  // namespace poly
