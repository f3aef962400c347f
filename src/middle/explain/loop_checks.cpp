#include "middle/explain/loop_checks.h"

#include <cstdint>
#include <map>
#include <tuple>

#include "base/ir/module.h"
#include "middle/explain/user_walk.h"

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

}  // namespace

std::vector<LoopCheck> find_loop_checks(const ir::Kernel& kernel, const Sources& sources) {
  std::map<std::tuple<FileId, std::uint32_t, std::string_view>, LoopCheck> found;
  walk_as_written(*kernel.function, [&](const ir::Stmt& stmt, const Whereabouts& at) {
    if (!at.is_in_loop || (stmt.kind != ir::StmtKind::Check && stmt.kind != ir::StmtKind::Fault)) return;
    const LoopCheck check = {at.span, kind_of_check(stmt)};
    found.try_emplace({at.span.file, sources.locate(at.span).line, check.kind}, check);
  });
  std::vector<LoopCheck> checks;
  checks.reserve(found.size());
  for (const auto& [key, check] : found) checks.push_back(check);
  return checks;
}

}  // namespace polyc::explain
