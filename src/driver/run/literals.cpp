#include "driver/run/literals.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <limits>
#include <optional>
#include <utility>

#include "base/model/value.h"
#include "base/support/suggest.h"
#include "poly/host/error.h"

namespace polyc::run {
namespace {

using jit::DataType;

[[noreturn]] void refuse_number(std::string_view word, std::string_view reason, const DataType& type) {
  throw poly::Error(fmt::format("`{}` {} `{}`", word, reason, type.name));
}

/// Without its sign, its underscores, and the suffix of `type`.
std::string digits_of(std::string_view word, const DataType& type) {
  std::string digits(word.substr(word.find_first_of("+-") == 0 ? 1 : 0));
  std::erase(digits, '_');
  if (digits.ends_with(type.name)) digits.resize(digits.size() - type.name.size());
  return digits;
}

std::uint64_t integer_bits(std::string_view word, const DataType& type) {
  const std::string digits = digits_of(word, type);
  const int base = digits.starts_with("0x") ? 16 : digits.starts_with("0o") ? 8 : digits.starts_with("0b") ? 2 : 10;
  const char* const last = digits.data() + digits.size();
  std::uint64_t magnitude = 0;
  const auto [end, error] = std::from_chars(digits.data() + (base == 10 ? 0 : 2), last, magnitude, base);
  if (error == std::errc::invalid_argument || end != last) refuse_number(word, "is not a value of", type);

  const bool is_negative = word.starts_with('-');
  const std::uint64_t limit = is_negative ? min_bits(scalar_type(type)) : max_bits(scalar_type(type));
  if (error != std::errc() || magnitude > limit) refuse_number(word, "is out of range for", type);
  return is_negative ? 0 - magnitude : magnitude;
}

std::uint64_t float_bits(std::string_view word, const DataType& type) {
  const Type scalar = scalar_type(type);
  const std::string digits = digits_of(word, type);
  const std::uint64_t sign = word.starts_with('-') ? std::uint64_t{1} << (8 * type.size - 1) : 0;
  if (digits == "inf") return sign | float_to_bits(std::numeric_limits<double>::infinity(), scalar);
  if (digits == "nan" || digits == "NaN") return sign | float_to_bits(std::numeric_limits<double>::quiet_NaN(), scalar);

  double ignored = 0;
  const char* const last = digits.data() + digits.size();
  if (digits.find_first_of("0123456789.") != 0 || std::from_chars(digits.data(), last, ignored).ptr != last) {
    refuse_number(word, "is not a value of", type);
  }
  const std::optional<std::uint64_t> bits = parse_float(digits, scalar);
  if (!bits) refuse_number(word, "is out of range for", type);
  // Who writes a fraction expects it to be rounded, but not who writes an integer.
  const std::string_view significant =
      std::string_view(digits).substr(std::min(digits.find_first_not_of('0'), digits.size() - 1));
  if (digits.find_first_of(".eE") == std::string::npos &&
      fmt::format("{:.0f}", float_from_bits(*bits, scalar)) != significant) {
    refuse_number(word, "is not exactly a value of", type);
  }
  return sign | *bits;
}

std::uint64_t scalar_bits(std::string_view word, const DataType& type) {
  if (type.kind != DataType::Kind::Bool) {
    return scalar_type(type)->is_float() ? float_bits(word, type) : integer_bits(word, type);
  }
  if (word != "true" && word != "false") refuse_number(word, "is neither `true` nor `false`, the values of", type);
  return word == "true" ? 1 : 0;
}

class LiteralParser {
 public:
  explicit LiteralParser(std::string_view text) : rest_(text) {}

  Elements whole(const DataType& type) {
    // Brackets beyond those of the type's own arrays make the shape.
    std::size_t own = 0;
    for (const DataType* each = &type; each->kind == DataType::Kind::Array; each = &each->element()) ++own;
    const std::string_view start = rest_.substr(0, rest_.find_first_not_of("[ \t\n"));
    const auto brackets = static_cast<std::size_t>(std::ranges::count(start, '['));
    if (brackets > own + kMaxAxes) throw poly::Error("its lists are nested too deeply");
    const bool is_empty_list = brackets == 1 && rest_.substr(start.size()).starts_with(']') && type.size != 0;

    Elements result = elements(type, is_empty_list ? 1 : brackets - std::min(own, brackets));
    skip_space();
    if (!rest_.empty()) refuse_here("its end");
    return result;
  }

 private:
  static constexpr std::size_t kMaxAxes = 32;

  void skip_space() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\n"), rest_.size())); }

  bool take(char c) {
    skip_space();
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  [[noreturn]] void refuse_here(std::string_view expected) const {
    throw poly::Error(rest_.empty() ? fmt::format("expected {} at its end", expected)
                                    : fmt::format("expected {} at `{}`", expected, rest_.substr(0, 20)));
  }

  void expect(char c, const DataType& type) {
    if (!take(c)) refuse_here(fmt::format("the `{}` of a `{}`", c, type.name));
  }

  /// A number, a name or a path.
  std::string_view word() {
    skip_space();
    std::size_t size = 0;
    while (size < rest_.size() && std::string_view(" \t\n,;:()[]{}").find(rest_[size]) == std::string_view::npos) {
      size += rest_.substr(size + 1).starts_with("::") ? 3 : 1;
    }
    return std::exchange(rest_, rest_.substr(size)).substr(0, size);
  }

  Elements elements(const DataType& type, std::size_t axes) {
    if (axes == 0) {
      Elements one = zeros(type, {});
      value(type, one.bytes.data());
      return one;
    }
    if (!take('[')) refuse_here("`[`");
    Elements list = {.shape = {0}};
    for (bool may_go_on = true; !take(']'); may_go_on = take(',')) {
      if (!may_go_on) refuse_here("`,` or `]`");
      Elements item = elements(type, axes - 1);
      if (list.shape[0] == 0 && take(';')) return repetition(item, type);
      item.shape.insert(item.shape.begin(), list.shape[0]);
      if (list.shape[0] != 0 && item.shape != list.shape) throw poly::Error("its lists are of different lengths");
      list.shape = std::move(item.shape);
      ++list.shape[0];
      list.bytes += item.bytes;
    }
    return list;
  }

  /// After the `;` of `[item; N]`.
  Elements repetition(const Elements& item, const DataType& type) {
    const std::uint64_t count = integer_bits(word(), jit::usize_type());
    if (!take(']')) refuse_here("`]`");
    return repeated(item, type, {count});
  }

  void value(const DataType& type, char* target) {
    if (type.kind == DataType::Kind::Array) {
      const Elements list = elements(type.element(), 1);
      if (list.shape[0] != type.length) {
        throw poly::Error(fmt::format("a `{}` can't have {}", type.name, counted(list.shape[0], "element")));
      }
      list.bytes.copy(target, type.size);
    } else if (type.kind == DataType::Kind::Enum) {
      const jit::DataCase& held = case_named(word(), type);
      std::memcpy(target, &held.tag, type.tag().size);
      if (!held.fields.empty()) fields(held.fields, type, target);
    } else if (type.kind == DataType::Kind::Struct) {
      const std::string_view name = word();
      if (!name.empty() && name != bare_name(type)) refuse_number(name, "is not a value of", type);
      if (name.empty() || !type.fields.empty()) fields(type.fields, type, target);
    } else {
      const std::string_view text = word();
      if (text.empty()) refuse_here(fmt::format("a `{}`", type.name));
      const std::uint64_t bits = scalar_bits(text, type);
      std::memcpy(target, &bits, type.size);
    }
  }

  static std::string bare_name(const DataType& type) { return type.name.substr(0, type.name.find('<')); }

  static const jit::DataCase& case_named(std::string_view name, const DataType& type) {
    std::vector<std::string> names;
    for (const jit::DataCase& each : type.cases) {
      if (name == each.name || name == bare_name(type) + "::" + each.name) return each;
      names.push_back(each.name);
    }
    throw poly::Error(fmt::format("`{}` has no case `{}`; it has {}", type.name, name, quoted_list(names)));
  }

  /// `(a, b)` in order, or `{ x: a, y: b }` in any.
  void fields(const std::vector<jit::DataField>& all, const DataType& type, char* target) {
    const bool is_named = take('{');
    if (!is_named) expect('(', type);
    std::vector<const jit::DataField*> missing;
    for (const jit::DataField& field : all) missing.push_back(&field);

    for (bool may_go_on = true; !take(is_named ? '}' : ')'); may_go_on = take(',')) {
      if (!may_go_on || missing.empty()) expect(is_named ? '}' : ')', type);
      auto next = missing.begin();
      if (is_named) {
        const std::string_view name = word();
        next = std::ranges::find(missing, name, &jit::DataField::name);
        if (next == missing.end()) throw poly::Error(fmt::format("`{}` has no field `{}` to fill", type.name, name));
        expect(':', type);
      }
      value((*next)->type, target + (*next)->offset);
      missing.erase(next);
    }
    if (!missing.empty())
      throw poly::Error(fmt::format("the field `{}` of `{}` is missing", missing[0]->name, type.name));
  }

  std::string_view rest_;
};

}  // namespace

Elements parse_literal(std::string_view text, const DataType& type) { return LiteralParser(text).whole(type); }

}  // namespace polyc::run
