// How a fault or a `println!` reaches the host. Device code formats nothing: a message is a list of tokens, which the
// host reads against the tables of the module that wrote it.
#pragma once

#include "poly/device/types.h"

namespace poly::device {

/// An index into the module's texts.
struct Text {
  u32 id;
};

/// How the values after it are written: `{:?}` if `debug`, and with `precision` decimals unless that is negative.
struct Style {
  bool debug;
  i32 precision;
};

/// The wording of a built-in check. It starts a message, and the values that it mentions follow.
enum class Phrase : u8 {
  Index,              ///< index, length
  RangeOrder,         ///< start, end
  RangeEnd,           ///< start, end, length
  DivisionByZero,     ///< dividend
  DivisionOverflow,   ///< dividend, divisor
  RemainderByZero,    ///< dividend
  RemainderOverflow,  ///< dividend, divisor
  AddOverflow,        ///< left, right
  SubOverflow,        ///< left, right
  MulOverflow,        ///< left, right
  NegOverflow,        ///< operand
  ShiftOverflow,      ///< amount, width
  Tag,                ///< tag
};

struct Token {
  enum class Kind : u8 {
    Text,
    Phrase,
    Style,
    DebugStyle,
    Bool,
    Signed,
    Unsigned,
    F16,
    Bf16,
    F32,
    F64,
    Bytes,  ///< Up to eight of a text that is in no table, the first in the lowest bits.
    EndOfLine,
    Cut,  ///< Stands for tokens that there was no room for.
  };

  u64 bits;
  Kind kind;
};

inline constexpr u16 kNoVariant = 0xffff;

/// A line of source, and the variant that runs it. `file` and `variant` index the module's tables.
struct Site {
  u32 line;
  u16 file;
  u16 variant;
};

/// Tells the host which launch on a GPU wrote a message, and so which module's texts it refers to. It is never zero.
using Ticket = u64;

/// What the cells of one GPU have printed, in a ring. Their tokens are interleaved.
struct Log {
  static constexpr u64 kCapacity = 1 << 18;
  /// After each so many entries the alarm is raised, so that a host that never waits still empties the ring.
  static constexpr u64 kStretch = kCapacity / 8;

  struct Entry {
    Token token;
    usize cell;
    Ticket ticket;
  };

  u64 count;    ///< Goes on when the ring is full, so that the host can say that output was lost.
  u64 printed;  ///< How many of those the host is done with.
  u32* alarm;   ///< In the host's memory.
  Entry entries[kCapacity];
};

/// The first fault of some launches that run in order, in device memory.
struct Report {
  static constexpr u32 kCapacity = 512;

  struct Head {
    Ticket ticket;   ///< Zero until a cell claims the record.
    Ticket latest;   ///< Of all the launches that have faulted since.
    Ticket refused;  ///< Of a launch that must run no cell, since rows that it would write may overlap.
    u32 count;       ///< Goes on past the capacity, so that the host can say that the message was cut.
    Site site;
    usize cell;
    Log* log;    ///< Null until a module that prints is launched.
    u32* alarm;  ///< Set at a fault. It is in the host's memory, where a launch can look at it
                 ///< for free.
  };

  Head head;
  Token tokens[kCapacity];
};

/// Takes the messages of one CPU thread.
class Listener {
 public:
  virtual void begin_fault(Site site, usize cell) = 0;
  virtual void write(Token token) = 0;

 protected:
  ~Listener() = default;
};

/// Thrown to end a faulting cell on the CPU, once its message is written.
struct Faulted {};

}  // namespace poly::device
