#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/support/diagnostics.h"
#include "front/syntax/items.h"

namespace polyc::declare {

/// What an attribute is written on. Each is a bit, so that a table can list several.
enum AttributeSite : std::uint16_t {
  kFreeFunction = 1U << 0U,
  kMethod = 1U << 1U,
  kAdt = 1U << 2U,
  kCase = 1U << 3U,
  kParameter = 1U << 4U,
  kImpl = 1U << 5U,
  kExternBlock = 1U << 6U,
  kModule = 1U << 7U,
  kOtherItem = 1U << 8U,
  kForeignFunction = 1U << 9U,
  kForeignParameter = 1U << 10U,
};

const ast::Attribute* find_attribute(std::span<const ast::Attribute> attributes, std::string_view name);

inline bool is_exported(const ast::Item& item) { return find_attribute(item.attributes, "export") != nullptr; }

/// Whether it is one of those that only a kernel's parameter has, such as `#[row]`.
bool gives_param_kind(const ast::Attribute& attribute);

/// The text in `#[should_panic(expected = "…")]`, or empty. Nothing if the attribute is malformed.
std::optional<std::string> expected_panic(std::span<const ast::Attribute> attributes);

/// Whether `#[cfg]` and `#[test]` leave the item in the program.
bool is_configured(const ast::Item& item, bool with_tests, Diagnostics& diagnostics);

/// Reports attributes that are unknown, malformed or out of place.
void check_attributes(std::span<const ast::Attribute> attributes, AttributeSite site, bool is_library,
                      Diagnostics& diagnostics);

}  // namespace polyc::declare
