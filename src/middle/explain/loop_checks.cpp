#include "middle/explain/loop_checks.h"

#include <cstdint>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "base/ir/build.h"
#include "base/ir/module.h"
#include "base/ir/queries.h"

namespace polyc::explain {
namespace {

std::string_view kind_of_check(const ir::Stmt& stmt) {
  if (stmt.kind == ir::StmtKind::Fault) return "panic";
  switch (stmt.check) {
    case ir::CheckKind::Index: return "index";
    case ir::CheckKind::Range: return "range";
    case ir::CheckKind::Division:
    case ir::CheckKind::Remainder: return "divisor";
    case ir::CheckKind::Tag: return "enum tag";
    default: return "overflow";
  }
}

class LoopCheckFinder {
 public:
  explicit LoopCheckFinder(const Sources& sources) : sources_(sources) {}

  /// `caller` is the user's statement that led here.
  void visit(const ir::Function& function, bool is_in_loop, Span caller) {
    if (!function.source.def->is_library) caller = {};
    if (visited_.emplace(&function, is_in_loop, caller).second) visit(function.body, is_in_loop, caller);
  }

  std::vector<LoopCheck> found() const {
    std::vector<LoopCheck> checks;
    checks.reserve(found_.size());
    for (const auto& [key, check] : found_) checks.push_back(check);
    return checks;
  }

 private:
  void visit(const ir::Block& block, bool is_in_loop, Span caller) {
    for (const ir::Stmt& stmt : block) {
      if (stmt.is_fallback) continue;
      const Span span = caller != Span{} ? caller : stmt.span;
      if (stmt.kind == ir::StmtKind::Check || stmt.kind == ir::StmtKind::Fault) {
        const LoopCheck check = {span, kind_of_check(stmt)};
        if (is_in_loop) found_.try_emplace({span.file, sources_.locate(span).line, check.kind}, check);
      }
      for (const ir::Expr& operand : stmt.operands) {
        ir::for_each_expr(operand, [&](const ir::Expr& expr) {
          if (expr.op != ir::Op::Call) return;
          visit(*expr.function, is_in_loop, caller != Span{} || expr.span == Span{} ? span : expr.span);
        });
      }
      // A fault's arm only writes its message, once.
      if (stmt.kind == ir::StmtKind::Fault) continue;
      for (const ir::Arm& arm : stmt.arms) visit(arm.body, is_in_loop || ir::is_loop(stmt), caller);
    }
  }

  const Sources& sources_;
  std::set<std::tuple<const ir::Function*, bool, Span>> visited_;
  std::map<std::tuple<FileId, std::uint32_t, std::string_view>, LoopCheck> found_;
};

}  // namespace

std::vector<LoopCheck> find_loop_checks(const ir::Kernel& kernel, const Sources& sources) {
  LoopCheckFinder finder(sources);
  finder.visit(*kernel.function, false, {});
  return finder.found();
}

}  // namespace polyc::explain
