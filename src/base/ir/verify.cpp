#include "base/ir/verify.h"

#include <fmt/core.h>

#include <set>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "base/ir/build.h"
#include "base/ir/print.h"
#include "base/ir/verify_expr.h"
#include "base/support/internal_error.h"

namespace polyc::ir {
namespace {

[[noreturn]] void report(std::string_view pass, std::string_view where, const Violation& violation) {
  throw InternalError(fmt::format("the IR is invalid after `{}`: {}\n  in {}", pass, violation.what(), where));
}

void require_shape(const Stmt& stmt, std::size_t operands, std::size_t arms) {
  require(stmt.operands.size() == operands, "wrong number of operands");
  require(stmt.arms.size() == arms, "wrong number of arms");
}

bool is_break_target(StmtKind kind) { return info_of(kind).label == LabelUse::Defines; }

/// Under a `Dispatch`, a variant may return a member of the enumset that the place holds.
bool widens_result(Type place, const Expr& value) {
  return value.op == Op::Call && value.type->is(TypeKind::Adt) && place->is(TypeKind::Adt) &&
         value.type->def->as<AdtDef>()->set == place->def;
}

class FunctionVerifier {
 public:
  FunctionVerifier(const Function& function, Form form, std::string_view pass)
      : function_(function),
        form_(form),
        pass_(pass),
        exprs_(function, form),
        enclosing_(function.labels.size()),
        loop_holds_(function.locals.size()) {}

  void run() {
    try {
      require(function_.locals.size() > function_.param_count, "the result and each parameter have a local");
      for (const Local& local : function_.locals) {
        exprs_.type(local.type);
        require(!local.type->is(TypeKind::Slice), "a local has a size");
      }
    } catch (const Violation& violation) {
      report(pass_, fmt::format("the locals of `{}`", function_.name), violation);
    }
    block(function_.body);
  }

 private:
  void block(const Block& stmts) {
    for (const Stmt& stmt : stmts) {
      try {
        head(stmt);
      } catch (const Violation& violation) {
        report(pass_, fmt::format("`{}`: {}", function_.name, print_head(function_, stmt)), violation);
      }
      note_inside(stmt, true);
      for (const Arm& arm : stmt.arms) block(arm.body);
      note_inside(stmt, false);
    }
  }

  void note_inside(const Stmt& stmt, bool is_inside) {
    if (is_break_target(stmt.kind)) enclosing_[stmt.label] = is_inside ? &stmt : nullptr;
    if (stmt.kind != StmtKind::For) return;
    for (const Expr& operand : stmt.operands) {
      const bool is_read_once = form_ == Form::Folded && &operand == &stmt.start();
      if (operand.op == Op::Local && !is_read_once) loop_holds_[operand.local_id()] += is_inside ? 1 : -1;
    }
  }

  void head(const Stmt& stmt) const {
    require(info_of(stmt.kind).forms.contains(form_), "this form of the IR lacks the statement");
    if (has_label(stmt)) label(stmt);
    switch (stmt.kind) {
      case StmtKind::Assign: assign(stmt); break;
      case StmtKind::Evaluate:
        require_shape(stmt, 1, 0);
        require(stmt.value().op == Op::Call || stmt.value().op == Op::Intrinsic, "only calls have effects");
        exprs_.value(stmt.value());
        break;
      case StmtKind::Check: check(stmt); break;
      case StmtKind::If:
        simple(stmt, 1, 2);
        require(stmt.condition().type->is(TypeKind::Bool), "a condition is `bool`");
        break;
      case StmtKind::Switch: switch_arms(stmt); break;
      case StmtKind::Dispatch: dispatch(stmt); break;
      case StmtKind::For: counted_loop(stmt); break;
      case StmtKind::Block:
      case StmtKind::Loop:
      case StmtKind::Fault:
      case StmtKind::Print: require_shape(stmt, 0, 1); break;
      case StmtKind::InVariant:
        simple(stmt, 1, 1);
        require(stmt.selector().type->is(TypeKind::Variant), "code runs in a variant");
        break;
      case StmtKind::Break:
      case StmtKind::Continue:
      case StmtKind::Unreachable: require_shape(stmt, 0, 0); break;
      case StmtKind::Return:
        simple(stmt, form_ == Form::Folded && !stmt.operands.empty() ? 1 : 0, 0);
        for (const Expr& result : stmt.operands) require_type(function_.result_type(), result.type);
        break;
      case StmtKind::Write:
        simple(stmt, 1, 0);
        require(stmt.value().type->is_scalar() || stmt.value().type->is(TypeKind::Text),
                "only scalars and texts are written");
        break;
      case StmtKind::Style:
        simple(stmt, 2, 0);
        require(stmt.operands[0].op == Op::Constant && stmt.operands[1].op == Op::Constant, "a style is constant");
        break;
      case StmtKind::Live:
      case StmtKind::Dead:
      case StmtKind::Inspect:
        require_shape(stmt, 1, 0);
        exprs_.place(stmt.subject());
        require(stmt.kind == StmtKind::Inspect || stmt.subject().op == Op::Local, "only a local has storage");
        break;
    }
  }

  void simple(const Stmt& stmt, std::size_t operands, std::size_t arms) const {
    require_shape(stmt, operands, arms);
    for (const Expr& operand : stmt.operands) exprs_.operand(operand);
  }

  void label(const Stmt& stmt) const {
    require(stmt.label < enclosing_.size(), "no such label");
    const Stmt* target = enclosing_[stmt.label];
    if (is_break_target(stmt.kind)) {
      require(target == nullptr, "a label stands inside itself");
      return;
    }
    require(target != nullptr, "a jump stands inside its label");
    require(stmt.kind == StmtKind::Break || target->kind != StmtKind::Block, "only a loop can be continued");
  }

  void assign(const Stmt& stmt) const {
    require_shape(stmt, 2, 0);
    const Expr& target = stmt.target();
    exprs_.place(target);
    exprs_.value(stmt.value());
    if (!widens_result(target.type, stmt.value())) require_type(target.type, stmt.value().type);
    require(target.op != Op::Local || loop_holds_[target.local_id()] == 0, "a `for` keeps its counter and bounds");
  }

  void check(const Stmt& stmt) const {
    const bool is_tag = stmt.check == CheckKind::Tag;
    require(info_of(stmt.check).forms.contains(form_), "this form of the IR lacks the check");
    simple(stmt, info_of(stmt.check).operand_count, is_tag ? 1 : 0);
    for (const Expr& operand : stmt.operands) {
      require(operand.type->is_integer(), "a check takes integers");
      if (stmt.check != CheckKind::Shift) require_type(stmt.operands[0].type, operand.type);
    }
    if (is_tag) arm_values(stmt);
  }

  void arm_values(const Stmt& stmt) const {
    const Type subject = stmt.operands[0].type;
    std::set<std::pair<std::uint64_t, std::string_view>> seen;
    for (const Arm& arm : stmt.arms) {
      require(!arm.values.empty() || &arm == &stmt.arms.back(), "only the last arm takes the rest");
      for (const Expr& value : arm.values) {
        require(value.op == Op::Constant, "an arm's values are constants");
        exprs_.value(value);
        require_type(subject, value.type);
        const bool is_new = (subject->is(TypeKind::Variant) ? seen.emplace(0, value.text)
                                                            : seen.emplace(value.bits(), std::string_view()))
                                .second;
        require(is_new, "the arms' values are distinct");
      }
    }
  }

  void switch_arms(const Stmt& stmt) const {
    simple(stmt, 1, stmt.arms.size());
    const Type subject = stmt.selector().type;
    require(subject->is_integer() || subject->is(TypeKind::Variant), "a switch is on an integer or a variant");
    arm_values(stmt);
  }

  void dispatch(const Stmt& stmt) const {
    switch_arms(stmt);
    for (const Arm& arm : stmt.arms) {
      const bool is_call = arm.body.size() == 1 && arm.body[0].kind == StmtKind::Assign &&
                           arm.body[0].operands.size() == 2 && arm.body[0].value().op == Op::Call;
      require(is_call, "each arm of a dispatch assigns one call");
    }
  }

  void counted_loop(const Stmt& stmt) const {
    simple(stmt, 3, 1);
    const Expr& counter = stmt.counter();
    require(counter.op == Op::Local && counter.type->is_integer(), "a counter is an integer local");
    require_type(counter.type, stmt.start().type);
    require_type(counter.type, stmt.end().type);
  }

  const Function& function_;
  Form form_;
  std::string_view pass_;
  ExprVerifier exprs_;
  std::vector<const Stmt*> enclosing_;  ///< By label.
  std::vector<int> loop_holds_;         ///< By local: how many enclosing `For`s count with it.
};

class ModuleVerifier {
 public:
  ModuleVerifier(const Module& module, Form form, std::string_view pass) : module_(module), form_(form), pass_(pass) {}

  void run() {
    within("the module", [&] { linkage(); });
    for (const auto& global : module_.globals) globals_.insert(global.get());
    for (const auto& function : module_.functions) {
      // First, because the types of a callee that has been freed can't be read.
      within(function->name, [&] { for_each_expr_in(function->body, [&](const Expr& expr) { references(expr); }); });
      verify(*function, form_, pass_);
      functions_.insert(function.get());
    }
    for (const Kernel* each : module_.kernels_and_twins()) {
      const Kernel& kernel = *each;
      within(kernel.path.back(), [&] { entry(kernel.function, kernel.params.size()); });
      if (kernel.entry) within(kernel.path.back(), [&] { shape(kernel, *kernel.entry); });
      if (kernel.interior) within(kernel.path.back(), [&] { entry(kernel.interior->function, kernel.params.size()); });
      if (kernel.key != nullptr) within(kernel.key->name, [&] { entry(kernel.key, kernel.params.size()); });
    }
    for (const Test& test : module_.tests) within(test.name, [&] { entry(test.function, 0); });
  }

 private:
  template <typename Check>
  void within(std::string_view name, const Check& check) const {
    try {
      check();
    } catch (const Violation& violation) {
      report(pass_, fmt::format("`{}`", name), violation);
    }
  }

  void references(const Expr& expr) const {
    require(expr.op != Op::Call || functions_.contains(expr.function), "a callee stands before its caller");
    require(expr.op != Op::Global || globals_.contains(expr.global), "a global is in the module");
    require(!expr.is(Intrinsic::has_faulted) || module_.fault_exit == FaultExit::Return,
            "`has_faulted` is asked only where faults return");
  }

  void linkage() const {
    const bool is_launched = module_.linkage == Linkage::Launched;
    require(is_launched ? module_.exports.empty() : module_.kernels.empty() && module_.tests.empty(),
            "the roots suit the linkage");
    require(form_ != Form::Folded || module_.linkage != Linkage::Exported || module_.fault_exit == FaultExit::Return,
            "an export's faults return");
  }

  static void shape(const Kernel& kernel, const Entry& entry) {
    const bool has_several = entry.shape == EntryShape::InTurn || entry.shape == EntryShape::Packed;
    const bool is_cut = entry.shape == EntryShape::Refilled || entry.shape == EntryShape::Pooled;
    require(!entry.has_launch_bounds || !kernel.plan.may_join_blocks(), "blocks that may be joined have no bound");
    require(is_cut == kernel.cut.has_value(), "an entry schedules phases if there are some");
    require(is_cut == (kernel.plan.phases != Phases::None), "a kernel has phases if its plan does");
    const bool is_tiled = entry.shape == EntryShape::Tiled;
    require(!is_tiled || kernel.interior.has_value(), "a tiled entry has an interior");
    require(is_cut || is_tiled || entry.shape == EntryShape::Lasting || has_several == (kernel.plan.cells != 1),
            "an entry gives a thread as many cells as the plan does");
    const bool has_tile = entry.shape == EntryShape::Regrouped || entry.shape == EntryShape::Hinted;
    const bool sorts_launch = kernel.plan.sort != Sort::Tile;
    require(has_tile == (kernel.plan.tile != 0), "an entry regroups if its plan has a tile");
    const bool is_spread = entry.shape == EntryShape::Spread;
    require(is_spread == (kernel.together != nullptr), "an entry has teams if there is code for them");
    require((kernel.key != nullptr) == (has_tile || sorts_launch || is_spread), "a kernel has a key if its plan sorts");
    require((kernel.hint_words != 0) == (entry.shape == EntryShape::Hinted || (is_cut && sorts_launch)),
            "a kernel has a hint's key if its entry takes one");
    require(entry.params.size() == kernel.params.size(), "an entry has the kernel's parameters");
    for (std::size_t i = 0; i < entry.params.size(); ++i) {
      const poly::ParamProperties& kind = properties_of(kernel.params[i].kind);
      const Type type = kernel.function->locals[i + 1].type;
      const bool can_write = type->is(TypeKind::Ref) && type->is_mutable;
      require(!can_write || kind.is_written(), "a parameter that can be written is checked for overlaps");
      require(!entry.params[i].is_packed ||
                  ((entry.shape == EntryShape::Packed || entry.shape == EntryShape::Lasting) && kind.is_per_cell()),
              "only a packed entry's per-cell parameters are packed");
      require(!entry.params[i].is_aligned || kind.is_buffer(), "only a buffer is assumed to be aligned");
    }
  }

  void entry(const Function* function, std::size_t param_count) const {
    require(functions_.contains(function), "an entry's function is in the module");
    require(function->param_count == param_count, "an entry's function has the entry's parameters");
  }

  const Module& module_;
  Form form_;
  std::string_view pass_;
  std::unordered_set<const Function*> functions_;
  std::unordered_set<const Global*> globals_;
};

}  // namespace

void verify(const Function& function, Form form, std::string_view pass) {
  FunctionVerifier(function, form, pass).run();
}

void verify(const Module& module, Form form, std::string_view pass) { ModuleVerifier(module, form, pass).run(); }

}  // namespace polyc::ir
