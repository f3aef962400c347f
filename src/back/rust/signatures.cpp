#include "back/rust/signatures.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <span>

#include "back/rust/llvm_text.h"

namespace polyc::rust {
namespace {

/// What has `name` in a node such as `!DIBasicType(name: "u8", size: 8)`, without quotes.
std::string_view field(std::string_view node, std::string_view name) {
  for (std::string_view part : split_outside_brackets(enclosed(node, node.find('(')), ',')) {
    if (!part.starts_with(name) || !part.substr(name.size()).starts_with(": ")) continue;
    part.remove_prefix(name.size() + 2);
    return part.starts_with('"') ? part.substr(1, part.size() - 2) : part;
  }
  return {};
}

/// A negative one wraps. LLVM leaves out a zero.
std::uint64_t number(std::string_view node, std::string_view name) {
  const std::string_view text = field(node, name);
  const bool is_negative = text.starts_with('-');
  std::uint64_t value = 0;
  const char* const end = text.data() + text.size();
  if (std::from_chars(text.data() + (is_negative ? 1 : 0), end, value).ptr != end) refuse_text(node);
  return is_negative ? 0 - value : value;
}

std::string_view reference_mark(std::string_view name) {
  return name.starts_with("&mut ") || name.starts_with("*mut ") ? "&mut " : "&";
}

/// Empty if `word` isn't there, or is the last.
std::string_view word_after(std::span<const std::string_view> words, std::string_view word) {
  const auto found = std::ranges::find(words, word);
  return words.end() - found > 1 ? found[1] : "";
}

/// Of all the attributes that change how a value is passed, rustc gives these to an `extern "C"` function.
bool is_repeated_by_calls(std::string_view attribute) {
  return attribute == "zeroext" || attribute == "signext" || attribute == "sret" || attribute == "byval";
}

bool is_other_way_of_passing(std::string_view attribute) {
  constexpr auto kOthers =
      std::to_array<std::string_view>({"inreg", "byref", "inalloca", "preallocated", "nest", "alignstack"});
  return std::ranges::count(kOthers, attribute) != 0 || attribute.starts_with("swift");
}

MachineValue machine_value(std::string_view type, std::span<const std::string_view> words,
                           std::string_view definition) {
  MachineValue value = {std::string(type)};
  for (const std::string_view word : words) {
    const std::string_view attribute = word.substr(0, word.find('('));
    if (is_other_way_of_passing(attribute)) refuse_text(definition);
    if (is_repeated_by_calls(attribute)) value.attributes += fmt::format("{} ", word);
  }
  const std::string_view alignment = word_after(words, "align");
  if (!value.attributes.empty() && !alignment.empty()) value.attributes += fmt::format("align {} ", alignment);
  return value;
}

}  // namespace

Signatures::Signatures(std::string_view module) {
  for (const std::string_view line : lines_of(module)) {
    if (line.starts_with('!')) nodes_.emplace(line.substr(0, line.find(' ')), line.substr(line.find('=') + 1));
    if (line.starts_with("define ") && !line.starts_with("define internal "))
      definitions_.emplace(global_name(line), line);
  }
}

std::optional<CrateSignature> Signatures::find(std::string_view symbol) const {
  const auto found = definitions_.find(symbol);
  if (found == definitions_.end()) return std::nullopt;
  const std::string_view line = found->second;
  const std::size_t name = line.find('@');

  CrateSignature signature;
  // define [LINKAGE] [CONVENTION] [ATTRIBUTES] TYPE @NAME(TYPE [ATTRIBUTES] %NAME, …) [ATTRIBUTES] !dbg !N {
  const std::vector<std::string_view> before = split_outside_brackets(line.substr(0, name), ' ');
  signature.result = machine_value(before.back(), before, line);
  for (const std::string_view word : before) {
    if (word.ends_with("cc") || word.starts_with("cc")) signature.convention = word;
  }
  for (const std::string_view param : split_outside_brackets(enclosed(line, line.find('(', name)), ',')) {
    const std::vector<std::string_view> words = split_outside_brackets(param, ' ');
    if (words.empty() || !words.back().starts_with('%')) refuse_text(line);
    signature.params.push_back(machine_value(words.front(), words, line));
  }
  signature.returns_in_memory = !signature.params.empty() && signature.params[0].attributes.starts_with("sret");

  const std::string_view subprogram = node(word_after(split_outside_brackets(line, ' '), "!dbg"));
  const std::string_view type = node(field(subprogram, "type"));
  for (const std::string_view id : list(field(type, "types"))) signature.param_shapes.push_back(shape(id, false));
  if (signature.param_shapes.empty()) signature.param_shapes = {"a type that the crate's profile hides, with `debug`"};
  signature.result_shape = signature.param_shapes.front();
  signature.param_shapes.erase(signature.param_shapes.begin());
  return signature;
}

std::string_view Signatures::node(std::string_view id) const {
  if (id.empty() || id == "null") return "";
  const auto found = nodes_.find(id);
  if (found == nodes_.end()) refuse_text(id);
  return found->second;
}

std::vector<std::string_view> Signatures::list(std::string_view id) const {
  return split_outside_brackets(enclosed(node(id), node(id).find('{')), ',');
}

std::string Signatures::shape(std::string_view id, bool is_inner) const {
  if (id == "null") return "()";
  const std::string_view type = node(id);
  const std::string_view tag = field(type, "tag");
  const std::string_view name = field(type, "name");
  const std::vector<std::string_view> elements = list(field(type, "elements"));
  const bool is_reference = name.starts_with('&') || name.starts_with('*');
  // Poly has no reference inside a value, so those aren't followed, and no cycle is.
  if (is_reference && !is_inner && tag == "DW_TAG_pointer_type") {
    return fmt::format("{}{}", reference_mark(name), shape(field(type, "baseType"), true));
  }
  if (is_reference && !is_inner && name.ends_with(']') && !elements.empty()) {
    const std::string_view pointer = node(field(node(elements[0]), "baseType"));
    return fmt::format("{}[{}]", reference_mark(name), shape(field(pointer, "baseType"), true));
  }
  if (tag == "DW_TAG_array_type" && !elements.empty()) {
    return fmt::format("[{}; {}]", shape(field(type, "baseType"), true), number(node(elements[0]), "count"));
  }
  const bool has_members = tag == "DW_TAG_structure_type" || tag == "DW_TAG_enumeration_type";
  const bool has_payloads = !elements.empty() && field(node(elements[0]), "tag") == "DW_TAG_variant_part";
  if (is_reference || !has_members || has_payloads) return std::string(name);
  return fmt::format("{{{}}} (size {}, align {})", members(type), number(type, "size") / 8, number(type, "align") / 8);
}

std::string Signatures::members(std::string_view type) const {
  const std::uint64_t mask = ~std::uint64_t{0} >> (64 - std::clamp<std::uint64_t>(number(type, "size"), 1, 64));
  std::vector<std::string> parts;
  for (const std::string_view id : list(field(type, "elements"))) {
    const std::string_view member = node(id);
    std::string_view name = field(member, "name");
    if (name.starts_with("__") && name.find_first_not_of("0123456789", 2) == std::string_view::npos)
      name.remove_prefix(2);
    parts.push_back(
        field(member, "value").empty()
            ? fmt::format("{}: {} at {}", name, shape(field(member, "baseType"), true), number(member, "offset") / 8)
            : fmt::format("{} = {}", name, number(member, "value") & mask));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

}  // namespace polyc::rust
