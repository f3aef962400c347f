#include "front/instantiate/call_graph.h"

#include <algorithm>
#include <map>
#include <span>
#include <string>
#include <utility>

#include "base/ir/build.h"
#include "front/instantiate/codes.h"
#include "front/instantiate/context.h"
#include "front/instantiate/footprint.h"
#include "front/instantiate/limits.h"
#include "front/syntax/items.h"

namespace polyc::instantiate {
namespace {

/// A longer cycle is shown by its start and its end.
constexpr std::size_t kMaxShownCalls = 8;

std::string quoted_name(const ir::Function& function) {
  const auto* declared = function.source.def->as<FnDef>();
  if (declared == nullptr || !declared->is_poly()) return fmt::format("`{}`", function.name);
  return fmt::format("`{}::[{}]`", function.name, declared->variants[function.source.variant]);
}

}  // namespace

struct CallGraph::Visit {
  const ir::Function* function = nullptr;
  std::vector<Call> calls;
  std::size_t next = 0;
  bool is_sound = true;

  Span current_call() const { return calls[next - 1].span; }
};

/// The calls from the root to the function being visited. It is no recursion, since a chain of calls has no limit.
struct CallGraph::Path {
  bool is_generic = false;
  std::vector<Visit> visits;
  std::unordered_map<const ir::Function*, std::size_t> positions;
  std::map<std::pair<const Def*, VariantIndex>, std::uint32_t> instance_counts;

  /// The last call that the user wrote.
  Span blame() const {
    const auto found = std::find_if(visits.rbegin(), visits.rend(),
                                    [](const Visit& visit) { return !visit.function->source.def->is_library; });
    return (found == visits.rend() ? visits.back() : *found).current_call();
  }
};

bool CallGraph::complete(const ir::Function& root) {
  Path path;
  walk(root, path);
  return finished_.at(&root).is_sound;
}

void CallGraph::check_generic(const Instance& root) {
  Path path;
  path.is_generic = true;
  if (const ir::Function* body = generic_callee(root)) walk(*body, path);
}

void CallGraph::walk(const ir::Function& root, Path& path) {
  if (!finished_.contains(&root)) enter(root, path);
  while (!path.visits.empty()) {
    Visit& visit = path.visits.back();
    if (visit.next == visit.calls.size()) {
      leave(path);
      continue;
    }
    const ir::Function& callee = *visit.calls[visit.next++].callee;
    if (finished_.contains(&callee)) continue;
    if (path.positions.contains(&callee)) {
      report_recursion(callee, path);
    } else if (!descend(callee, path)) {
      // A growing chain that branches has no end of other paths to the same limit, so they are not tried.
      while (!path.visits.empty()) leave(path);
    }
  }
}

bool CallGraph::descend(const ir::Function& callee, Path& path) {
  const std::uint32_t depth = path.instance_counts[{callee.source.def, callee.source.variant}];
  if (depth == kMaxInstantiationDepth) {
    if (reported_.insert(callee.source.def).second) report_too_deep(context_.diagnostics(), callee, path.blame());
    return false;
  }
  if (!path.is_generic && ++instance_totals_[callee.source.def] > kMaxInstancesOfItem) {
    if (reported_.insert(callee.source.def).second) {
      context_.diagnostics().error(codes::kInstantiationTooDeep, path.blame(),
                                   "generic instantiation of `{}` passes the limit of 16,384 instances", callee.name);
    }
    return false;
  }
  enter(callee, path);
  return path.visits.back().is_sound || depth == 0;
}

void CallGraph::enter(const ir::Function& function, Path& path) {
  Visit visit = {&function};
  visit.is_sound = path.is_generic || context_.instances.define(function) == Instances::Status::Defined;
  if (visit.is_sound) {
    ir::for_each_stmt(function.body, [&](const ir::Stmt& stmt) {
      for (const ir::Expr& value : stmt.operands) {
        if (value.op != ir::Op::Call) continue;
        const ir::Function* callee = path.is_generic ? generic_callee(*value.instance) : value.function;
        if (callee != nullptr) visit.calls.push_back({callee, stmt.span});
      }
    });
  }
  if (visit.is_sound && !path.is_generic) {
    const Diagnostics::VariantScope scope(
        context_.diagnostics(), context_.items().variant_context(*function.source.def, function.source.variant));
    check_unrolling(function, context_.diagnostics());
  }
  path.positions[&function] = path.visits.size();
  ++path.instance_counts[{function.source.def, function.source.variant}];
  path.visits.push_back(std::move(visit));
}

const ir::Function* CallGraph::generic_callee(const Instance& callee) const {
  const auto* function = callee.def->as<FnDef>();
  if (function == nullptr || function->is_library || function->parent->kind == DefKind::Trait) return nullptr;
  if (function->syntax == nullptr || function->syntax->body == nullptr) return nullptr;
  const Lowered* lowered = context_.lowering.lower(*function, callee.variant);
  return lowered != nullptr ? &lowered->function : nullptr;
}

void CallGraph::leave(Path& path) {
  const Visit& visit = path.visits.back();
  Node node = {.is_sound = visit.is_sound};
  for (const Call& call : visit.calls) {
    const auto callee = finished_.find(call.callee);
    if (callee == finished_.end() || !callee->second.is_sound) {
      node.is_sound = false;
    } else if (callee->second.stack_size > node.stack_size) {
      node.stack_size = callee->second.stack_size;
      node.heaviest_callee = call.callee;
    }
  }
  if (node.is_sound && !path.is_generic) node.stack_size = saturating_sum(node.stack_size, frame_size(*visit.function));
  finished_[visit.function] = node;
  path.positions.erase(visit.function);
  --path.instance_counts[{visit.function->source.def, visit.function->source.variant}];
  path.visits.pop_back();
}

void CallGraph::report_recursion(const ir::Function& repeated, const Path& path) {
  const auto cycle = std::span(path.visits).subspan(path.positions.at(&repeated));
  const auto first =
      std::ranges::find_if(cycle, [](const Visit& visit) { return !visit.function->source.def->is_library; });
  const ir::Function& subject = first == cycle.end() ? repeated : *first->function;
  if (!reported_.insert(subject.source.def).second) return;

  const Span blamed = path.blame();
  const Diagnostics::VariantScope scope(context_.diagnostics(), std::nullopt);
  Diagnostic& error = context_.diagnostics().error(codes::kRecursion, blamed,
                                                   "recursion is not supported: {} calls itself", quoted_name(subject));
  error.caret("this call closes the cycle");
  std::string shown;
  for (std::size_t i = 0; i < cycle.size(); ++i) {
    if (i >= kMaxShownCalls && i + 1 < cycle.size()) {
      if (i == kMaxShownCalls) shown += "... -> ";
      continue;
    }
    const ir::Function& caller = *cycle[i].function;
    shown += quoted_name(caller) + " -> ";
    if (!caller.source.def->is_library && cycle[i].current_call() != blamed) {
      const ir::Function& callee = i + 1 < cycle.size() ? *cycle[i + 1].function : repeated;
      error.label(cycle[i].current_call(), fmt::format("{} calls {}", quoted_name(caller), quoted_name(callee)));
    }
  }
  error.note(fmt::format("the cycle is {}{}", shown, quoted_name(repeated)))
      .help("write a loop, with an array as its stack if it needs one");
}

void CallGraph::check_kernel_locals(const ir::Function& kernel) const {
  const std::uint64_t total = finished_.at(&kernel).stack_size;
  if (total <= kLargeKernelLocals) return;
  Diagnostics& diagnostics = context_.diagnostics();
  const Span span = kernel.source.def->span;
  Diagnostic& found =
      total > kMaxKernelLocals
          ? diagnostics.error(codes::kTooManyLocals, span,
                              "the locals of kernel `{}` take {} bytes, past the limit of {} KiB", kernel.name, total,
                              kMaxKernelLocals >> 10)
          : diagnostics
                .warning(codes::kLargeLocals, span,
                         "the locals of kernel `{}` take {} KiB, so a launch may take {} GiB of a GPU's memory",
                         kernel.name, total >> 10, total * kResidentThreads >> 30)
                .note(
                    "however few the cells, CUDA makes room for every thread that the card can hold; this is for an "
                    "H100");

  const ir::Local* largest = nullptr;
  for (const ir::Function* function = &kernel; function != nullptr; function = finished_.at(function).heaviest_callee) {
    for (const ir::Local& local : function->locals) {
      if (function->source.def->is_library || local.name.empty()) continue;
      if (largest == nullptr || size_of(local.type) > size_of(largest->type)) largest = &local;
    }
  }
  if (largest != nullptr) found.label(largest->span, fmt::format("this takes {} bytes", size_of(largest->type)));
  found.note("the locals of the functions that it calls count too")
      .help("keep large arrays in a buffer, and give each cell its part with `#[row]`");
}

void report_too_deep(Diagnostics& diagnostics, const ir::Function& instance, Span used_at) {
  diagnostics
      .error(codes::kInstantiationTooDeep, used_at, "generic instantiation of `{}` passes the limit of {} deep",
             instance.name, kMaxInstantiationDepth)
      .note("each instance needs another with new arguments, which is recursion without an end");
}

}  // namespace polyc::instantiate
