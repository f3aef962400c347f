#include "front/lower/cyclic_closures.h"

#include <algorithm>
#include <cstdint>
#include <unordered_map>
#include <unordered_set>

#include "base/model/type_limits.h"
#include "front/lower/captures.h"
#include "front/lower/codes.h"

namespace polyc::lower {
namespace {

class CycleFinder {
 public:
  explicit CycleFinder(Context& context) : context_(context) {}

  /// Gives the length of the longest chain of closures, each inside the last, that starts with `closure`.
  std::uint32_t visit(const ClosureDef& closure) {
    if (const auto known = done_.find(&closure); known != done_.end()) return known->second;
    if (!open_.insert(&closure).second) {
      context_.error(codes::kCyclicClosure, closure_head(*closure.expr), "this closure's type contains itself")
          .note("a closure can't capture, take or return itself, even inside another value");
      return cut(closure, 0);
    }
    const std::uint32_t depth =
        1 + std::max({visit(closure.params), visit(closure.result), visit(closure.capture_types)});
    if (depth == kMaxTypeDepth + 1) {
      context_
          .error(model::codes::kTypeTooLarge, closure_head(*closure.expr),
                 "this closure holds others past the limit of 1,024 deep")
          .help("make functions of those that need no variable");
    }
    return depth > kMaxTypeDepth ? cut(closure, depth) : done_[&closure] = depth;
  }

 private:
  std::uint32_t visit(Type type) {
    if (type->is(TypeKind::Closure)) return visit(*type->def->as<ClosureDef>());
    if (const auto known = finished_.find(type); known != finished_.end()) return known->second;
    const std::uint32_t depth = visit(type->args);
    return finished_[type] = depth;
  }

  std::uint32_t visit(const TypeList& types) {
    std::uint32_t deepest = 0;
    for (const Type type : types) deepest = std::max(deepest, visit(type));
    return deepest;
  }

  std::uint32_t cut(const ClosureDef& closure, std::uint32_t depth) {
    std::ranges::fill(closure.capture_types, context_.types.error());
    return done_[&closure] = depth;
  }

  Context& context_;
  std::unordered_set<const ClosureDef*> open_;
  std::unordered_map<const ClosureDef*, std::uint32_t> done_;
  std::unordered_map<Type, std::uint32_t> finished_;
};

}  // namespace

void refuse_cyclic_closures(Context& context) {
  CycleFinder finder(context);
  for (const auto& function : context.lowered.closures) finder.visit(*function->source.def->as<ClosureDef>());
}

}  // namespace polyc::lower
