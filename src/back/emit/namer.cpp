#include "back/emit/namer.h"

#include <fmt/format.h>

namespace polyc::emit {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
bool is_lower(char c) { return c >= 'a' && c <= 'z'; }

/// Only ASCII, and none of the forms that C++ reserves: `_X`, and `__` anywhere.
std::string identifier_like(std::string_view wanted) {
  std::string name;
  for (const char c : wanted) {
    if (is_digit(c) || is_upper(c) || is_lower(c)) {
      name += c;
    } else if (static_cast<unsigned char>(c) >= 0x80) {
      name += fmt::format("x{:02x}", static_cast<unsigned char>(c));
    } else if (!name.ends_with('_') && (c == '_' || !name.empty())) {
      name += '_';
    }
  }
  if (name.ends_with('_') && !wanted.ends_with('_')) name.pop_back();
  if (name.empty() || name == "_") return "unnamed";
  if (name[0] == '_' && is_upper(name[1])) return name.substr(1);
  return is_digit(name[0]) ? "_" + name : name;
}

}  // namespace

std::string Namer::claim(std::string_view wanted) {
  const auto escaped = [&](std::string name) {
    if (is_keyword_or_macro(name) || (kind_ == Kind::Device && is_prelude_name(name))) name += '_';
    return name;
  };
  const std::string stem = identifier_like(wanted);
  std::string name = escaped(stem);
  while (is_taken(name)) {
    const std::uint32_t suffix = ++last_suffix_.try_emplace(stem, 1).first->second;
    name = escaped(fmt::format("{}{}{}", stem, stem.ends_with('_') ? "" : "_", suffix));
  }
  taken_.insert(name);
  return name;
}

void Namer::release(const std::string& identifier) {
  taken_.erase(identifier);
  // Scopes end in the reverse of the order in which they began, so the last suffix is the one that comes free.
  const std::size_t split = identifier.rfind('_');
  const auto last = last_suffix_.find(identifier.substr(0, split));
  if (last != last_suffix_.end() && identifier.substr(split + 1) == std::to_string(last->second)) --last->second;
}

bool Namer::is_taken(const std::string& identifier) const {
  return taken_.contains(identifier) || (outer_ != nullptr && outer_->is_taken(identifier));
}

std::string snake_case(std::string_view name) {
  std::string snake;
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (i != 0 && is_upper(name[i]) && is_lower(name[i - 1])) snake += '_';
    snake += is_upper(name[i]) ? static_cast<char>(name[i] - 'A' + 'a') : name[i];
  }
  return snake;
}

}  // namespace polyc::emit
