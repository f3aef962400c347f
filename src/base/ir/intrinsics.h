// The operations that the library is written over. `intrinsics.def` lists them, and `intrinsics.poly` declares them
// under the same names.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace polyc::ir {

enum class Intrinsic : std::uint8_t {
#define POLYC_INTRINSIC(name, ...) name,
#include "base/ir/intrinsics.def"
};

/// What an intrinsic does besides giving a value that follows from its operands.
enum class IntrinsicEffect : std::uint8_t { None, Atomic, Unknown };

struct IntrinsicInfo {
  Intrinsic intrinsic = {};
  std::string_view name;
  IntrinsicEffect effect = IntrinsicEffect::None;
  bool is_routine = false;            ///< CUDA's math library computes it, in many steps.
  bool has_approximation = false;     ///< `fp = "fast"` may use a quicker and rougher form for `f32`.
  bool depends_on_order = false;      ///< An atomic whose outcome changes with the order of threads, even on integers.
  std::size_t template_operands = 0;  ///< So many of its first operands are constants, which C++ takes as such.
};

inline constexpr std::array kIntrinsics = {
#define POLYC_INTRINSIC(which, does, ...) \
  IntrinsicInfo{.intrinsic = Intrinsic::which, .name = #which, .effect = IntrinsicEffect::does, __VA_ARGS__},
#include "base/ir/intrinsics.def"
};

constexpr const IntrinsicInfo& info_of(Intrinsic intrinsic) { return kIntrinsics[static_cast<std::size_t>(intrinsic)]; }

constexpr std::string_view name_of(Intrinsic intrinsic) { return info_of(intrinsic).name; }
std::optional<Intrinsic> intrinsic_named(std::string_view name);
constexpr bool is_atomic(Intrinsic intrinsic) { return info_of(intrinsic).effect == IntrinsicEffect::Atomic; }
/// Whether it has effects that no pass can see into.
constexpr bool has_hidden_effects(Intrinsic intrinsic) { return info_of(intrinsic).effect != IntrinsicEffect::None; }

}  // namespace polyc::ir
