#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <string_view>
#include <unordered_set>
#include <utility>

#include "base/ir/build.h"
#include "base/ir/calls.h"
#include "base/ir/effects.h"
#include "base/model/foreign.h"
#include "middle/analysis/costs.h"
#include "middle/analysis/flatten.h"
#include "middle/combine/uses.h"
#include "middle/cut/waiting.h"
#include "middle/passes.h"
#include "middle/simplify/passes.h"

namespace polyc::middle {
namespace combine {
namespace {

/// Of all the kernel's buffers together.
constexpr std::uint64_t kMostInRegisters = 16;
/// Each takes room on a CPU thread's stack.
constexpr std::size_t kMostCopied = 4;
/// In a buffer with no more counters than this, the lanes of a warp often meet.
constexpr std::uint64_t kFewCounters = 128;

bool calls_foreign_code(const ir::Function& function) {
  std::unordered_set<const ir::Function*> visited;
  return std::ranges::any_of(ir::callees_first(function, visited),
                             [](const ir::Function* callee) { return as_foreign(callee->source.def) != nullptr; });
}

bool adds_one(const Use& use) {
  const ir::Expr& operation = *use.operation;
  const ir::Expr& amount = operation.operands[1];
  return operation.is(ir::Intrinsic::atomic_add) && amount.type->is_integer() && amount.op == ir::Op::Constant &&
         amount.bits() == 1;
}

/// One for each of the first elements, if the uses reach at most `most` and agree on each.
std::vector<std::optional<ir::Intrinsic>> updates_by_element(const std::vector<Use>& uses, std::uint64_t most) {
  std::vector<std::optional<ir::Intrinsic>> updates;
  for (const Use& use : uses) {
    if (!use.elements || use.elements->most >= most) return {};
    updates.resize(std::max<std::size_t>(updates.size(), use.elements->most + 1));
    const ir::Intrinsic update = use.operation->intrinsic();
    for (std::uint64_t at = use.elements->least; at <= use.elements->most; ++at) {
      if (std::exchange(updates[at], update).value_or(update) != update) return {};
    }
  }
  return updates;
}

/// After the other parameters.
class Combiner {
 public:
  Combiner(ir::Kernel& kernel, ir::Module& module, Types& types)
      : kernel_(kernel), combined_(kernel.combined), module_(module), types_(types) {}

  void run() {
    if (calls_foreign_code(*kernel_.function)) return refuse_all("the kernel calls a function in another language");
    if (cut::may_wait_for_other_cells(*kernel_.function))
      return refuse_all("a loop of the kernel may wait on an atomic");
    std::optional<ir::Function> flat = with_atomics_written_out(kernel_, types_);
    if (!flat) return refuse_all("the kernel is too long");
    const Uses uses = find_uses(*flat);
    if (uses.has_fence) return refuse_all("the kernel has a fence, or an ordering other than `Relaxed`");

    ir::Function for_cpu = *flat;
    for (const auto& [param, of_param] : uses.of_param) judge(param, of_param);
    if (has_changed_) kernel_.function = add(std::move(*flat));
    if (combined_.buffers.empty()) return;
    combined_.cost = Costs().of(for_cpu).alike;
    combined_.has_loops = ir::CallEffects().of(for_cpu).has(ir::Effect::Loops);
    mark_own_updates(for_cpu);
    for_cpu.name += " combined";
    combined_.on_cpu = add(std::move(for_cpu));
  }

 private:
  const ir::Function* add(ir::Function function) {
    return module_.functions.emplace_back(std::make_unique<ir::Function>(std::move(function))).get();
  }

  /// Otherwise it runs code that was made from that earlier.
  bool gpu_runs_function() const { return !kernel_.cut && kernel_.together == nullptr; }

  void refuse_all(std::string_view reason) {
    combined_.verdicts.push_back(fmt::format("not combined, because {}", reason));
  }

  void refuse(std::size_t param, std::string_view reason) {
    combined_.verdicts.push_back(fmt::format("`{}` is not combined, because {}", kernel_.params[param].name, reason));
  }

  void judge(std::size_t param, const std::vector<Use>& uses) {
    if (kernel_.params[param].is_record()) return refuse(param, "it is a grid or a struct");
    const auto depends_on_order = [](const Use& use) {
      return ir::info_of(use.operation->intrinsic()).depends_on_order;
    };
    if (std::ranges::any_of(uses, depends_on_order)) return refuse(param, "the kernel loads it, or stores in it");
    if (std::ranges::any_of(uses, &Use::is_result_used)) return judge_counters(param, uses);
    if (std::ranges::any_of(uses, &Use::may_be_of_another))
      return refuse(param, "one update may be of several buffers");

    if (auto updates = updates_by_element(uses, free_registers_); !updates.empty()) {
      free_registers_ -= updates.size();
      combined_.buffers.push_back({param, true, std::move(updates)});
      return;
    }
    const ir::Intrinsic update = uses.front().operation->intrinsic();
    if (!std::ranges::all_of(uses, [&](const Use& use) { return use.operation->is(update); })) {
      return refuse(param, "an element may get two kinds of update");
    }
    if (copied_++ >= kMostCopied) return refuse(param, "four other buffers are");
    combined_.buffers.push_back({param, false, {update}, std::ranges::all_of(uses, adds_one)});
    const Type element = kernel_.params[param].element;
    if (update != ir::Intrinsic::atomic_add || !element->is_integer() || element->bits() != 64 || !gpu_runs_function())
      return;
    for (const Use& use : uses) use.operation->set_intrinsic(ir::Intrinsic::atomic_add_in_halves);
    has_changed_ = true;
  }

  /// ptxas combines a constant that is added to one place, and so that is left to it.
  void judge_counters(std::size_t param, const std::vector<Use>& uses) {
    bool is_any_combined = false;
    for (const Use& use : uses) {
      ir::Expr& operation = *use.operation;
      if (!operation.is(ir::Intrinsic::atomic_add) || !operation.type->is_integer() || use.slice == nullptr) continue;
      const bool is_left =
          use.elements && use.elements->least == use.elements->most && operation.operands[1].op == ir::Op::Constant;
      is_any_combined = is_any_combined || is_left || gpu_runs_function();
      if (is_left || !gpu_runs_function()) continue;
      ir::Expr is_crowded = use.elements ? ir::constant(types_.boolean(), 1) : has_few_counters(*use.slice);
      operation.operands.push_back(std::move(is_crowded));
      operation.set_intrinsic(ir::Intrinsic::atomic_add_in_warp);
      has_changed_ = true;
    }
    if (!is_any_combined) return refuse(param, "the kernel uses what an update gives back");
    combined_.verdicts.push_back(
        fmt::format("`{}` is added to once for each warp, if it has at most {} counters or the index is a constant",
                    kernel_.params[param].name, kFewCounters));
  }

  ir::Expr has_few_counters(const ir::Expr& slice) const {
    const Type usize = types_.simple(TypeKind::Usize);
    return ir::make(ir::Op::Le, types_.boolean(),
                    {ir::make(ir::Op::Length, usize, {ir::deref(slice)}), ir::constant(usize, kFewCounters)});
  }

  void mark_own_updates(ir::Function& function) const {
    std::vector<ir::Local> flags;
    for (const ir::CombinedBuffer& buffer : combined_.buffers) {
      if (!buffer.is_in_registers) flags.push_back({kernel_.params[buffer.param].name + "_is_own", types_.boolean()});
    }
    ir::LocalId next_flag = function.param_count + 1;
    const auto first_flag = static_cast<ir::LocalId>(function.locals.size());
    function.locals.insert(function.locals.end(), flags.begin(), flags.end());
    make_parameters(function, first_flag, static_cast<std::uint32_t>(flags.size()), next_flag);
    const Uses uses = find_uses(function);
    for (const ir::CombinedBuffer& buffer : combined_.buffers) {
      const ir::Expr is_own =
          buffer.is_in_registers ? ir::constant(types_.boolean(), 1) : ir::local(function, next_flag++);
      for (const Use& use : uses.of_param.at(buffer.param)) use.operation->operands.push_back(is_own);
    }
  }

  ir::Kernel& kernel_;
  ir::Combined& combined_;
  ir::Module& module_;
  Types& types_;
  std::uint64_t free_registers_ = kMostInRegisters;
  std::size_t copied_ = 0;
  bool has_changed_ = false;  ///< An operation of the written-out function, which then replaces the kernel's.
};

}  // namespace
}  // namespace combine

void combine_atomics(ir::Module& module, Types& types) {
  bool has_changed = false;
  for (ir::Kernel* kernel : module.kernels_and_twins()) {
    if (!kernel->takes_atomics()) continue;
    combine::Combiner(*kernel, module, types).run();
    has_changed = true;
  }
  for (ir::Kernel& kernel : module.kernels) {
    if (kernel.twin != nullptr) kernel.twin->combined.on_cpu = nullptr;
  }
  if (has_changed) remove_unused_items(module);
}

}  // namespace polyc::middle
