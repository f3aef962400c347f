#include "front/instantiate/footprint.h"

#include <algorithm>
#include <vector>

#include "base/ir/build.h"
#include "base/ir/queries.h"
#include "base/model/record.h"
#include "base/model/value.h"
#include "base/support/internal_error.h"
#include "front/instantiate/codes.h"
#include "front/instantiate/limits.h"
#include "poly/device/grid.h"
#include "poly/device/launch.h"

namespace polyc::instantiate {
namespace {

using ir::Op;

std::uint64_t trip_count(const ir::Stmt& loop) {
  const ir::Expr& start = loop.start();
  const ir::Expr& end = loop.end();
  if (start.op != Op::Constant || end.op != Op::Constant) return 1;
  const std::int64_t first = extend(start.bits(), start.type);
  const std::int64_t last = extend(end.bits(), end.type);
  if (start.type->is_signed() ? first > last : start.bits() > end.bits()) return 0;
  return saturating_sum(static_cast<std::uint64_t>(last) - static_cast<std::uint64_t>(first),
                        loop.is_inclusive ? 1 : 0);
}

/// Counts the copies of the innermost unrolled bodies.
class CopyCounter {
 public:
  /// Whether `block`, of which there are `copies`, holds an unrolled loop.
  bool count(const ir::Block& block, std::uint64_t copies) {
    bool has_unrolled = false;
    for (const ir::Stmt& stmt : block) {
      const std::uint64_t inner = stmt.is_unrolled ? saturating_product(copies, trip_count(stmt)) : copies;
      bool holds_unrolled = false;
      for (const ir::Arm& arm : stmt.arms) holds_unrolled |= count(arm.body, inner);
      if (stmt.is_unrolled && (!holds_unrolled || inner > kMaxUnrolledCopies)) {
        total_ = saturating_sum(total_, inner);
        if (total_ > kMaxUnrolledCopies && culprit_ == nullptr) culprit_ = &stmt;
      }
      has_unrolled |= holds_unrolled || stmt.is_unrolled;
    }
    return has_unrolled;
  }

  const ir::Stmt* culprit() const { return culprit_; }

 private:
  std::uint64_t total_ = 0;
  const ir::Stmt* culprit_ = nullptr;
};

struct SlotLayout {
  std::uint64_t size;
  std::uint64_t align;
};

template <class T>
constexpr SlotLayout kLayoutOf = {sizeof(T), alignof(T)};

SlotLayout layout_of_slot(poly::Slot slot, Type param) {
  switch (slot) {
    case poly::Slot::Value: return {size_of(param), align_of(param)};
    case poly::Slot::Pointer:
    case poly::Slot::Count: return kLayoutOf<void*>;
    case poly::Slot::Offsets: return kLayoutOf<poly::device::Integers>;
    case poly::Slot::Scratch: return kLayoutOf<poly::device::JoinScratch>;
    case poly::Slot::Strides: return kLayoutOf<poly::device::Strides>;
    case poly::Slot::Axes: return kLayoutOf<poly::device::GridAxes>;
    case poly::Slot::Length:
    case poly::Slot::RowLength: return kLayoutOf<poly::device::usize>;
  }
  internal_error("unknown slot");
}

/// Returns where they end, if they start at `total`.
std::uint64_t lay_out_slots(const ir::KernelParam& param, std::uint64_t total) {
  for (const poly::Slot slot : properties_of(param.kind).slots) {
    const auto [bytes, align] = layout_of_slot(slot, param.element);
    if (bytes != 0) total = saturating_sum(total, (align - total % align) % align + bytes);
  }
  for (const ir::KernelParam& field : param.fields) total = lay_out_slots(field, total);
  return total;
}

}  // namespace

std::uint64_t frame_size(const ir::Function& function) {
  std::vector<bool> is_addressed(function.locals.size());
  ir::for_each_expr_in(function.body, [&](const ir::Expr& expr) {
    if (expr.op != Op::Ref && expr.op != Op::Index) return;
    if (const auto owner = ir::owner_of(expr.operands[0])) is_addressed[*owner] = true;
  });

  std::uint64_t total = 0;
  std::uint64_t largest = 0;
  for (std::size_t id = 1; id < function.locals.size(); ++id) {
    const ir::Local& local = function.locals[id];
    if (!local.name.empty() || is_addressed[id]) total = saturating_sum(total, size_of(local.type));
    largest = std::max(largest, size_of(local.type));
  }
  return std::max(total, largest);
}

void check_unrolling(const ir::Function& function, Diagnostics& diagnostics) {
  CopyCounter counter;
  counter.count(function.body, 1);
  if (counter.culprit() == nullptr) return;
  diagnostics
      .error(codes::kUnrolledTooFar, counter.culprit()->span,
             "unrolling this loop passes the limit of 65,536 unrolled copies in a function")
      .note("the counts of nested loops multiply, and those of neighbouring loops add up")
      .help("take `#[unroll]` off this loop, or off one around it");
}

bool check_kernel_arguments(const ir::Function& kernel, std::span<const ir::KernelParam> params,
                            Diagnostics& diagnostics) {
  std::uint64_t total = sizeof(poly::device::Launch);
  std::uint64_t largest = 0;
  const ir::Local* culprit = nullptr;
  for (std::size_t i = 0; i < params.size(); ++i) {
    const ir::Local& param = kernel.locals[i + 1];
    const std::uint64_t size = lay_out_slots(params[i], 0);
    total = lay_out_slots(params[i], total);
    if (size > largest) {
      largest = size;
      culprit = &param;
    }
  }
  if (std::ranges::any_of(params,
                          [](const ir::KernelParam& param) { return properties_of(param.kind).is_per_cell(); })) {
    const auto [bytes, align] = kLayoutOf<poly::device::Walk>;
    total = saturating_sum(total, (align - total % align) % align + bytes);
  }
  if (total <= kMaxKernelArguments) return true;
  diagnostics
      .error(codes::kArgumentsTooLarge, culprit->span,
             "the arguments of kernel `{}` take {} bytes, past CUDA's limit of 32,764", kernel.name, total)
      .caret(fmt::format("{} takes {} bytes", culprit->name.empty() ? "this" : "`" + culprit->name + "`", largest))
      .help("keep a large value in device memory, and take it as `&[T]` or `&Scalar<T>`");
  return false;
}

}  // namespace polyc::instantiate
