#include "driver/lsp/features/kernel_options.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "base/model/settings.h"
#include "driver/lsp/analysis/repair.h"
#include "driver/lsp/analysis/tokens.h"

namespace polyc::lsp {
namespace {

constexpr std::string_view kOpening = "#[kernel(";

/// What stands before `offset` of the option that holds it, without white space.
std::optional<std::string> option_before(std::string_view text, std::uint32_t offset) {
  const std::size_t opening = text.substr(0, offset).rfind(kOpening);
  if (opening == std::string_view::npos) return std::nullopt;
  const std::string_view inside = text.substr(0, offset).substr(opening + kOpening.size());
  const bool is_in_list = std::ranges::count(inside, '[') != std::ranges::count(inside, ']');
  if (is_in_list || inside.find_first_of("(){") != std::string_view::npos) return std::nullopt;
  if (is_in_prose(text, static_cast<std::uint32_t>(opening))) return std::nullopt;
  std::string option(inside.substr(inside.rfind(',') + 1));
  std::erase_if(option, [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; });
  return option;
}

const Setting* find_option(std::string_view name) {
  const auto found = std::ranges::find(kernel_options(), name, &Setting::name);
  return found != kernel_options().end() ? &*found : nullptr;
}

std::string values_text(const Setting& option) {
  if (!option.words.empty()) return fmt::format("\"{}\"", fmt::join(option.words, "\" | \""));
  return fmt::format("{}..={}", option.range.least, option.range.most);
}

}  // namespace

std::optional<std::vector<Completion>> complete_option(std::string_view text, std::uint32_t begin) {
  const std::optional<std::string> before = option_before(text, begin);
  if (!before) return std::nullopt;
  std::vector<Completion> list;
  if (before->empty()) {
    for (const Setting& option : kernel_options()) {
      list.push_back({std::string(option.name), Category::Field, values_text(option), std::string(option.help)});
    }
  } else if (const Setting* option = find_option(before->substr(0, before->find('=')))) {
    const std::string_view quote = before->ends_with('"') ? "" : "\"";
    if (before->ends_with("=\"") || before->ends_with('=')) {
      for (const std::string_view word : option->words) list.push_back({fmt::format("{0}{1}{0}", quote, word)});
    }
  }
  return list;
}

std::optional<Hover> hover_option(const FileView& view, Span word) {
  const std::optional<std::string> before = option_before(view.text(), word.begin);
  if (!before) return std::nullopt;
  const std::string so_far = *before + std::string(view.sources().text(word));
  const Setting* option = find_option(so_far.substr(0, so_far.find('=')));
  if (option == nullptr) return std::nullopt;
  return Hover{word,
               {fmt::format("{} = {}", option->name, values_text(*option))},
               {fmt::format("An option of kernels: {}.", option->help)}};
}

}  // namespace polyc::lsp
