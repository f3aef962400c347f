#include "lower/interior_mutability.h"

#include <unordered_set>

#include "check/checker.h"
#include "syntax/ast.h"
#include "syntax/walk.h"

namespace polyc::lower {
namespace {

class AtomicSearch {
 public:
  explicit AtomicSearch(Context& context) : context_(context) {}

  bool finds_in(const Body& body, const ast::Expr& expr) {
    const NodeInfo& node = body[expr.id];
    if (!context_.may_hold_atomics(node.type)) return false;
    const Def* named = node.as<Instance>() != nullptr ? node.as<Instance>()->def : nullptr;
    if (named != nullptr && named->kind == DefKind::Const) return finds_in(*named->as<ConstDef>());
    if (const auto* block = expr.as<ast::Block>())
      return block->tail == nullptr || !block->label.text.empty() || finds_in(body, *block->tail);
    if (const auto* repeat = expr.as<ast::Repeat>()) return finds_in(body, *repeat->element);

    const bool is_made_of_parts =
        (named != nullptr && named->kind == DefKind::Case && named->parent != &context_.items.lang_adt(Lang::Atomic)) ||
        expr.is<ast::Paren>() || expr.is<ast::Tuple>() || expr.is<ast::Array>() || expr.is<ast::If>() ||
        expr.is<ast::Match>();
    bool found = !is_made_of_parts;
    ast::for_each_child(expr, [&](const ast::Expr& part) { found = found || finds_in(body, part); });
    return found;
  }

 private:
  bool finds_in(const ConstDef& constant) {
    if (constant.is_static || constant.value == nullptr || constant.parent->kind == DefKind::Trait) return true;
    if (!seen_.insert(&constant).second) return false;
    const Body& body = context_.checker.body(constant);
    return !body.has_errors && finds_in(body, *constant.value);
  }

  Context& context_;
  std::unordered_set<const ConstDef*> seen_;
};

}  // namespace

bool may_change(Context& context, const Body& body, const ast::Expr& expr) {
  return AtomicSearch(context).finds_in(body, expr);
}

}  // namespace polyc::lower
