// Branches, loops and jumps.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "back/emit/device/function_printer.h"
#include "back/emit/device/running_totals.h"
#include "back/emit/device/wrap.h"
#include "base/ir/index_type.h"
#include "base/ir/logic.h"
#include "base/ir/loops.h"
#include "base/ir/queries.h"

namespace polyc::emit {
namespace {

using ir::Expr;
using ir::Op;
using ir::Stmt;
using ir::StmtKind;

constexpr std::size_t kMaxVariantsInRemark = 6;
/// On the CPU, unrolling more only costs time to compile.
constexpr std::uint64_t kMaxCpuUnrolling = 64;

/// Whether `variant` passes `condition`, if that tests nothing but a `Variant`.
std::optional<bool> passes(const Expr& condition, const std::string& variant) {
  if (condition.op == Op::Not) {
    const auto inner = passes(condition.operand(), variant);
    return inner ? std::optional(!*inner) : inner;
  }
  if (condition.op == Op::And || condition.op == Op::Or) {
    const auto left = passes(condition.left(), variant);
    const auto right = passes(condition.right(), variant);
    if (!left || !right) return std::nullopt;
    return condition.op == Op::And ? *left && *right : *left || *right;
  }
  if (condition.op != Op::Eq && condition.op != Op::Ne) return std::nullopt;
  const Expr& compared = condition.right();
  if (!ir::is_local(condition.left(), 1) || !compared.type->is(TypeKind::Variant)) return std::nullopt;
  return (compared.text == variant) == (condition.op == Op::Eq);
}

std::string remark_on(const std::vector<std::string>& variants) {
  if (variants.size() > kMaxVariantsInRemark) return fmt::format("only in {} variants", variants.size());
  return variants.empty() ? "" : fmt::format("only in {}", fmt::join(variants, ", "));
}

/// For an `Index`, that of its narrowest form.
bool may_be_maximum(const Expr& end) {
  if (!ir::is_index(end.type)) return end.op != Op::Constant || end.bits() == max_bits(end.type);
  const Expr& value = end.op == Op::Cast ? end.operand() : end;
  return value.op != Op::Constant || !value.type->is_unsigned() || value.bits() >= UINT32_MAX;
}

bool is_guard(const Stmt& branch) {
  const ir::Block& then = branch.then_body();
  return branch.else_body().empty() && then.size() == 1 && ir::is_jump(then[0]);
}

}  // namespace

std::string FunctionPrinter::jump(const Stmt& stmt) const {
  if (stmt.kind == StmtKind::Return) {
    if (stmt.operands.empty()) return "return;";
    return fmt::format("return {};", exprs_.value(stmt.value(), TypeCarried::Initializer).text);
  }
  const bool leaves = stmt.kind == StmtKind::Break;
  if (!gotos_.jumps.contains(&stmt)) return leaves ? "break;" : "continue;";
  return fmt::format("goto {};", leaves ? label_names_[stmt.label].after : label_names_[stmt.label].next_round);
}

void FunctionPrinter::print_if(const Stmt& first) {
  const auto tests_variant = [&](const Stmt& branch) {
    return ir::takes_variant(function_) && passes(branch.condition(), "").has_value();
  };
  if (is_guard(first) && stands_alone(first.then_body()[0]) && !tests_variant(first)) {
    line(fmt::format("if ({}) {}", exprs_.value(first.condition()).text, plain_stmt(first.then_body()[0])));
    return;
  }
  if (tests_variant(first)) mark_line(first.span);
  Variants outer = running_;
  for (const Stmt* branch = &first;;) {
    Variants others = running_;
    if (tests_variant(*branch)) {
      std::erase_if(running_, [&](const std::string& name) { return passes(branch->condition(), name) == false; });
      std::erase_if(others, [&](const std::string& name) { return passes(branch->condition(), name) == true; });
    }
    around_.span = branch->span;
    const std::string head = wrapped(fmt::format("if ({})", exprs_.value(branch->condition()).text), out_);
    const std::string remark = tests_variant(*branch) ? remark_on(running_) : "";
    branch == &first ? out_.open(head, remark) : out_.reopen("else " + head, remark);
    print_block(branch->then_body());

    running_ = std::move(others);
    const ir::Block& rest = branch->else_body();
    if (rest.size() == 1 && rest[0].kind == StmtKind::If && stands_alone(rest[0])) {
      branch = rest.data();
      continue;
    }
    if (!rest.empty()) out_.reopen("else", tests_variant(*branch) ? remark_on(running_) : "");
    print_block(rest);
    break;
  }
  out_.close();
  running_ = std::move(outer);
}

void FunctionPrinter::print_switch(const Stmt& stmt) {
  const Expr& selector = stmt.selector();
  const bool is_on_variant = ir::takes_variant(function_) && ir::is_local(selector, 1);
  if (is_on_variant) mark_line(stmt.span);
  out_.open(wrapped(fmt::format("switch ({})", exprs_.selector(selector).text), out_));
  Variants outer = running_;
  Variants others = is_on_variant ? running_ : Variants{};
  std::size_t listed = 0;
  for (const ir::Arm& arm : stmt.arms) {
    listed += arm.values.size();
    if (is_on_variant) {
      running_ = arm.values.empty() ? others : Variants{};
      for (const Expr& value : arm.values) {
        running_.push_back(value.text);
        std::erase(others, value.text);
      }
    }
    print_case(selector, arm, is_on_variant ? remark_on(running_) : "");
  }
  running_ = std::move(outer);
  const bool lists_all = selector.op == Op::Tag && listed == selector.operand().type->record->cases.size();
  if (!ir::is_exhaustive(stmt) && !lists_all) line("default: break;");
  out_.close();
}

void FunctionPrinter::print_case(const Expr& selector, const ir::Arm& arm, std::string_view remark) {
  std::string label = "default:";
  for (const Expr& value : arm.values) {
    if (&value != arm.values.data()) line(label);
    label = fmt::format("case {}:", exprs_.case_value(selector, value).text);
  }
  if (arm.body.empty()) {
    line(label + " break;");
    return;
  }
  const Stmt& first = arm.body[0];
  if (arm.body.size() == 1 && first.arms.empty() && !is_write(first) && stands_alone(first) &&
      !declarations_.declaring.contains(&first)) {
    around_.span = first.span;
    line(fmt::format("{} {}{}", label, plain_stmt(first), breaks_.falls_through(first) ? " break;" : ""));
    return;
  }
  out_.open(label, remark);
  print_block(arm.body);
  if (breaks_.falls_through(arm.body)) line("break;");
  out_.close();
}

void FunctionPrinter::print_labelled(const Stmt& stmt) {
  const std::string& given = function_.labels[stmt.label].name;
  const std::string name = given.empty() && ir::is_loop(stmt) ? "loop" : given;
  LabelNames& labels = label_names_[stmt.label];
  if (gotos_.left.contains(&stmt)) labels.after = label_namer_.claim(name + " done");
  if (gotos_.continued.contains(&stmt)) labels.next_round = label_namer_.claim(name + " next");

  if (stmt.kind == StmtKind::Block) {
    out_.open("");
    print_block(stmt.body());
    out_.close();
  } else if (stmt.kind == StmtKind::Loop) {
    print_loop(stmt);
  } else {
    print_for(stmt);
  }
  if (gotos_.left.contains(&stmt)) line(labels.after + ":;");
}

void FunctionPrinter::print_loop(const Stmt& stmt) {
  Stmts body = stmt.body();
  std::string condition = "true";
  if (const Expr* exit = ir::exit_condition(stmt); exit != nullptr && stands_alone(body[0])) {
    condition = exprs_.loop_condition(ir::negated(*exit)).text;
    body = body.subspan(1);
  }
  mark_line(stmt.span);
  out_.open(wrapped(fmt::format("while ({})", condition), out_));
  if (!ir::is_finite(stmt, usage_)) line("may_not_end();");
  print_rounds(stmt, body);
}

void FunctionPrinter::print_for(const Stmt& stmt) {
  const ir::LocalId counter = stmt.counter().local_id();
  const Expr& start = stmt.start();
  const Expr& end = stmt.end();
  mark_line(stmt.span);
  if (stmt.is_unrolled) {
    out_.directive(target_ == Target::Cuda ? "#pragma unroll" : fmt::format("#pragma GCC unroll {}", kMaxCpuUnrolling));
  } else if (stmt.is_rolled && target_ == Target::Cuda) {
    out_.directive("#pragma unroll 1");
  }

  const std::size_t outer_names = names_in_scope_.size();
  const bool declares = declarations_.declaring.contains(&stmt);
  const bool may_reach_maximum = stmt.is_inclusive && may_be_maximum(end);
  const std::string first = declares ? declarator(counter, may_reach_maximum) : around_.local_names[counter];
  const std::string& name = around_.local_names[counter];
  if (!may_reach_maximum) {
    out_.open(wrapped(fmt::format("for ({} = {}; {} {} {}; ++{})", first, exprs_.value(start).text, name,
                                  stmt.is_inclusive ? "<=" : "<", exprs_.value(end).within(Precedence::Sum), name),
                      out_));
  } else {
    const std::string range = exprs_.arguments(std::span(stmt.operands).subspan(1));
    if (!declares) names_in_scope_.push_back(names_.claim("round"));
    out_.open(wrapped(
        fmt::format("for ({} : inclusive({}))", declares ? first : "const auto " + names_in_scope_.back(), range),
        out_));
    if (!declares) line(fmt::format("{} = {};", name, names_in_scope_.back()));
  }
  print_rounds(stmt, stmt.body());
  release_names(outer_names);
}

/// The rest of a loop that has been opened.
void FunctionPrinter::print_rounds(const Stmt& loop, Stmts body) {
  if (target_ != Target::Cuda && has_running_total(loop, declarations_, symbols_.effects())) line("round_by_round();");
  const bool has_label = gotos_.continued.contains(&loop);
  if (has_label) out_.open("");
  print_block(body);
  if (has_label) {
    out_.close();
    line(label_names_[loop.label].next_round + ":;");
  }
  out_.close();
}

}  // namespace polyc::emit
