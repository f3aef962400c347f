// Keeps the lifetimes that a body writes, which inference erases, for the borrow checker.
#include <algorithm>
#include <cstdint>
#include <utility>

#include "check/body_checker.h"
#include "declare/lifetimes.h"
#include "declare/substitute.h"

namespace polyc::check {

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
  const auto quantify = [&](Region region) {
    return region.kind == Region::Kind::Unknown ? Region{Region::Kind::Bound, count++} : Region{};
  };
  TypeList signature = closure.params;
  for (std::size_t i = 0; i < signature.size(); ++i) {
    const Annotation* written = body_.annotation_of(form.params[i].type);
    if (written != nullptr) signature[i] = declare::map_regions(types_, written->type, quantify);
  }
  signature.push_back(closure.result);
  return count != 0 ? types_.tuple(std::move(signature)) : nullptr;
}

void BodyChecker::settle_annotations() {
  const auto is_settled = [&](Type& type) {
    if (type != nullptr) type = inference_.resolve(type);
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
