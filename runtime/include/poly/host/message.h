// Turns the tokens of a message into text.
#pragma once

#include <cstdio>
#include <cstring>

#include "poly/entry/table.h"
#include "poly/host/float_text.h"

namespace poly::detail {

/// Each `{` stands for a value. Values beyond those aren't shown.
inline const char* wording(device::Phrase phrase) {
  using device::Phrase;
  switch (phrase) {
    case Phrase::Index: return "index { is out of bounds for length {";
    case Phrase::RangeOrder: return "range {..{ starts after its end";
    case Phrase::RangeEnd: return "range {..{ is out of bounds for length {";
    case Phrase::DivisionByZero: return "attempt to divide by zero: { / 0";
    case Phrase::DivisionOverflow: return "attempt to divide with overflow: { / {";
    case Phrase::RemainderByZero: return "attempt to calculate the remainder with a divisor of zero: { % 0";
    case Phrase::RemainderOverflow: return "attempt to calculate the remainder with overflow: { % {";
    case Phrase::AddOverflow: return "attempt to add with overflow: { + {";
    case Phrase::SubOverflow: return "attempt to subtract with overflow: { - {";
    case Phrase::MulOverflow: return "attempt to multiply with overflow: { * {";
    case Phrase::NegOverflow: return "attempt to negate with overflow: -({)";
    case Phrase::ShiftOverflow: return "attempt to shift with overflow: by { in a type of { bits";
    case Phrase::Tag: return "invalid enum tag {";
  }
  return "";
}

/// `Output` has `append(text, size)`.
template <class Output>
class Formatter {
 public:
  void add(device::Token token, const device::Tables& tables) {
    using Kind = device::Token::Kind;
    switch (token.kind) {
      case Kind::Text: output_.append(tables.texts[token.bits].data, tables.texts[token.bits].size); break;
      case Kind::Phrase: continue_phrase(wording(static_cast<device::Phrase>(token.bits))); break;
      case Kind::Style:
      case Kind::DebugStyle: style_ = {token.kind == Kind::DebugStyle, static_cast<device::i32>(token.bits)}; break;
      case Kind::Bytes: add_bytes(token.bits); break;
      case Kind::Cut: append_text(output_, "[cut short]"); break;
      case Kind::EndOfLine: reset(); break;
      default:
        if (phrase_ == nullptr || *phrase_ == '{') add_value(token);
        if (phrase_ != nullptr && *phrase_ == '{') continue_phrase(phrase_ + 1);
    }
  }

  /// Starts another message.
  void reset() {
    style_ = kPlain;
    phrase_ = nullptr;
  }

  Output& output() { return output_; }

 private:
  static constexpr device::Style kPlain{false, -1};

  void continue_phrase(const char* rest) {
    const std::size_t size = std::strcspn(rest, "{");
    output_.append(rest, size);
    phrase_ = rest + size;
  }

  void add_value(device::Token token) {
    using Kind = device::Token::Kind;
    switch (token.kind) {
      case Kind::Bool: add_bool(token.bits != 0); break;
      case Kind::F16: add_float(token.bits, kF16); break;
      case Kind::Bf16: add_float(token.bits, kBf16); break;
      case Kind::F32: add_float(token.bits, kF32); break;
      case Kind::F64: add_float(token.bits, kF64); break;
      default: add_integer(token.bits, token.kind == Kind::Signed && static_cast<device::i64>(token.bits) < 0);
    }
  }

  void add_bytes(device::u64 bits) {
    for (; bits != 0; bits >>= 8U) {
      const auto byte = static_cast<char>(bits);
      output_.append(&byte, 1);
    }
  }

  /// A precision cuts the word short, as it does in Rust.
  void add_bool(bool value) {
    const int size = value ? 4 : 5;
    const bool is_cut = style_.precision >= 0 && style_.precision < size;
    output_.append(value ? "true" : "false", static_cast<std::size_t>(is_cut ? style_.precision : size));
  }

  void add_integer(device::u64 bits, bool is_negative) {
    char text[24];
    std::snprintf(text, sizeof text, "%s%llu", is_negative ? "-" : "", is_negative ? 0 - bits : bits);
    append_text(output_, text);
  }

  void add_float(device::u64 bits, FloatFormat format) {
    append_float(output_, bits, format, style_.debug, style_.precision);
  }

  Output output_{};
  device::Style style_ = kPlain;
  const char* phrase_ = nullptr;  ///< What is left of the phrase that started the message, if one did.
};

}  // namespace poly::detail
