// Roots and calls.
#include <algorithm>
#include <ranges>
#include <utility>

#include "base/ir/build.h"
#include "middle/ranges/walker.h"

namespace polyc::middle::ranges {
namespace {

// A function is walked for its callers until that has cost this many times its size, and some more if it is small.
constexpr std::size_t kWalksOfAnyFunction = 8;
constexpr std::size_t kWalksOfSmallFunction = 128;
constexpr std::size_t kSmallFunctionBudget = 2048;

std::size_t budget_for(std::size_t size) {
  return std::min(kWalksOfSmallFunction * size, kSmallFunctionBudget + kWalksOfAnyFunction * size);
}

/// Each variant has its own constants, so it is walked alone where that is affordable.
bool is_walked_by_variant(const ir::Function& function, std::size_t size) {
  return ir::takes_variant(function) && !function.variants.empty() &&
         function.variants.size() * size <= budget_for(size);
}

}  // namespace

Walker::Walker(SharedState& shared)
    : shared_(shared),
      arithmetic_(known_),
      objects_(known_, shared.summary, shared.types,
               shared.lengths == Lengths::Compact ? kMaxCompactLength : kUnbounded) {}

Walker::Frame Walker::new_frame(const ir::Function& function) const {
  return {.function = function,
          .summary = shared_.summary.of(function),
          .locals = std::vector<Object*>(function.locals.size()),
          .entry = known_.mark()};
}

std::vector<Object*> Walker::any_arguments(const ir::Function& function, const ir::Kernel* kernel) {
  std::vector<Object*> arguments;
  for (ir::LocalId id = 1; id <= function.param_count; ++id) {
    const Type type = function.locals[id].type;
    const bool is_space = kernel != nullptr && kernel->params[id - 1].kind == ParamKind::Space;
    arguments.push_back(is_space ? real_cell(type) : objects_.unknown(type));
  }
  return arguments;
}

void Walker::walk_root(const ir::Function& function, const ir::Kernel* kernel) {
  std::vector<Object*> arguments = any_arguments(function, kernel);
  if (kernel != nullptr) {
    Edges edges(*kernel, arguments, objects_, known_);
    if (shared_.lengths == Lengths::Compact) edges.assume_grids_at_most(kMaxCompactLength);
    if (kernel->interior && kernel->interior->function == &function) edges.assume_inside(*kernel->interior);
  }
  enter(function, std::move(arguments));
}

ir::Interior Walker::survey_edges(const ir::Function& function, const ir::Kernel& kernel) {
  std::vector<Object*> arguments = any_arguments(function, &kernel);
  Edges edges(kernel, arguments, objects_, known_);
  edges.begin_survey();
  survey_ = &edges;
  enter(function, std::move(arguments));
  survey_ = nullptr;
  return edges.surveyed();
}

Object* Walker::real_cell(Type space_reference) {
  Object* reference = objects_.unknown(space_reference);
  Object* space = objects_.pointee(reference);
  const std::vector<RecordField>& fields = space->type->record->cases[0].fields;
  const Wide most = shared_.lengths == Lengths::Compact ? kMaxCompactLength : values_of(fields[0].type).high;
  const auto field = [&](std::string_view name) {
    const auto position = std::ranges::find(fields, name, &RecordField::name) - fields.begin();
    const Form form = objects_.part(space, {.field = static_cast<std::uint64_t>(position)})->number;
    known_.assume(at_most(form, most));
    return form;
  };
  const Form width = field("width");
  const Form height = field("height");
  const Form depth = field("depth");
  const Form z = field("z");
  const Form y = field("y");
  const Form x = field("x");
  const Form index = field("index");
  const Form cells = width * height * depth;
  known_.assume({below(x, width), below(y, height), below(z, depth), at_most(cells, most),
                 at_most(width * height, cells), below(index, cells), below(index, most),
                 at_most(y * width + x, index)});
  return reference;
}

LoopConditions Walker::find_conditions(const ir::Function& function, const ir::Stmt& loop,
                                       std::span<const ir::Stmt* const> lead_in) {
  LoopConditions conditions;
  Frame frame = new_frame(function);
  frame.names_inputs = frame.is_copyable = true;
  frame_ = &frame;
  const Mark before = mark();
  if (std::ranges::all_of(lead_in, [&](const ir::Stmt* stmt) { return walk(*stmt); })) {
    proposals_ = &conditions;
    walk(loop);
  }
  rewind(before);
  for (const Form& form : conditions.forms) {
    for (const Term& term : form.terms()) {
      for (const Symbol symbol : term.product) {
        if (symbol != 0) conditions.names.try_emplace(symbol, *known_[symbol].name, known_[symbol].range);
      }
    }
  }
  frame_ = nullptr;
  proposals_ = nullptr;
  return conditions;
}

Form Walker::variant_number(const std::string& name) {
  return variant_numbers_.try_emplace(name, variant_numbers_.size()).first->second;
}

Object* Walker::call(const ir::Expr& expr) {
  const bool is_outermost = outermost_ == &expr;
  const ir::Function& callee = *expr.function;
  std::vector<Object*> arguments;
  for (const ir::Expr& operand : expr.operands) arguments.push_back(value(operand));
  if (!may_enter(callee)) {
    if (shared_.summary.writes_memory(callee)) objects_.forget_memory();
    return objects_.unknown(callee.result_type());
  }
  const Constraints::Mark before = known_.mark();
  Object* result = enter(callee, std::move(arguments));
  // C++ may evaluate the operands beside a call first, so they can't rely on its checks.
  if (!is_outermost) known_.rewind(before);
  return result;
}

bool Walker::may_enter(const ir::Function& callee) {
  const std::size_t size = shared_.summary.of(callee).size;
  if (shared_.spent[&callee] < budget_for(size)) return true;
  shared_.open.insert(&callee);
  return false;
}

Object* Walker::enter(const ir::Function& callee, std::vector<Object*> arguments) {
  Frame frame = new_frame(callee);
  Frame* const caller = std::exchange(frame_, &frame);
  frame.is_copyable = caller != nullptr && caller->is_copyable && frame.summary.has_copyable_check;
  for (ir::LocalId id = 1; id <= callee.param_count; ++id) {
    const bool is_known = shared_.summary.is_tracked(callee, id) && !arguments[id - 1]->type->is(TypeKind::Never);
    if (is_known) frame.locals[id] = arguments[id - 1];
  }
  const auto walk_body = [&] {
    shared_.spent[&callee] += frame.summary.size;
    if (walk(callee.body)) frame.returns.push_back({known_.since(frame.entry), objects_.unknown(callee.result_type())});
  };

  const Mark entry = mark();
  if (is_walked_by_variant(callee, frame.summary.size)) {
    const Form running = read(1)->number;
    for (const std::string& variant : callee.variants) {
      const Form one = variant_number(variant);
      if (known_.assume_equal(running, one)) {
        set(1, objects_.of_number(callee.locals[1].type, one));
        walk_body();
      }
      rewind(entry);
    }
  } else {
    walk_body();
    rewind(entry);
  }
  frame_ = caller;
  if (frame.returns.size() == 1) known_.assume(*frame.returns[0].facts);
  return merge_arrivals(callee.result_type(), frame.returns);
}

Object* Walker::merge_arrivals(Type type, const std::vector<Arrival>& arrivals) {
  if (arrivals.empty()) return objects_.unknown(type);
  Object* merged = objects_.merge(type, arrivals);
  objects_.bound_merged();
  return merged->type->is(TypeKind::Never) ? objects_.unknown(type) : merged;
}

}  // namespace polyc::middle::ranges
