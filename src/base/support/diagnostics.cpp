#include "base/support/diagnostics.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <limits>
#include <map>
#include <string_view>

namespace polyc {
namespace {

constexpr auto kFutureIncompatible = std::to_array<std::string_view>(
    {"ambiguous_associated_items", "conflicting_repr_hints", "elided_lifetimes_in_associated_constant",
     "ill_formed_attribute_input", "invalid_type_param_default", "patterns_in_fns_without_body"});

/// Whether `#[allow(name)]` speaks of `lint`, by itself or as one of rustc's groups.
bool names_lint(std::string_view name, std::string_view lint) {
  if (name == lint) return true;
  if (name == "future_incompatible") return std::ranges::count(kFutureIncompatible, lint) != 0;
  if (name == "nonstandard_style") return lint.starts_with("non_");
  return name == "unused" && (lint.starts_with("unused_") || lint.starts_with("unreachable_") || lint == "dead_code");
}

bool contains(Span outer, Span inner) {
  return outer.file == inner.file && outer.begin <= inner.begin && inner.end <= outer.end;
}

bool adds_variant(const Diagnostic& first, const Diagnostic& raised) {
  return !raised.variants.empty() &&
         std::ranges::find(first.variants, raised.variants[0].name, &VariantContext::name) == first.variants.end();
}

/// For two with one span. `x * 2.0` is one mistake, though a `u8` and a `bool` fail it with different codes.
bool is_same_mistake(const Diagnostic& first, const Diagnostic& raised) {
  if (first.code.id == raised.code.id) return true;
  return first.severity == Severity::Error && raised.severity == Severity::Error && !first.variants.empty() &&
         adds_variant(first, raised);
}

}  // namespace

Diagnostic& Diagnostic::caret(std::string text) {
  caret_text = std::move(text);
  return *this;
}

Diagnostic& Diagnostic::label(Span where, std::string text) {
  labels.push_back({where, std::move(text)});
  return *this;
}

Diagnostic& Diagnostic::note(std::string text) {
  notes.push_back(std::move(text));
  return *this;
}

Diagnostic& Diagnostic::help(std::string text) {
  helps.push_back(std::move(text));
  return *this;
}

Diagnostic& Diagnostic::fix(std::string title, Span where, std::string replacement) {
  fixes.push_back({std::move(title), where, std::move(replacement)});
  return *this;
}

void Diagnostics::set_lint(LintSetting setting, Span span) { lint_settings_.emplace_back(std::move(setting), span); }

LintLevel Diagnostics::level_at(std::string_view lint, Span span, LintLevel level) const {
  Span innermost{span.file, 0, std::numeric_limits<std::uint32_t>::max()};
  for (const auto& [setting, extent] : lint_settings_) {
    if (!contains(extent, span) || !contains(innermost, extent) || !names_lint(setting.name, lint)) continue;
    innermost = extent;
    level = setting.level;
  }
  return level;
}

Diagnostic& Diagnostics::add(Severity severity, Code code, Span span, std::string message) {
  if (!code.lint.empty()) {
    LintLevel level = level_at(code.lint, span, severity == Severity::Error ? LintLevel::Deny : LintLevel::Warn);
    // `warnings` names whatever would warn, so it leaves a denied lint alone.
    if (level == LintLevel::Warn) level = level_at("warnings", span, level);
    if (level == LintLevel::Allow) return silenced_.emplace_back();
    severity = level == LintLevel::Deny ? Severity::Error : Severity::Warning;
  }
  if (severity == Severity::Error) ++error_count_;
  raised_.push_back({.severity = severity, .code = code, .span = span, .message = std::move(message)});
  Diagnostic& added = raised_.back();
  if (severity == Severity::Error && !code.lint.empty()) added.note(fmt::format("the lint `{}` is denied", code.lint));
  if (variant_) added.variants.push_back({variant_->name, variant_->bindings, added.message});
  return added;
}

std::vector<Diagnostic> Diagnostics::merged() const {
  std::map<Span, std::vector<Diagnostic>> mistakes;
  for (const Diagnostic& raised : raised_) {
    std::vector<Diagnostic>& here = mistakes[raised.span];
    const auto same =
        std::ranges::find_if(here, [&](const Diagnostic& first) { return is_same_mistake(first, raised); });
    if (same == here.end()) {
      here.push_back(raised);
    } else if (adds_variant(*same, raised)) {
      same->variants.push_back(raised.variants[0]);
    }
  }

  std::vector<Diagnostic> result;
  result.reserve(mistakes.size());
  for (auto& [span, here] : mistakes) {
    std::ranges::sort(here, {}, [](const Diagnostic& mistake) { return mistake.code.id; });
    std::ranges::move(here, std::back_inserter(result));
  }
  return result;
}

}  // namespace polyc
