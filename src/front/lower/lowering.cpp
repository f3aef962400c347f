#include "front/lower/lowering.h"

#include <cstdint>
#include <map>
#include <unordered_map>
#include <utility>

#include "front/check/checker.h"
#include "front/declare/items.h"
#include "front/lower/body_lowerer.h"
#include "front/lower/codes.h"
#include "front/lower/cyclic_closures.h"
#include "front/lower/derived.h"
#include "front/syntax/items.h"

namespace polyc {
namespace {

bool is_derived(const Def& owner) { return owner.kind == DefKind::Fn && owner.as<FnDef>()->syntax == nullptr; }

}  // namespace

struct Lowering::State {
  struct Entry {
    bool is_done = false;
    std::unique_ptr<Lowered> lowered;
  };

  std::unique_ptr<Lowered> lower(const Def& owner, VariantIndex variant, const Body* body) {
    Items& items = checker.items();
    const Diagnostics::VariantScope scope(items.diagnostics(), items.variant_context(owner, variant));
    auto lowered = std::make_unique<Lowered>();
    // Overflow in a constant is an error in every profile.
    const bool checks_overflow = overflow_checks || owner.kind == DefKind::Const;
    lower::Context context(checker, {&owner, variant}, body, *lowered, checks_overflow);

    ir::Function& function = lowered->function;
    function.source = context.source();
    function.name = qualified_name(owner);
    function.span = owner.span;
    if (owner.item != nullptr) function.doc = owner.item->doc;
    if (body == nullptr) {
      lower::lower_derived(context, function);
    } else {
      lower::BodyLowerer(context, function).lower_owner();
    }
    lower::refuse_cyclic_closures(context);
    if (context.has_errors) return nullptr;
    for (const auto& closure : lowered->closures) closures.emplace(closure->source.def, closure.get());
    return lowered;
  }

  Checker& checker;
  bool overflow_checks = false;
  std::map<std::pair<std::uint32_t, VariantIndex>, Entry> entries;
  std::unordered_map<const Def*, const ir::Function*> closures;
};

Lowering::Lowering(Checker& checker, bool overflow_checks)
    : state_(std::make_unique<State>(State{checker, overflow_checks, {}, {}})) {}

Lowering::~Lowering() = default;

const Lowered* Lowering::lower(const Def& owner, VariantIndex variant) {
  // First, because checking reports a cycle through a constant, and may come back here to run one.
  const Body* body = is_derived(owner) ? nullptr : &state_->checker.body(owner, variant);
  if (body != nullptr && body->has_errors) return nullptr;

  const auto [found, is_new] = state_->entries.try_emplace({owner.id, variant});
  State::Entry& entry = found->second;
  if (is_new) {
    entry.lowered = state_->lower(owner, variant, body);
    entry.is_done = true;
  } else if (!entry.is_done) {
    checker().items().diagnostics().error(lower::codes::kConstantCycle, owner.span,
                                          "cycle detected: a pattern in `{}` has a constant that depends on it",
                                          qualified_name(owner));
  }
  return entry.lowered.get();
}

const ir::Function* Lowering::closure(const ClosureDef& closure) {
  if (lower(*closure.parent, closure.variant) == nullptr) return nullptr;
  return state_->closures.at(&closure);
}

void Lowering::forget_bodies() {
  state_->closures.clear();
  state_->entries.clear();
}

Checker& Lowering::checker() const { return state_->checker; }

}  // namespace polyc
