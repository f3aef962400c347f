// Rust's arithmetic on the bits of scalars, which are zero-extended.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "base/ir/ir.h"

namespace polyc::ir {

std::uint64_t apply_unary(Op op, Type type, std::uint64_t operand);
/// `type` is the left operand's. Integers wrap, and a division that would fault gives zero.
std::uint64_t apply_binary(Op op, Type type, std::uint64_t left, std::uint64_t right);
std::uint64_t apply_cast(Type from, Type to, std::uint64_t bits);
/// Whether `Add`, `Sub` or `Mul` on integers leaves `type`.
bool overflows(Op op, Type type, std::uint64_t left, std::uint64_t right);

/// `type` is the first operand's. Nothing for an intrinsic whose result may depend on the machine that runs it.
std::optional<std::uint64_t> apply_intrinsic(Intrinsic intrinsic, Type type, std::span<const std::uint64_t> args);

}  // namespace polyc::ir
