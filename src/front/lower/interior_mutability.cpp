#include "front/lower/interior_mutability.h"

#include <unordered_map>
#include <unordered_set>

#include "front/check/checker.h"
#include "front/syntax/ast.h"
#include "front/syntax/walk.h"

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
    if (const auto* variable = node.as<LocalUse>()) {
      const auto value = values_.find(variable->binding);
      return value == values_.end() || finds_in_once(body, *value->second);
    }
    if (const auto* block = expr.as<ast::Block>()) {
      for (const ast::Stmt& stmt : block->stmts) note_variable(stmt);
      return block->tail == nullptr || !block->label.text.empty() || finds_in(body, *block->tail);
    }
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
    const Body& body = context_.checker.body(constant);
    return !body.has_errors && finds_in_once(body, *constant.value);
  }

  /// The first find ends the search, so a value that was met before holds none.
  bool finds_in_once(const Body& body, const ast::Expr& value) {
    return seen_.insert(value.id).second && finds_in(body, value);
  }

  void note_variable(const ast::Stmt& stmt) {
    const auto* name = stmt.pattern != nullptr ? stmt.pattern->as<ast::NamePattern>() : nullptr;
    if (name != nullptr && !name->is_mutable && stmt.value != nullptr) values_.emplace(stmt.pattern->id, stmt.value);
  }

  Context& context_;
  std::unordered_set<NodeId> seen_;
  std::unordered_map<NodeId, const ast::Expr*> values_;  ///< Of the variables that never change.
};

}  // namespace

bool may_change(Context& context, const Body& body, const ast::Expr& expr) {
  return AtomicSearch(context).finds_in(body, expr);
}

}  // namespace polyc::lower
