#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <exception>
#include <unordered_map>
#include <vector>

#include "base/ir/module.h"
#include "front/instantiate/abandoned.h"
#include "front/instantiate/limits.h"

namespace polyc::instantiate {

static_assert(std::endian::native == std::endian::little, "scalars are copied to and from the low bytes of a word");

/// The evaluation has used up its steps.
struct OutOfSteps : std::exception {};

/// The bytes that one evaluation works on, laid out as on the device, and the count of its work.
///
/// Every access is checked, and throws `Abandoned` if it is outside: a constant may run before the borrow checker has
/// seen it, so a reference may be stale.
class InterpreterMemory {
 public:
  using Address = std::uint64_t;

  /// Half a step, which is what a statement costs if it only computes part of an expression.
  using Ticks = std::uint64_t;
  static constexpr Ticks kStep = 2;
  void spend(Ticks ticks) {
    spent_ = saturating_sum(spent_, ticks);
    if (spent_ > kMaxSteps * kStep) throw OutOfSteps();
  }

  /// Zeroed room on the stack, until `pop` goes back to it.
  Address push(std::uint64_t size);
  void pop(Address top) { stack_.resize(top); }
  Address address_of(const ir::Global& global);

  /// For up to 8 bytes.
  std::uint64_t load(Address from, std::uint64_t size) {
    std::uint64_t bits = 0;
    if (size != 0) copy_scalar(&bits, bytes(from, size), size);
    return bits;
  }
  void store(Address to, std::uint64_t size, std::uint64_t bits) {
    if (size != 0) copy_scalar(bytes(to, size), &bits, size);
  }
  void copy(Address to, Address from, std::uint64_t size);
  void clear(Address to, std::uint64_t size);

  /// A reference to a slice is its address and then its length.
  static constexpr std::uint64_t kWord = 8;
  Value read(Address from, Type type);

 private:
  /// Marks the addresses in `tables_`.
  static constexpr Address kInTables = std::uint64_t{1} << 62;

  std::uint8_t* bytes(Address address, std::uint64_t size) {
    std::vector<std::uint8_t>& region = (address & kInTables) != 0 ? tables_ : stack_;
    const std::uint64_t offset = address & ~kInTables;
    if (offset > region.size() || size > region.size() - offset) throw Abandoned();
    return region.data() + offset;
  }

  /// A copy of a known size is one instruction.
  static void copy_scalar(void* to, const void* from, std::uint64_t size) {
    switch (size) {
      case 1: std::memcpy(to, from, 1); break;
      case 4: std::memcpy(to, from, 4); break;
      case kWord: std::memcpy(to, from, kWord); break;
      default: std::memcpy(to, from, std::min(size, kWord));
    }
  }

  Address allocate(std::uint64_t size);
  void write(Address to, Type type, const Value& value);
  void write_elements(Address to, Type element, const Value& value);
  Value read_elements(Address from, Type element, std::uint64_t count);
  Value read_record(Address from, const Record& record);

  std::vector<std::uint8_t> stack_;
  std::vector<std::uint8_t> tables_;
  std::unordered_map<const ir::Global*, Address> globals_;
  Ticks spent_ = 0;
  std::uint32_t reference_depth_ = 0;
};

}  // namespace polyc::instantiate
