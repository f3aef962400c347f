#include "lower/cyclic_closures.h"

#include <algorithm>
#include <unordered_set>

#include "lower/captures.h"
#include "lower/codes.h"

namespace polyc::lower {
namespace {

class CycleFinder {
 public:
  explicit CycleFinder(Context& context) : context_(context) {}

  void visit(const ClosureDef& closure) {
    if (done_.contains(&closure)) return;
    if (!open_.insert(&closure).second) return report(closure);
    for (const Type param : closure.params) visit(param);
    visit(closure.result);
    for (const Type capture : closure.capture_types) visit(capture);
    done_.insert(&closure);
  }

 private:
  void visit(Type type) {
    if (type->is(TypeKind::Closure)) return visit(*type->def->as<ClosureDef>());
    if (finished_.contains(type)) return;
    for (const Type arg : type->args) visit(arg);
    finished_.insert(type);
  }

  void report(const ClosureDef& closure) {
    context_.error(codes::kCyclicClosure, closure_head(*closure.expr), "this closure's type contains itself")
        .note("a closure can't capture, take or return itself, even inside another value");
    std::ranges::fill(closure.capture_types, context_.types.error());
    done_.insert(&closure);
  }

  Context& context_;
  std::unordered_set<const ClosureDef*> open_;
  std::unordered_set<const ClosureDef*> done_;
  std::unordered_set<Type> finished_;
};

}  // namespace

void refuse_cyclic_closures(Context& context) {
  CycleFinder finder(context);
  for (const auto& function : context.lowered.closures) finder.visit(*function->source.def->as<ClosureDef>());
}

}  // namespace polyc::lower
