#include "driver/lsp/features/variant_view.h"

#include <algorithm>

#include "driver/lsp/protocol/failure.h"
#include "front/syntax/walk.h"

namespace polyc::lsp {
namespace {

void find_idle_arms(const ast::Expr& expr, const Body& body, std::vector<Span>& found) {
  if (const auto reached = body.polymatches.find(expr.id); reached != body.polymatches.end()) {
    for (const ast::Arm& arm : expr.as<ast::Polymatch>()->arms) {
      if (std::ranges::count(reached->second, &arm, &PolyArm::arm) == 0) found.push_back(arm.span);
    }
  }
  ast::for_each_child(expr, [&](const ast::Expr& child) { find_idle_arms(child, body, found); });
}

}  // namespace

std::vector<const FnDef*> poly_functions(Analysis& analysis, FileId file) {
  std::vector<const FnDef*> found;
  for (const Def* def : analysis.items().defs()) {
    const auto* function = def->as<FnDef>();
    if (function != nullptr && function->is_poly() && def->span.file == file && written_bodies(*def) != 0) {
      found.push_back(function);
    }
  }
  return found;
}

const Def* body_around(Analysis& analysis, FileId file, std::uint32_t offset) {
  const Def* innermost = nullptr;
  for (const Def* def : analysis.items().defs()) {
    if (def->item == nullptr || !touches(def->item->span, file, offset) || written_bodies(*def) == 0) continue;
    if (innermost == nullptr || def->item->span.begin > innermost->item->span.begin) innermost = def;
  }
  return innermost;
}

std::optional<VariantIndex> viewed_variant(const Document* document, const Def& function) {
  if (document == nullptr || document->views.empty() || function.kind != DefKind::Fn) return std::nullopt;
  const auto view = document->views.find(qualified_name(function));
  return view != document->views.end() ? function.as<FnDef>()->find_variant(view->second) : std::nullopt;
}

std::vector<Span> idle_arms(Analysis& analysis, const FnDef& function, VariantIndex variant) {
  std::vector<Span> found;
  find_idle_arms(*function.syntax->body, analysis.checker().body(function, variant), found);
  return found;
}

Expansion expand_variant(Workspace& workspace, const std::string& path, const FnDef& function,
                         const std::string& variant) {
  const std::string root = workspace.roots_of(path).front();
  const FileReader read = workspace.reader();
  // Moves and borrows are left unchecked, since an error in them is a good reason to want to see the variant.
  Compilation rust = compile(root, read(root).value_or(""), read,
                             {.goal = Goal::UncheckedRust, .with_tests = true, .variant = variant});
  if (rust.internal_error) throw RequestFailure(ErrorCode::InternalError, *rust.internal_error);
  const auto error = std::ranges::find(rust.diagnostics, Severity::Error, &Diagnostic::severity);
  if (error != rust.diagnostics.end()) {
    throw RequestFailure(ErrorCode::RequestFailed,
                         "the program can't be shown as Rust until this is mended: " + error->message);
  }
  const std::size_t at = rust.dump.find(fmt::format("fn {}__{}", function.name, variant));
  return {std::move(rust.dump), at == std::string::npos ? 0 : static_cast<std::uint32_t>(at)};
}

}  // namespace polyc::lsp
