#include "front/instantiate/constants.h"

#include <algorithm>
#include <functional>
#include <string>
#include <utility>

#include "base/support/hash.h"
#include "front/instantiate/codes.h"
#include "front/instantiate/context.h"
#include "front/instantiate/interpreter.h"
#include "front/instantiate/limits.h"

namespace polyc::instantiate {
namespace {

std::size_t hash_of(const Value& value) {
  std::size_t hash = combine_hashes(value.parts.size(), value.bits);
  for (const Value& part : value.parts) hash = combine_hashes(hash, hash_of(part));
  return hash;
}

}  // namespace

const ir::Global* Constants::evaluate(const Instance& instance, const ir::Function* promoted, Span used_at) {
  // An `impl` that lacks the constant is reported where it stands.
  if (promoted == nullptr && instance.def->as<ConstDef>()->value == nullptr) return nullptr;

  const ir::Function& constant = context_.instances.declare(instance, promoted);
  const auto [found, is_new] = entries_.try_emplace(&constant);
  Entry& entry = found->second;
  if (!is_new) {
    if (std::exchange(entry.is_running, false)) report_cycle(constant, used_at);
    return entry.result;
  }

  std::uint32_t& depth = running_counts_[instance.def];
  if (depth < kMaxInstantiationDepth) {
    ++depth;
    running_.push_back({&constant, used_at});
    entry.result = run(constant, promoted != nullptr, used_at);
    running_.pop_back();
    --depth;
  } else {
    report_too_deep(context_.diagnostics(), constant, used_at);
  }
  entry.is_running = false;
  if (entry.result == nullptr) failed_.insert(instance.def);
  return entry.result;
}

const ir::Global* Constants::run(const ir::Function& constant, bool is_promoted, Span used_at) {
  const Def& def = *constant.source.def;
  const VariantIndex variant = is_promoted ? constant.source.variant : def.as<ConstDef>()->variant;
  const Diagnostics::VariantScope scope(context_.diagnostics(), context_.items().variant_context(def, variant));
  if (context_.instances.define(constant) != Instances::Status::Defined) return nullptr;
  std::optional<Value> value = interpret(context_, constant, used_at);
  if (!value) return nullptr;
  return &intern(
      {is_promoted || def.name.empty() ? "constant" : constant.name, constant.result_type(), std::move(*value)});
}

void Constants::report_cycle(const ir::Function& needed, Span used_at) const {
  const auto subject = [](const ir::Function& constant) {
    return constant.name.empty() ? std::string("this constant") : fmt::format("`{}`", constant.name);
  };
  Diagnostic& error =
      context_.diagnostics().error(codes::kConstantCycle, needed.source.def->span,
                                   "cycle detected: the value of {} depends on itself", subject(needed));
  for (auto use = std::ranges::find(running_, &needed, &Use::constant) + 1; use != running_.end(); ++use) {
    error.label(use->span, fmt::format("which needs {} here", subject(*use->constant)));
  }
  error.label(used_at, fmt::format("which needs {} again here", subject(needed)));
}

const ir::Global& Constants::intern(ir::Global global) {
  const std::size_t hash =
      combine_hashes(combine_hashes(hash_of(global.value), global.type->id), std::hash<std::string>()(global.name));
  for (auto [candidate, end] = globals_by_hash_.equal_range(hash); candidate != end; ++candidate) {
    const ir::Global& known = *candidate->second;
    if (known.name == global.name && known.type == global.type && known.value == global.value) return known;
  }
  return *globals_by_hash_.emplace(hash, &globals_.emplace_back(std::move(global)))->second;
}

}  // namespace polyc::instantiate
