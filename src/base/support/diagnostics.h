#pragma once

#include <fmt/core.h>

#include <cstddef>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/support/code.h"
#include "base/support/span.h"

namespace polyc {

enum class Severity : std::uint8_t { Error, Warning };

enum class LintLevel : std::uint8_t { Allow, Warn, Deny };

/// What an attribute such as `#[allow(name)]` asks of a lint, or of a group of them.
struct LintSetting {
  std::string name;
  LintLevel level = LintLevel::Allow;
};

struct Label {
  Span span;
  std::string text;
};

/// Replacing `span` by `replacement` would mend the program.
struct Fix {
  std::string title;
  Span span;
  std::string replacement;
};

/// A variant of a `poly fn` in which a diagnostic holds.
struct VariantContext {
  std::string name;
  std::string bindings;  ///< Such as "`Energy` = `()`"; empty with no variant generics.
  std::string message;   ///< The diagnostic's message in this variant, filled in by `Diagnostics`.
};

struct Diagnostic {
  Severity severity = Severity::Error;
  Code code;
  Span span;
  std::string message;
  std::string caret_text;
  std::vector<Label> labels;
  std::vector<std::string> notes;
  std::vector<std::string> helps;
  std::vector<Fix> fixes;
  std::vector<VariantContext> variants;

  /// Sets the text beside the primary carets.
  Diagnostic& caret(std::string text);
  Diagnostic& label(Span where, std::string text);
  Diagnostic& note(std::string text);
  Diagnostic& help(std::string text);
  Diagnostic& fix(std::string title, Span where, std::string replacement);
};

/// Collects diagnostics. Those with one code and span are one mistake, whichever variants raised them.
class Diagnostics {
 public:
  template <typename... Args>
  Diagnostic& error(Code code, Span span, fmt::format_string<Args...> format, Args&&... args) {
    return add(Severity::Error, code, span, fmt::format(format, std::forward<Args>(args)...));
  }

  template <typename... Args>
  Diagnostic& warning(Code code, Span span, fmt::format_string<Args...> format, Args&&... args) {
    return add(Severity::Warning, code, span, fmt::format(format, std::forward<Args>(args)...));
  }

  /// Holds for what is raised inside `span` from now on. The innermost setting decides, and of several there, the last.
  void set_lint(LintSetting setting, Span span);

  /// Counts repeats too, so that a stage can tell whether its own work raised an error.
  std::size_t error_count() const { return error_count_; }
  bool has_errors() const { return error_count_ != 0; }

  /// Each mistake once, with all its variants, in source order.
  std::vector<Diagnostic> merged() const;

  /// While one lives, diagnostics hold in the given variant; in none, given nothing. Scopes nest.
  class VariantScope {
   public:
    VariantScope(Diagnostics& diagnostics, std::optional<VariantContext> variant)
        : diagnostics_(diagnostics), outer_(std::exchange(diagnostics.variant_, std::move(variant))) {}
    ~VariantScope() { diagnostics_.variant_ = std::move(outer_); }
    VariantScope(const VariantScope&) = delete;
    VariantScope& operator=(const VariantScope&) = delete;

   private:
    Diagnostics& diagnostics_;
    std::optional<VariantContext> outer_;
  };

 private:
  Diagnostic& add(Severity severity, Code code, Span span, std::string message);
  /// The level that the settings give `lint` at `span`, or else `level`.
  LintLevel level_at(std::string_view lint, Span span, LintLevel level) const;

  std::deque<Diagnostic> raised_;
  std::deque<Diagnostic> silenced_;
  std::vector<std::pair<LintSetting, Span>> lint_settings_;
  std::optional<VariantContext> variant_;
  std::size_t error_count_ = 0;
};

}  // namespace polyc
