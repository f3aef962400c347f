#include "driver/lsp/features/param_attributes.h"

#include <algorithm>
#include <array>
#include <string>

#include "driver/lsp/analysis/tokens.h"

namespace polyc::lsp {
namespace {

struct ParamAttribute {
  std::string_view name;
  std::string_view usage;
  std::string_view help;
};

constexpr auto kParamAttributes = std::to_array<ParamAttribute>({
    {"row", "#[row] &[T] | &mut [T]", "Each cell gets its own run of a buffer's elements."},
    {"sum", "#[sum] &mut T", "Each cell's value starts as zero. The host gets their sum."},
    {"min", "#[min] &mut T", "Each cell's value starts as the greatest there is. The host gets the least, or a NaN."},
    {"max", "#[max] &mut T", "Each cell's value starts as the least there is. The host gets the greatest, or a NaN."},
    {"reduce", "#[reduce(op)] &mut T",
     "Each cell's value starts as `T::default()`. The host gets them joined by `op`, as a tree in the cells' order."},
    {"append", "#[append] &mut Option<T> | &mut ArrayVec<T, N>",
     "Each cell starts with no item. The host gets all the items, packed in the cells' order, and their count."},
});

/// Whether `#[` comes just before `begin`, in the list of a kernel's parameters.
bool starts_param_attribute(std::string_view text, std::uint32_t begin) {
  const std::string_view before = text.substr(0, begin);
  const std::size_t kernel = before.rfind("#[kernel");
  if (!before.ends_with("#[") || kernel == std::string_view::npos || is_in_prose(text, begin)) return false;
  const std::string_view head = before.substr(kernel);
  return std::ranges::count(head, '(') > std::ranges::count(head, ')') && head.find('{') == std::string_view::npos;
}

}  // namespace

std::optional<std::vector<Completion>> complete_param_attribute(std::string_view text, std::uint32_t begin) {
  if (!starts_param_attribute(text, begin)) return std::nullopt;
  std::vector<Completion> list;
  list.reserve(kParamAttributes.size());
  for (const auto& [name, usage, help] : kParamAttributes) {
    list.push_back({std::string(name), Category::Keyword, std::string(usage), std::string(help)});
  }
  return list;
}

std::optional<Hover> hover_param_attribute(const FileView& view, Span word) {
  const auto* found = std::ranges::find(kParamAttributes, view.sources().text(word), &ParamAttribute::name);
  if (found == kParamAttributes.end() || !starts_param_attribute(view.text(), word.begin)) return std::nullopt;
  return Hover{word, {std::string(found->usage)}, {std::string(found->help)}};
}

}  // namespace polyc::lsp
