#include "driver/cli/run_options.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <string_view>

#include "driver/cli/exit_status.h"

namespace polyc::cli {
namespace {

[[noreturn]] void refuse_word(std::string_view word, std::string_view reason) {
  throw Failure(ExitStatus::WrongCommandLine, fmt::format("`{}` {}", word, reason));
}

run::Assignment split_assignment(const std::string& word, std::string_view form) {
  const std::size_t sign = word.find('=');
  if (sign == 0 || sign == std::string::npos || sign + 1 == word.size())
    refuse_word(word, fmt::format("is not {}", form));
  return {word.substr(0, sign), word.substr(sign + 1)};
}

std::optional<std::uint64_t> whole_number(std::string_view text) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

}  // namespace

void RunOptions::add_words(const std::vector<std::string>& words) {
  for (const std::string& word : words) {
    if (&word == words.data() && word.find('=') == std::string::npos) {
      request.kernel = word;
      continue;
    }
    run::Assignment value = split_assignment(word, "NAME=VALUE");
    if (std::ranges::count(request.values, value.name, &run::Assignment::name) != 0)
      refuse_word(value.name, "is given twice");
    request.values.push_back(std::move(value));
  }
}

void RunOptions::add_output(const std::string& text) { outputs.push_back(split_assignment(text, "NAME=FILE.npy")); }

void RunOptions::set_device(const std::string& text) {
  constexpr std::string_view kNumbered = "cuda:";
  if (text != "cpu" && text != "cuda" &&
      !(text.starts_with(kNumbered) && whole_number(text.substr(kNumbered.size())))) {
    refuse_word(text, "is no device: `--device` takes cpu, cuda or cuda:N");
  }
  device = text;
}

void RunOptions::set_space(const std::string& text) {
  request.space.clear();
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find('x', start), text.size());
    const std::optional<std::uint64_t> extent = whole_number(text.substr(start, end - start));
    if (!extent || request.space.size() == 3) refuse_word(text, "is no space: `--space` takes W, WxH or WxHxD");
    request.space.insert(request.space.begin(), *extent);
    start = end + 1;
  }
}

}  // namespace polyc::cli
