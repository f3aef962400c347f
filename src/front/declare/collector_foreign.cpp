// `extern` blocks.
#include <algorithm>
#include <cctype>
#include <optional>
#include <string>
#include <string_view>

#include "base/model/foreign.h"
#include "front/declare/codes.h"
#include "front/declare/collector.h"

namespace polyc::declare {
namespace {

std::optional<Link> read_link(const ast::Item& block, Diagnostics& diagnostics) {
  const std::string& abi = block.as<ast::ExternBlock>()->abi;
  if (abi != "cuda" && abi != "rust") {
    diagnostics.error(codes::kRefused, block.span, "Poly has no `extern \"{}\"`", abi)
        .note("it has `extern \"cuda\"`, for a header's functions, and `extern \"rust\"`, for a crate's");
    return std::nullopt;
  }
  const std::string_view key = abi == "cuda" ? "header" : "crate";
  const ast::Attribute* link = find_attribute(block.attributes, "link");
  const bool has_key = link != nullptr && link->args.size() == 1 && link->args[0].text == key;
  const ast::Attribute* path = has_key ? assigned_string(link->args[0]) : nullptr;
  if (path == nullptr || path->text.empty() ||
      std::ranges::count(block.attributes, "link", &ast::Attribute::text) > 1) {
    diagnostics.error(codes::kMalformedAttribute, link != nullptr ? link->span : block.span,
                      "an `extern \"{}\"` block needs one `#[link({} = \"…\")]`", abi, key);
    return std::nullopt;
  }
  return Link{abi == "cuda" ? Language::Cuda : Language::Rust, path->text, path->span};
}

/// It becomes code in the other language, so it must be no more than a name.
bool is_symbol(std::string_view text, Language language) {
  const std::size_t end = language == Language::Cuda ? text.find("::") : std::string_view::npos;
  const std::string_view first = text.substr(0, end);
  const auto is_part = [](unsigned char c) { return c == '_' || (c < 0x80 && std::isalnum(c) != 0); };
  if (first.empty() || (first[0] >= '0' && first[0] <= '9') || !std::ranges::all_of(first, is_part)) return false;
  return end == std::string_view::npos || is_symbol(text.substr(end + 2), language);
}

std::string read_symbol(const ast::Item& function, Language language, Diagnostics& diagnostics) {
  const ast::Attribute* attribute = find_attribute(function.attributes, "link_name");
  const ast::Attribute* given = attribute != nullptr ? assigned_string(*attribute) : nullptr;
  const std::string& symbol = given != nullptr ? given->text : function.name.text;
  if (attribute != nullptr && given == nullptr) {
    diagnostics.error(codes::kMalformedAttribute, attribute->span, "`#[link_name]` has the form `link_name = \"…\"`");
  } else if (!is_symbol(symbol, language)) {
    diagnostics.error(codes::kMalformedAttribute, given != nullptr ? given->span : function.name.span,
                      "a foreign function's name has only ASCII letters, digits and `_`");
  }
  return symbol;
}

/// What a foreign function can't be, if `item` is that.
std::string_view foreign_flaw(const ast::Item& item) {
  const auto* function = item.as<ast::Function>();
  if (function == nullptr) return "hold anything but functions";
  if (function->body != nullptr) return "give a function a body";
  if (function->is_poly) return "hold a `poly fn`";
  if (function->is_const) return "hold a `const fn`";
  if (function->has_self) return "hold a method";
  return "";
}

}  // namespace

void Collector::collect_extern_block(const ast::Item& item, Place place) {
  const std::optional<Link> link = read_link(item, diagnostics_);
  for (const ast::Item* member : item.as<ast::ExternBlock>()->items) {
    if (!is_configured(*member, with_tests_, diagnostics_)) continue;
    const std::string_view flaw = foreign_flaw(*member);
    if (!flaw.empty() && !member->is<ast::Error>()) {
      diagnostics_.error(codes::kForeignSignature, member->span, "an `extern` block can't {}", flaw);
    }
    if (!link || !flaw.empty()) {
      define_error(place.scope, member->name);
      continue;
    }
    check_attributes(member->attributes, kForeignFunction, false, diagnostics_);
    auto& function = make<ForeignDef>(*member, member->name, place.scope, place.parent);
    function.syntax = member->as<ast::Function>();
    function.is_unsafe = function.syntax->is_unsafe;
    function.must_use = find_attribute(member->attributes, "must_use") != nullptr;
    function.link = *link;
    function.symbol = read_symbol(*member, link->language, diagnostics_);
    for (const ast::Param& param : function.syntax->params) {
      check_attributes(param.attributes, kForeignParameter, false, diagnostics_);
    }
    collect_blocks(member->span, {}, place.scope, function);
    define(place.scope, Namespace::Values, function);
  }
}

}  // namespace polyc::declare
