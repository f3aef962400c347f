#include "middle/explain/row_walks.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <string_view>
#include <utility>

#include "base/ir/module.h"
#include "base/ir/queries.h"
#include "base/model/record.h"
#include "middle/analysis/costs.h"
#include "middle/analysis/inliner.h"

namespace polyc::explain {
namespace {

using ir::Expr;
using ir::Op;
using ir::Stmt;
using ir::StmtKind;

/// One thread does as well with fewer elements.
constexpr std::uint64_t kLeastLongWalk = 32;
constexpr std::uint64_t kBytesOfLoad = 32;

struct ParallelForm {
  std::string_view method;
  std::string_view form;
};

constexpr std::array kParallelForms = std::to_array<ParallelForm>({
    {"sum", "par_iter().sum()"},
    {"product", "par_iter().product()"},
    {"fold", "par_iter().map(…).reduce(identity, op)"},
    {"reduce", "par_iter().copied().reduce_with(op)"},
    {"for_each", "par_iter_mut().for_each(…)"},
    {"fill", "par_iter_mut().for_each(…)"},
    {"copy_from_slice", "par_iter_mut().zip(source).for_each(|(to, from)| *to = *from)"},
    {"min", "par_iter().min()"},
    {"max", "par_iter().max()"},
    {"min_by", "par_iter().min_by(…)"},
    {"max_by", "par_iter().max_by(…)"},
    {"min_by_key", "par_iter().min_by_key(…)"},
    {"max_by_key", "par_iter().max_by_key(…)"},
    {"any", "par_iter().any(…)"},
    {"all", "par_iter().all(…)"},
    {"contains", "par_iter().any(…)"},
});

/// How a number differs from one cell to the next.
enum class Spacing : std::uint8_t { Same, Near, Far };

/// What is known of a value. Of a struct, it is what is known of any field.
struct Lineage {
  /// The parameter whose elements it refers to, iterates over or counts.
  const ir::KernelParam* buffer = nullptr;
  /// For a `buffer`: of where those elements start.
  Spacing spacing = Spacing::Same;
  const Stmt* counts_with = nullptr;  ///< The loop whose counter is a term of it.
  bool is_short = false;              ///< A range with a small end, or an iterator over one.

  bool is_row() const { return buffer != nullptr && spacing == Spacing::Far; }
  auto operator<=>(const Lineage&) const = default;
};

Lineage combined(const Lineage& first, const Lineage& second) {
  const Stmt* loop = first.counts_with != nullptr ? first.counts_with : second.counts_with;
  if (first.buffer == nullptr && second.buffer == nullptr)
    return {nullptr, std::max(first.spacing, second.spacing), loop};
  const Lineage& kept = first.is_row() || second.buffer == nullptr ? first : second;
  return {kept.buffer, kept.spacing, loop};
}

Lineage of_element(Spacing place) { return {.spacing = place == Spacing::Same ? Spacing::Same : Spacing::Far}; }

bool is_small(const Expr& number) { return number.op == Op::Constant && number.bits() < kLeastLongWalk; }

std::string cost_of(const ir::KernelParam& buffer) {
  const std::uint64_t size = size_of(buffer.element);
  const std::string waste =
      size < kBytesOfLoad ? fmt::format(", each of {} bytes for the {} that it needs", kBytesOfLoad, size) : "";
  return fmt::format(
      "A warp's lanes then make 32 separate loads{}, and a launch of few rows leaves most of a GPU idle. Past some "
      "dozens of elements, that often takes ten times as long.",
      waste);
}

std::string advice_for(const ir::KernelParam& buffer, std::string_view form, bool adds_floats) {
  const std::string row = properties_of(buffer.kind).is_row() ? buffer.name : buffer.name + "[start..end]";
  const std::string_view usual =
      properties_of(buffer.kind).is_written() ? "par_iter_mut().for_each(…)" : "par_iter().map(…).reduce(identity, op)";
  const std::string offer = form.empty() ? fmt::format("If no round needs the one before, `{}.{}`", row, usual)
                                         : fmt::format("`{}.{}`", row, form);
  return fmt::format("{} from `poly::par` shares it among lanes.{}", offer,
                     adds_floats ? " Floats are then joined as a tree, so a sum or product rounds differently." : "");
}

class WalkFinder {
 public:
  void enter(const ir::Function& function, std::vector<Lineage> arguments) {
    if (std::ranges::all_of(arguments, [](const Lineage& each) { return each.buffer == nullptr; })) return;
    for (Lineage& argument : arguments) argument.counts_with = nullptr;
    if (!entered_.emplace(&function, arguments).second) return;
    arguments.insert(arguments.begin(), Lineage{});
    arguments.resize(function.locals.size());
    std::vector<Lineage> outer = std::exchange(locals_, std::move(arguments));
    walk(function.body, nullptr);
    locals_ = std::move(outer);
  }

  std::vector<RowWalk> take() && {
    std::vector<RowWalk> walks;
    walks.reserve(found_.size());
    for (auto& [span, walk] : found_) walks.push_back(std::move(walk));
    return walks;
  }

 private:
  void note(Span span, const ir::KernelParam& buffer, std::string_view form, bool adds_floats) {
    const bool is_row = properties_of(buffer.kind).is_row();
    const std::string label = fmt::format("one thread walks {}`{}`", is_row ? "" : "its part of ", buffer.name);
    found_.try_emplace(span, RowWalk{span, label, cost_of(buffer), advice_for(buffer, form, adds_floats)});
  }

  void note_loop(const Stmt& loop, const ir::KernelParam& buffer) {
    note(loop.span, buffer, "", !buffer.element->is_integer());
  }

  /// `loop` is the one whose body this is, if it has no counter.
  void walk(const ir::Block& block, const Stmt* loop) {
    for (const Stmt& stmt : block) {
      span_ = stmt.span;
      if (stmt.kind == StmtKind::Assign) {
        const Lineage value = of(stmt.value());
        of(stmt.target());
        if (const auto owner = ir::owner_of(stmt.target())) {
          locals_[*owner] = value.is_short ? value : combined(value, locals_[*owner]);
        }
      } else if (stmt.kind == StmtKind::For) {
        enter_for(stmt);
      } else if (stmt.kind == StmtKind::Evaluate || (stmt.kind == StmtKind::Return && !stmt.operands.empty())) {
        of(stmt.value());
      } else if (loop != nullptr && stmt.kind == StmtKind::If && may_end_loop(stmt)) {
        if (const Lineage test = of(stmt.condition()); test.is_row()) note_loop(*loop, *test.buffer);
      }
      if (ir::info_of(stmt.kind).reports) continue;
      for (const ir::Arm& arm : stmt.arms) walk(arm.body, stmt.kind == StmtKind::Loop ? &stmt : nullptr);
    }
  }

  static bool may_end_loop(const Stmt& branch) {
    return std::ranges::any_of(
        branch.arms, [](const ir::Arm& arm) { return arm.body.size() == 1 && arm.body[0].kind == StmtKind::Break; });
  }

  void enter_for(const Stmt& loop) {
    if (const Lineage end = of(loop.end()); end.is_row()) note_loop(loop, *end.buffer);
    const bool is_long = middle::counted_rounds(loop).value_or(kLeastLongWalk) >= kLeastLongWalk;
    locals_[loop.counter().local_id()] = {nullptr, of(loop.start()).spacing, is_long ? &loop : nullptr};
  }

  Lineage of(const Expr& expr) {
    if (expr.op == Op::Local) return locals_[expr.local_id()];
    std::vector<Lineage> operands;
    operands.reserve(expr.operands.size());
    Lineage all;
    for (const Expr& operand : expr.operands) all = combined(all, operands.emplace_back(of(operand)));
    switch (expr.op) {
      case Op::Call: return of_call(expr, std::move(operands), all);
      case Op::Index: return of_index(operands[0], operands[1]);
      case Op::Element: return of_element(all.spacing);
      case Op::Subslice:
        if (is_small(expr.end()) && !expr.is_rest()) return of_element(all.spacing);
        return {operands[0].buffer, std::max(operands[0].spacing, operands[1].spacing)};
      case Op::Field:
        return expr.base().type->is(TypeKind::Record) && expr.base().type->record->is_enum() ? of_element(all.spacing)
                                                                                             : all;
      case Op::Mul: {
        const Spacing spacing = std::max(operands[0].spacing, operands[1].spacing);
        return is_small(expr.left()) || is_small(expr.right()) ? Lineage{.spacing = spacing} : of_element(spacing);
      }
      case Op::Rem: return {};
      case Op::Aggregate:
        return operands.size() == 2 && std::ranges::all_of(expr.operands, is_small) ? Lineage{.is_short = true} : all;
      default: return all;
    }
  }

  Lineage of_index(const Lineage& slice, const Lineage& index) {
    const Spacing spacing = std::max(slice.spacing, index.spacing);
    if (slice.buffer != nullptr && index.counts_with != nullptr && spacing == Spacing::Far) {
      note_loop(*index.counts_with, *slice.buffer);
    }
    return of_element(spacing);
  }

  Lineage of_call(const Expr& call, std::vector<Lineage> arguments, const Lineage& all) {
    const ir::Function& callee = *call.function;
    if (!middle::is_supplied(callee)) {
      if (callee.source.def != nullptr && callee.source.def->kind == DefKind::Fn) enter(callee, std::move(arguments));
      return {.spacing = all.spacing};
    }
    const std::string_view name = callee.source.def->name;
    const bool is_limit = (name == "min" || name == "take") && arguments.size() == 2;
    if (is_limit && !std::ranges::any_of(call.operands, is_small)) return all;
    if (is_limit || name == "item" || name.starts_with("par_") ||
        qualified_name(*callee.source.def).starts_with("poly::par::")) {
      return of_element(all.spacing);
    }
    const auto* known = std::ranges::find(kParallelForms, name, &ParallelForm::method);
    if (known == kParallelForms.end() || call.operands[0].type->is_scalar()) {
      // What an adapter's closure captures changes neither its buffer nor its length.
      const bool is_adapter =
          !arguments.empty() && (arguments[0].buffer != nullptr || arguments[0].is_short) && name != "zip";
      return is_adapter ? arguments[0] : all;
    }
    if (arguments[0].is_row()) {
      const bool joins = name == "sum" || name == "product" || name == "fold" || name == "reduce";
      note(call.span != Span{} ? call.span : span_, *arguments[0].buffer, known->form,
           joins && !call.type->is_integer());
    }
    return of_element(all.spacing);
  }

  std::vector<Lineage> locals_;
  Span span_;  ///< Of the current statement.
  std::set<std::pair<const ir::Function*, std::vector<Lineage>>> entered_;
  std::map<Span, RowWalk> found_;
};

}  // namespace

std::vector<RowWalk> find_row_walks(const ir::Kernel& kernel) {
  std::vector<Lineage> arguments;
  for (const ir::KernelParam& param : kernel.params) {
    const bool is_slice = kernel.function->locals[arguments.size() + 1].type->is_slice_ref();
    const Spacing spacing = properties_of(param.kind).differs_by_cell() ? Spacing::Far : Spacing::Same;
    arguments.push_back({is_slice ? &param : nullptr, param.kind == ParamKind::Space ? Spacing::Near : spacing});
  }
  WalkFinder finder;
  finder.enter(*kernel.function, std::move(arguments));
  return std::move(finder).take();
}

}  // namespace polyc::explain
