// One run of memory that a launch uses, and the checks that each such run gets.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "poly/entry/table.h"
#include "poly/host/device.h"
#include "poly/host/overlap.h"
#include "poly/host/pairs.h"

namespace poly::detail {

class BoundMemory {
 public:
  /// What an error calls it.
  struct Name {
    const Kernel* kernel = nullptr;
    const char* param = nullptr;  ///< Null for a limit.
    const char* part = "";        ///< What comes before that.
  };

  /// Throws `Error` unless a launch on `device` can use elements of that size and alignment there.
  void bind(const Name& name, const Memory& memory, Device device, std::size_t size, std::size_t align) {
    name_ = name;
    length_ = memory.length;
    if (Device(*memory.backend) != device) {
      refuse("is on the device " + memory.backend->name() + ", but the launch is on " + device.name());
    }
    if (!product_fits(memory.length, size)) refuse_length("its size in bytes overflows");
    if (memory.length == 0) return;
    if (memory.data == nullptr) refuse_length("its pointer is null");
    if (!memory.is_reachable) refuse("points to memory that is not on the device " + device.name());
    check_aligned(reinterpret_cast<std::uintptr_t>(memory.data), align);
  }

  /// `bits` are those of an address, and of any strides.
  void check_aligned(std::uintptr_t bits, std::size_t align) const {
    if ((bits & (align - 1)) != 0) {
      refuse("is misaligned: its elements need an alignment of " + std::to_string(align) + " bytes");
    }
  }

  /// Says that the launch uses all of it, and how.
  void place(const Memory& memory, std::size_t element_size, bool is_written) {
    strided_.reset();
    use(memory, reinterpret_cast<std::uintptr_t>(memory.data), memory.length * element_size, is_written);
  }

  /// Or only those bytes.
  void place(const Memory& memory, const Footprint& footprint, bool is_written) {
    strided_ = footprint;
    use(memory, footprint.start, footprint.last() + 1 - footprint.start, is_written);
  }

  /// Both steps, for a run of `length` integers. `need` says why it must have so many.
  template <class Need>
  void bind_integers(const Name& name, const IntegerMemory& integers, Device device, bool is_written,
                     std::size_t length, const Need& need) {
    const Memory& memory = integers.memory;
    bind(name, memory, device, integers.size, integers.size);
    if (memory.length != length) refuse_length(need());
    place(memory, integers.size, is_written);
  }

  /// Throws `Error` if one of the two is written where the other lies.
  void check_apart_from(const BoundMemory& other) const {
    if (use_.start < other.use_.end && other.use_.start < use_.end) check_interleaved_with(other);
  }

  /// Puts what the launch does with it in front of `others`. The list points into this object.
  const Use* add_use(const Use* others) {
    if (use_.start == use_.end) return others;
    use_.next = others;
    return &use_;
  }

  [[noreturn]] void refuse(const std::string& reason) const {
    throw Error(std::string("kernel `") + name_.kernel->name + "`: " + subject() + " " + reason);
  }

  [[noreturn]] void refuse_length(const std::string& need) const {
    refuse("has length " + std::to_string(length_) + ", but " + need);
  }

 private:
  std::string subject() const {
    return name_.part + (name_.param == nullptr ? "" : std::string("`") + name_.param + "`");
  }

  void use(const Memory& memory, std::uint64_t start, std::uint64_t size, bool is_written) {
    if (size != 0) use_ = {memory.allocation, start, start + size, is_written ? Use::Kind::Write : Use::Kind::Read};
  }

  Footprint footprint() const { return strided_ ? *strided_ : Footprint{use_.start, use_.end - use_.start}; }
  bool is_written() const { return use_.kind == Use::Kind::Write; }

  [[gnu::noinline]] void check_interleaved_with(const BoundMemory& other) const {
    if ((!is_written() && !other.is_written()) || !may_overlap(footprint(), other.footprint())) return;
    refuse("overlaps " + other.subject() + ", and the kernel writes " +
           (is_written() && other.is_written() ? "both" : "one of them"));
  }

  Name name_;
  std::size_t length_ = 0;
  Use use_;
  std::optional<Footprint> strided_;
};

}  // namespace poly::detail
