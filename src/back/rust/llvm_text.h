// LLVM's IR as its tools print it, with one definition's head, instruction or node on each line.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace polyc::rust {

inline bool has(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

std::vector<std::string_view> lines_of(std::string_view text);

/// Gives `text` with each line as `edit` leaves it.
std::string edit_lines(std::string_view text, const std::function<void(std::string& line)>& edit);

/// Splits at each `separator` that stands outside brackets and quotes. Leaves out what is empty, and spaces around.
std::vector<std::string_view> split_outside_brackets(std::string_view text, char separator);

/// What the bracket at `open` encloses.
std::string_view enclosed(std::string_view text, std::size_t open);

/// The name after the first `@`, as it is written. Empty if there is none.
std::string_view global_name(std::string_view line);

/// Throws `SystemError`, for text that matters and has an unknown form: a guess could give wrong code.
[[noreturn]] void refuse_text(std::string_view text);

/// Adds `definitions` to a module, and takes out its declarations of the same functions.
std::string with_definitions(std::string_view module, std::string_view definitions);

}  // namespace polyc::rust
