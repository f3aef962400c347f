#include "front/instantiate/interpreter.h"

#include <algorithm>
#include <array>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/ir/arithmetic.h"
#include "base/support/internal_error.h"
#include "front/instantiate/abandoned.h"
#include "front/instantiate/codes.h"
#include "front/instantiate/context.h"
#include "front/instantiate/faults.h"
#include "front/instantiate/interpreter_memory.h"
#include "front/instantiate/limits.h"

namespace polyc::instantiate {
namespace {

using ir::Expr;
using ir::Op;
using ir::Stmt;
using ir::StmtKind;
using Address = InterpreterMemory::Address;

constexpr std::uint64_t kWord = InterpreterMemory::kWord;

class Interpreter {
 public:
  Interpreter(Context& context, const ir::Function& constant, Span used_at)
      : context_(context), constant_(constant), used_at_(used_at) {}

  std::optional<Value> run() {
    try {
      frames_.push_back(open_frame(constant_));
      execute(constant_.body);
      return memory_.read(frames_.back().base, constant_.result_type());
    } catch (const OutOfSteps&) {
      report(codes::kTooManySteps, "it passes the limit of 10 million steps of constant evaluation")
          .help("look for a loop that never ends, or compute the value in a kernel");
    } catch (const Abandoned&) {
      return std::nullopt;
    }
    return std::nullopt;
  }

 private:
  struct Layout {
    std::vector<std::uint64_t> offsets;  ///< By local, and then the end of the last.
    std::uint64_t size = 0;
    bool is_running = false;
  };
  struct Frame {
    const ir::Function* function = nullptr;
    Layout* layout = nullptr;
    Address base = 0;
    Span at;
  };
  /// `length` is for arrays and slices.
  struct Place {
    Address address = 0;
    std::uint64_t length = 0;
  };
  /// Null if control goes on to the next statement; else the `Break`, `Continue` or `Return` that is under way.
  using Jump = const Stmt*;

  // Errors

  Diagnostic& report(Code code, const std::string& reason) {
    const bool is_own = !constant_.source.def->is_library && !frames_.empty();
    const Span span = is_own ? frames_.front().at : used_at_;
    const bool is_named = constant_.source.def->kind == DefKind::Const && !constant_.name.empty();
    const std::string subject = is_named ? fmt::format("`{}`", constant_.name) : "this constant";
    Diagnostic& error = context_.diagnostics().error(code, span, "evaluation of {} failed: {}", subject, reason);
    const auto innermost = std::find_if(frames_.rbegin(), frames_.rend(),
                                        [](const Frame& frame) { return !frame.function->source.def->is_library; });
    if (innermost != frames_.rend() && innermost->at != span) {
      error.label(innermost->at, fmt::format("here, inside `{}`", innermost->function->name));
    }
    if (!constant_.source.args.empty() && used_at_ != span) {
      error.label(used_at_, "it fails with the generic arguments that it has here");
    }
    return error;
  }

  [[noreturn]] void fault(const std::string& message) {
    report(codes::kConstantFaults, message);
    throw Abandoned();
  }

  // Calls

  Frame open_frame(const ir::Function& function) {
    Layout& layout = layouts_[&function];
    if (layout.offsets.empty()) {
      for (const ir::Local& local : function.locals) {
        layout.offsets.push_back(layout.size);
        layout.size = saturating_sum(layout.size, size_of(local.type));
      }
      layout.offsets.push_back(layout.size);
    }
    return {&function, &layout, memory_.push(layout.size), function.span};
  }

  void require_body(const ir::Function& callee) {
    const Instances::Status status = context_.instances.define(callee);
    if (status == Instances::Status::InProgress) {
      report(codes::kConstantCycle, fmt::format("cycle detected: it calls `{}`, which needs its value", callee.name));
    }
    if (status != Instances::Status::Defined) throw Abandoned();
  }

  void call(Address to, const Expr& call) {
    const ir::Function& callee = *call.function;
    if (!layouts_.contains(&callee)) require_body(callee);
    if (callee.param_count != call.operands.size()) throw Abandoned();
    const Frame frame = open_frame(callee);
    std::uint32_t& depth = instance_counts_[callee.source.def];
    if (frame.layout->is_running || depth == kMaxInstantiationDepth) {
      context_.call_graph.complete(callee);  // Reports the recursion.
      throw Abandoned();
    }
    for (std::size_t i = 0; i < call.operands.size(); ++i) {
      compute(frame.base + frame.layout->offsets[i + 1], call.operands[i]);
    }

    memory_.spend(InterpreterMemory::kStep);
    frame.layout->is_running = true;
    ++depth;
    frames_.push_back(frame);
    execute(callee.body);
    frames_.pop_back();
    --depth;
    frame.layout->is_running = false;
    memory_.copy(to, frame.base, size_of(call.type));
    memory_.pop(frame.base);
  }

  // Places

  Address address_of(const Expr& local) const {
    return frames_.back().base + frames_.back().layout->offsets[local.local_id()];
  }

  std::uint64_t size_of_local(const Expr& local) const {
    const std::vector<std::uint64_t>& offsets = frames_.back().layout->offsets;
    return offsets[local.local_id() + 1] - offsets[local.local_id()];
  }

  Place place(const Expr& expr) {
    Place found = locate(expr);
    if (expr.type->is(TypeKind::Array)) found.length = expr.type->length()->number;
    return found;
  }

  Place locate(const Expr& expr) {
    if (expr.op == Op::Local) return {address_of(expr)};
    if (expr.op == Op::Global) return {memory_.address_of(*expr.global)};

    const Expr& base = expr.operands[0];
    if (expr.op == Op::Deref && !base.type->is_slice_ref()) return {word(base)};
    const Place whole = place(base);
    const auto element = [&](std::uint64_t index) { return whole.address + (index * size_of(base.type->element())); };
    const auto fault_unless = [&](bool is_inside) {
      if (!is_inside) fault("an unchecked access is out of bounds");
    };
    switch (expr.op) {
      case Op::Deref: return {memory_.load(whole.address, kWord), memory_.load(whole.address + kWord, kWord)};
      case Op::Field: return {whole.address + base.type->record->cases[expr.case_number()].fields[expr.field()].offset};
      case Op::Element: return {element(expr.is_from_end() ? whole.length - expr.position() : expr.position())};
      case Op::Index: {
        const std::uint64_t index = word(expr.index());
        fault_unless(index < whole.length);
        return {element(index)};
      }
      case Op::Subslice: {
        const std::uint64_t start = word(expr.start());
        const std::uint64_t end = word(expr.end());
        fault_unless(start <= end && end <= whole.length);
        return {element(start), end - start};
      }
      default: internal_error("a constant takes a value for a place");
    }
  }

  // Values

  /// Up to three scalar operands.
  struct Operands {
    std::array<TypedBits, 3> scalars;
    std::size_t count = 0;

    std::span<const TypedBits> all() const { return {scalars.data(), count}; }
  };

  Operands scalars(const std::vector<Expr>& operands) {
    Operands values;
    for (const Expr& operand : operands) values.scalars.at(values.count++) = {operand.type, word(operand)};
    return values;
  }

  /// The bits of a scalar, a thin reference, a `Text` or a `Variant`.
  std::uint64_t word(const Expr& expr) {
    if (expr.op == Op::Local) return memory_.load(address_of(expr), size_of_local(expr));
    if (expr.is_place()) return memory_.load(locate(expr).address, size_of(expr.type));
    switch (expr.op) {
      case Op::Constant: return expr.type->is_scalar() ? expr.bits() : number_of(expr);
      case Op::Zeroed: return 0;
      case Op::Ref: return locate(expr.operand()).address;
      case Op::Length: return place(expr.operand()).length;
      case Op::Tag: return memory_.load(locate(expr.operand()).address, size_of(expr.type));
      case Op::Cast: return ir::apply_cast(expr.operand().type, expr.type, word(expr.operand()));
      case Op::Intrinsic: return intrinsic(expr);
      default: return arithmetic(expr);
    }
  }

  /// Texts and variants are numbered as they are met.
  std::uint64_t number_of(const Expr& constant) {
    std::vector<std::string>& known = constant.type->is(TypeKind::Text) ? texts_ : variants_;
    const auto found = std::ranges::find(known, constant.text);
    if (found != known.end()) return found - known.begin();
    known.push_back(constant.text);
    return known.size() - 1;
  }

  std::uint64_t arithmetic(const Expr& expr) {
    const Expr& first = expr.operands.front();
    const Expr& last = expr.operands.back();
    const std::array operands = {TypedBits{first.type, word(first)}, TypedBits{last.type, word(last)}};
    if (const auto failure = overflow_failure(expr.op, operands); failure && forbids_overflow(expr)) fault(*failure);
    const auto& [left, right] = operands;
    if (&first == &last) return ir::apply_unary(expr.op, left.type, left.bits);
    return ir::apply_binary(expr.op, left.type, left.bits, right.bits);
  }

  /// As in Rust, overflow is an error in a constant's own body, and in the operators of the library's functions, such
  /// as
  /// `pow`. The program's `const fn` does what it does at run time.
  bool forbids_overflow(const Expr& operation) const {
    const Instance& owner = frames_.back().function->source;
    if (!owner.def->is_library) return owner.def->kind == DefKind::Const;
    return owner.def->kind == DefKind::Fn &&
           context_.lowering.lower(*owner.def, owner.variant)->operations.contains(operation.span);
  }

  std::uint64_t intrinsic(const Expr& expr) {
    const ir::Intrinsic which = expr.intrinsic();
    if (!ir::has_hidden_effects(which)) {
      const auto [first, second, third] = scalars(expr.operands).scalars;
      const std::array args = {first.bits, second.bits, third.bits};
      if (const auto result = ir::apply_intrinsic(which, first.type, args)) return *result;
    }
    fault(fmt::format("`{}` can only run on a device", ir::name_of(which)));
  }

  void compute(Address to, const Expr& value) {
    const std::uint64_t size = size_of(value.type);
    if (value.is_place()) {
      memory_.copy(to, locate(value).address, size);
    } else if (value.op == Op::Call) {
      call(to, value);
    } else if (value.op == Op::Zeroed) {
      memory_.clear(to, size);
    } else if (value.op == Op::Aggregate || value.op == Op::Repeat) {
      // The operands may be parts of what is being assigned.
      const Address scratch = memory_.push(size);
      build(scratch, value);
      memory_.copy(to, scratch, size);
      memory_.pop(scratch);
    } else if (value.type->is_slice_ref()) {
      const Expr& operand = value.operands[0];
      const Place slice =
          value.op == Op::Ref ? place(operand) : Place{word(operand), operand.type->pointee()->length()->number};
      memory_.store(to, kWord, slice.address);
      memory_.store(to + kWord, kWord, slice.length);
    } else {
      memory_.store(to, size, word(value));
    }
  }

  void build(Address to, const Expr& value) {
    memory_.spend(value.operands.size());
    if (value.type->is(TypeKind::Record)) {
      const Record& record = *value.type->record;
      const RecordCase& held = record.cases[value.case_number()];
      if (record.is_enum()) memory_.store(to, size_of(record.tag), held.tag);
      for (std::size_t i = 0; i < held.fields.size(); ++i) compute(to + held.fields[i].offset, value.operands[i]);
      return;
    }
    const std::uint64_t stride = size_of(value.type->element());
    const std::uint64_t size = size_of(value.type);
    if (size == 0) return;
    for (std::size_t i = 0; i < value.operands.size(); ++i) compute(to + (i * stride), value.operands[i]);
    if (value.op != Op::Repeat) return;
    for (std::uint64_t done = stride; done < size; done *= 2) memory_.copy(to + done, to, std::min(done, size - done));
  }

  // Statements

  Jump execute(const ir::Block& block) {
    for (const Stmt& stmt : block) {
      frames_.back().at = stmt.span;
      if (const Jump jump = execute(stmt)) return jump;
    }
    return nullptr;
  }

  bool is_part_of_a_step(const Stmt& stmt) const {
    if (stmt.kind != StmtKind::Assign) return stmt.kind != StmtKind::Loop && stmt.kind != StmtKind::For;
    const Expr& target = stmt.operands[0];
    return target.op == Op::Local && frames_.back().function->locals[target.local_id()].name.empty();
  }

  Jump execute(const Stmt& stmt) {
    memory_.spend(is_part_of_a_step(stmt) ? 1 : InterpreterMemory::kStep);
    switch (stmt.kind) {
      case StmtKind::Assign: assign(stmt.target(), stmt.value()); return nullptr;
      case StmtKind::Check:
        if (const auto failure = check_failure(stmt.check, scalars(stmt.operands).all())) fault(*failure);
        return nullptr;
      case StmtKind::If: {
        const std::size_t taken = word(stmt.condition()) != 0 ? 0 : 1;
        return taken < stmt.arms.size() ? execute(stmt.arms[taken].body) : nullptr;
      }
      case StmtKind::Switch:
      case StmtKind::Dispatch: return choose(stmt);
      case StmtKind::Block: return outside(stmt, execute(stmt.body()));
      case StmtKind::Loop: return repeat(stmt);
      case StmtKind::For: return count(stmt);
      case StmtKind::Break:
      case StmtKind::Continue:
      case StmtKind::Return: return &stmt;
      case StmtKind::Fault: panic(stmt);
      case StmtKind::Write: write(stmt.value()); return nullptr;
      case StmtKind::Style:
        style_ = {word(stmt.operands[0]) != 0, extend(word(stmt.operands[1]), stmt.operands[1].type)};
        return nullptr;
      case StmtKind::Print: fault("a constant cannot print");
      case StmtKind::Unreachable: throw Abandoned();
      default: internal_error("a constant has a statement that instantiation doesn't make");
    }
  }

  void assign(const Expr& target, const Expr& value) {
    if (target.op == Op::Local && target.type->is_scalar() && value.op != Op::Call) {
      memory_.store(address_of(target), size_of_local(target), word(value));
    } else {
      compute(locate(target).address, value);
    }
  }

  Jump choose(const Stmt& stmt) {
    const std::uint64_t chosen = word(stmt.selector());
    for (const ir::Arm& arm : stmt.arms) {
      memory_.spend(arm.values.size() / InterpreterMemory::kStep);
      const bool matches = std::ranges::any_of(arm.values, [&](const Expr& value) { return word(value) == chosen; });
      if (matches || arm.values.empty()) return execute(arm.body);
      memory_.spend(1);
    }
    return nullptr;
  }

  /// What is left of `jump` once it has left `stmt`.
  static Jump outside(const Stmt& stmt, Jump jump) {
    return jump != nullptr && jump->kind == StmtKind::Break && jump->label == stmt.label ? nullptr : jump;
  }

  /// Null if the loop goes on.
  Jump iterate(const Stmt& loop) {
    frames_.back().at = loop.span;
    memory_.spend(InterpreterMemory::kStep);
    const Jump jump = execute(loop.body());
    return jump != nullptr && jump->kind == StmtKind::Continue && jump->label == loop.label ? nullptr : jump;
  }

  Jump repeat(const Stmt& loop) {
    while (true) {
      if (const Jump jump = iterate(loop)) return outside(loop, jump);
    }
  }

  Jump count(const Stmt& loop) {
    const Type type = loop.counter().type;
    const std::uint64_t end = word(loop.end());
    const Op goes_on = loop.is_inclusive ? Op::Le : Op::Lt;
    for (std::uint64_t counter = word(loop.start()); ir::apply_binary(goes_on, type, counter, end) != 0;
         counter = ir::apply_binary(Op::Add, type, counter, 1)) {
      memory_.store(locate(loop.counter()).address, size_of(type), counter);
      if (const Jump jump = iterate(loop)) return outside(loop, jump);
      if (counter == end) break;
    }
    return nullptr;
  }

  [[noreturn]] void panic(const Stmt& stmt) {
    for (const ir::Arm& arm : stmt.arms) execute(arm.body);
    frames_.back().at = stmt.span;
    fault("it panicked: " + message_);
  }

  void write(const Expr& value) {
    const std::uint64_t bits = word(value);
    if (value.type->is_scalar()) {
      message_ += show({value.type, bits}, style_);
    } else if (bits < texts_.size()) {
      message_ += texts_[bits];
    }
  }

  Context& context_;
  const ir::Function& constant_;
  Span used_at_;

  InterpreterMemory memory_;
  std::vector<Frame> frames_;
  std::unordered_map<const ir::Function*, Layout> layouts_;
  std::unordered_map<const Def*, std::uint32_t> instance_counts_;
  std::vector<std::string> texts_;
  std::vector<std::string> variants_;
  std::string message_;
  Style style_;
};

}  // namespace

std::optional<Value> interpret(Context& context, const ir::Function& constant, Span used_at) {
  return Interpreter(context, constant, used_at).run();
}

}  // namespace polyc::instantiate
