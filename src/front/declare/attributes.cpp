#include "front/declare/attributes.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "base/support/suggest.h"
#include "front/declare/codes.h"

namespace polyc::declare {
namespace {

enum class AttributeForm : std::uint8_t { Word, List, WordOrList, WordOrString, Any };

struct Rule {
  std::string_view name;
  unsigned sites = 0;
  std::string_view place;
  AttributeForm form = AttributeForm::Any;
  bool is_library_only = false;
};

constexpr unsigned kFunctions = kFreeFunction | kMethod;
constexpr unsigned kAnywhere = ~0U;
constexpr unsigned kItems = kAnywhere & ~static_cast<unsigned>(kCase | kParameter | kForeignParameter);

constexpr std::array kRules{
    Rule{"allow", kAnywhere, ""},
    Rule{"append", kParameter, "a kernel's parameter", AttributeForm::Word},
    Rule{"cfg", kItems, "an item", AttributeForm::List},
    Rule{"cold", kFunctions, "a function", AttributeForm::Word},
    Rule{"default", kCase, "a case of an enum", AttributeForm::Word},
    Rule{"derive", kAdt, "a struct, an enum or an enumset", AttributeForm::List},
    Rule{"doc", kItems | kCase, "an item"},
    Rule{"expect", kAnywhere, ""},
    Rule{"export", kFreeFunction, "a free function", AttributeForm::Word},
    Rule{"for_each", kImpl, "an `impl`", AttributeForm::List, true},
    Rule{"inline", kFunctions, "a function"},
    Rule{"intrinsic", kFunctions, "a function", AttributeForm::Any, true},
    Rule{"kernel", kFreeFunction, "a free function", AttributeForm::WordOrList},
    Rule{"link", kExternBlock, "an `extern` block", AttributeForm::List},
    Rule{"link_name", kForeignFunction, "a function in an `extern` block"},
    Rule{"max", kParameter, "a kernel's parameter", AttributeForm::Word},
    Rule{"min", kParameter, "a kernel's parameter", AttributeForm::Word},
    Rule{"must_use", kItems, "an item", AttributeForm::WordOrString},
    Rule{"no_std", kModule, "the root module", AttributeForm::Word},
    Rule{"non_exhaustive", kAdt | kCase, "a struct, an enum or a case", AttributeForm::Word},
    Rule{"plain_data", kAdt, "a struct", AttributeForm::Word, true},
    Rule{"reduce", kParameter, "a kernel's parameter"},
    Rule{"repr", kAdt, "a struct, an enum or an enumset", AttributeForm::List},
    Rule{"row", kParameter, "a kernel's parameter", AttributeForm::Word},
    Rule{"rustfmt::skip", kAnywhere, ""},
    Rule{"should_panic", kFreeFunction, "a test"},
    Rule{"sum", kParameter, "a kernel's parameter", AttributeForm::Word},
    Rule{"test", kFreeFunction, "a free function", AttributeForm::Word},
    Rule{"track_caller", kFunctions, "a function", AttributeForm::Word},
    Rule{"unroll", 0, "a `for` loop"},
    Rule{"warn", kAnywhere, ""},
};

void report_unknown(const ast::Attribute& attribute, Diagnostics& diagnostics) {
  std::vector<std::string> names;
  for (const Rule& rule : kRules) {
    if (!rule.is_library_only) names.emplace_back(rule.name);
  }
  Diagnostic& error =
      diagnostics.error(codes::kUnknownAttribute, attribute.span, "Poly has no attribute `{}`", attribute.text);
  if (const auto close = closest_name(attribute.text, names)) error.help(fmt::format("did you mean `{}`?", *close));
}

void check_form(const ast::Attribute& attribute, AttributeForm form, Diagnostics& diagnostics) {
  if (form == AttributeForm::Word && !attribute.is_bare_word()) {
    diagnostics.error(codes::kMalformedAttribute, attribute.span, "`#[{}]` takes no arguments", attribute.text);
  } else if (form == AttributeForm::WordOrString && !attribute.is_bare_word() &&
             assigned_string(attribute) == nullptr) {
    diagnostics.error(codes::kMalformedAttribute, attribute.span, "`#[{}]` takes only `= \"…\"`", attribute.text);
  } else if ((form == AttributeForm::List && !attribute.has_list) ||
             (form == AttributeForm::WordOrList && attribute.is_assignment)) {
    diagnostics.error(codes::kMalformedAttribute, attribute.span, "`#[{0}]` takes a list, as in `#[{0}(…)]`",
                      attribute.text);
  }
}

void check_inline(const ast::Attribute& attribute, Diagnostics& diagnostics) {
  const auto is_hint = [](const ast::Attribute& term) {
    return term.is_bare_word() && (term.text == "always" || term.text == "never");
  };
  if (attribute.is_bare_word() || (attribute.has_list && attribute.args.size() == 1 && is_hint(attribute.args[0])))
    return;
  diagnostics.error(assigned_string(attribute) != nullptr ? codes::kIllFormedAttribute : codes::kMalformedAttribute,
                    attribute.span, "expected `#[inline]`, `#[inline(always)]` or `#[inline(never)]`");
}

bool names_one_path(const ast::Attribute& attribute) {
  return attribute.has_list && attribute.args.size() == 1 && attribute.args[0].is_bare_word();
}

/// Nothing for a condition that Poly lacks.
std::optional<bool> holds(const ast::Attribute& condition, bool with_tests) {
  if (condition.text == "test" && condition.is_bare_word()) return with_tests;
  if (!condition.has_list) return std::nullopt;
  std::size_t true_count = 0;
  for (const ast::Attribute& part : condition.args) {
    const std::optional<bool> value = holds(part, with_tests);
    if (!value) return std::nullopt;
    if (*value) ++true_count;
  }
  if (condition.text == "not" && condition.args.size() == 1) return true_count == 0;
  if (condition.text == "all") return true_count == condition.args.size();
  if (condition.text == "any") return true_count != 0;
  return std::nullopt;
}

}  // namespace

const ast::Attribute* find_attribute(std::span<const ast::Attribute> attributes, std::string_view name) {
  const auto found = std::ranges::find(attributes, name, &ast::Attribute::text);
  return found != attributes.end() ? &*found : nullptr;
}

bool gives_param_kind(const ast::Attribute& attribute) {
  const auto rule = std::ranges::find(kRules, attribute.text, &Rule::name);
  return rule != kRules.end() && rule->sites == kParameter;
}

std::optional<std::string> expected_panic(std::span<const ast::Attribute> attributes) {
  const ast::Attribute* term = find_attribute(attributes, "should_panic");
  if (term == nullptr || term->args.empty()) return "";
  if (!term->is_assignment && term->args.size() == 1 && term->args[0].text == "expected") term = term->args.data();
  if (!term->is_assignment || term->args[0].kind != ast::Attribute::Kind::String) return std::nullopt;
  return term->args[0].text;
}

bool is_configured(const ast::Item& item, bool with_tests, Diagnostics& diagnostics) {
  for (const ast::Attribute& attribute : item.attributes) {
    if (attribute.text == "test" && !with_tests && item.is<ast::Function>()) return false;
    if (attribute.text != "cfg") continue;
    const std::optional<bool> value = attribute.args.size() == 1 ? holds(attribute.args[0], with_tests) : std::nullopt;
    if (!value) {
      diagnostics.error(codes::kMalformedAttribute, attribute.span, "`#[cfg]` knows only the condition `test`");
    } else if (!*value) {
      return false;
    }
  }
  return true;
}

void check_attributes(std::span<const ast::Attribute> attributes, AttributeSite site, bool is_library,
                      Diagnostics& diagnostics) {
  for (const ast::Attribute& attribute : attributes) {
    const auto rule = std::ranges::find(kRules, attribute.text, &Rule::name);
    if (rule == kRules.end() || attribute.kind != ast::Attribute::Kind::Word ||
        (rule->is_library_only && !is_library)) {
      report_unknown(attribute, diagnostics);
      continue;
    }
    if ((rule->sites & site) == 0) {
      diagnostics.error(codes::kMalformedAttribute, attribute.span, "`#[{}]` belongs on {}", rule->name, rule->place);
      continue;
    }
    check_form(attribute, rule->form, diagnostics);
    if (rule->name == "inline") check_inline(attribute, diagnostics);
    if (rule->name == "reduce" && !names_one_path(attribute)) {
      diagnostics.error(codes::kMalformedAttribute, attribute.span,
                        "`#[reduce]` takes the name of a function, as in `#[reduce(join)]`");
    }
    if (rule->name == "should_panic" && !expected_panic({&attribute, 1})) {
      diagnostics.error(codes::kMalformedAttribute, attribute.span, "`#[should_panic]` takes only `expected = \"…\"`");
    }
  }
}

}  // namespace polyc::declare
