// Keeps the lifetimes that a body writes, which inference erases, for the borrow checker.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <unordered_map>
#include <utility>

#include "front/check/body_checker.h"
#include "front/declare/lifetimes.h"
#include "front/declare/substitute.h"

namespace polyc::check {
namespace {

/// The numbers of the lifetimes that inference fills in start here, past those of the elided ones.
constexpr std::uint32_t kFirstInferredRegion = 1U << 30U;

void count_placeholders(Type type, std::unordered_map<Type, std::size_t>& counts) {
  if (type->is(TypeKind::Infer)) ++counts[type];
  if (!type->has_infer) return;
  for (const Type arg : type->args) count_placeholders(arg, counts);
}

/// Where an alias repeats a `_`, each copy gets the same lifetimes.
Type resolve_written(Types& types, Inference& inference, Type written) {
  std::unordered_map<Type, std::size_t> counts;
  count_placeholders(written, counts);
  std::unordered_map<Type, Type> repeated;
  std::uint32_t next = kFirstInferredRegion;
  const auto number = [&] { return Region{Region::Kind::Unknown, next++}; };
  const std::function<Type(Type)> resolve = [&](Type type) {
    if (!type->has_infer) return type;
    if (!type->is(TypeKind::Infer)) return declare::map_args(types, type, resolve);
    if (counts[type] == 1) return inference.resolve(type);
    Type& value = repeated[type];
    if (value == nullptr) value = declare::name_unknown_regions(types, inference.resolve(type), number);
    return value;
  };
  return resolve(written);
}

}  // namespace

void BodyChecker::annotate(Span where, Annotation written) {
  const auto is_compound = [](Type type) { return type != nullptr && !(type->args.empty() && type->regions.empty()); };
  const auto is_named = [](Region region) { return region.kind != Region::Kind::Unknown; };
  if (is_compound(written.type) || std::ranges::any_of(written.args, is_compound) ||
      std::ranges::any_of(written.regions, is_named)) {
    body_.annotations[where] = std::move(written);
  }
}

void BodyChecker::annotate_item(const ast::Path& path, const ValuePath& resolved) {
  const Instance& item = resolved.item;
  Annotation written = {.args = item.args, .regions = resolved.regions};
  if (const auto* constructor = item.def->as<CaseDef>()) {
    written = {declare::make_named(types_, TypeKind::Adt, *constructor->adt, item.args, resolved.regions)};
  }
  annotate(path.segments.back().name.span, std::move(written));
}

Type BodyChecker::quantify_annotations(const ast::Closure& form, const ClosureDef& closure) {
  std::uint32_t count = 0;
  const auto quantify = [&] { return Region{Region::Kind::Bound, count++}; };
  TypeList signature = closure.params;
  for (std::size_t i = 0; i < signature.size(); ++i) {
    const Annotation* written = body_.annotation_of(form.params[i].type);
    if (written != nullptr) signature[i] = declare::name_unknown_regions(types_, written->type, quantify);
  }
  signature.push_back(closure.result);
  return count != 0 ? types_.tuple(std::move(signature)) : nullptr;
}

void BodyChecker::settle_annotations() {
  const auto is_settled = [&](Type& type) {
    if (type != nullptr) type = resolve_written(types_, inference_, type);
    return type == nullptr || !(type->has_infer || type->has_error);
  };
  for (auto entry = body_.annotations.begin(); entry != body_.annotations.end();) {
    const bool is_kept = is_settled(entry->second.type) && std::ranges::all_of(entry->second.args, is_settled);
    entry = is_kept ? std::next(entry) : body_.annotations.erase(entry);
  }
  for (ClosureDef* closure : closures_) {
    if (!is_settled(closure->quantified)) closure->quantified = nullptr;
  }
}

}  // namespace polyc::check
