#include "back/rust/entries.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdint>
#include <optional>

#include "back/rust/codes.h"
#include "back/rust/llvm_text.h"
#include "back/rust/signatures.h"
#include "base/support/suggest.h"

namespace polyc::rust {
namespace {

constexpr std::uint64_t kWordSize = 8;
/// Values travel in whole registers, and so may be read past their end.
constexpr std::uint64_t kSpareBytes = 16;

/// The part of a Poly argument that one of Rust's parameters takes.
struct Piece {
  std::size_t argument = 0;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
};

/// For `&[T]`, the `&T` that Rust may take with a length in its place. Empty for any other shape.
std::string start_of_slice(const emit::RustValue& value) {
  const std::string& shape = value.shape;
  if (!shape.starts_with('&') || value.size != 2 * kWordSize) return "";
  const std::size_t open = shape.find('[');
  return shape.substr(0, open) + shape.substr(open + 1, shape.size() - open - 2);
}

std::optional<std::vector<Piece>> match(const emit::RustFunction& function, const CrateSignature& theirs,
                                        Diagnostics& diagnostics) {
  const auto report = [&](const std::string& what, std::string_view here, std::string_view there) {
    diagnostics
        .error(codes::kCrateMismatch, function.span, "`{}` doesn't match the crate's function, in {}", function.symbol,
               what)
        .note(fmt::format("Poly declares {}", here))
        .note(fmt::format("the crate has {}", there));
    return std::nullopt;
  };
  const auto quoted = [](const std::string& shape) { return fmt::format("`{}`", shape); };
  std::vector<Piece> pieces;
  const auto next = [&](std::size_t ahead) {
    return pieces.size() + ahead < theirs.param_shapes.size() ? theirs.param_shapes[pieces.size() + ahead] : "";
  };
  for (std::size_t i = 0; i < function.params.size(); ++i) {
    const emit::RustValue& param = function.params[i];
    if (next(0) == param.shape) {
      pieces.push_back({i, 0, param.size});
    } else if (next(0) == start_of_slice(param) && next(1) == "usize") {
      pieces.insert(pieces.end(), {{i, 0, kWordSize}, {i, kWordSize, kWordSize}});
    } else {
      return report(fmt::format("`{}`", param.name.empty() ? "_" : param.name), quoted(param.shape),
                    next(0).empty() ? "no such parameter" : quoted(next(0)));
    }
  }
  if (!next(0).empty())
    return report("its parameters", counted(function.params.size(), "parameter"), "a further " + quoted(next(0)));
  if (theirs.result_shape != function.result.shape) {
    return report("its result", quoted(function.result.shape), quoted(theirs.result_shape));
  }
  if (theirs.params.size() != pieces.size() + (theirs.returns_in_memory ? 1 : 0)) {
    return report("how it is called", "an `extern \"C\"` function", "one with Rust's own convention");
  }
  if (!theirs.convention.empty()) {
    return report("how it is called", "an `extern \"C\"` function",
                  "one with the convention " + quoted(theirs.convention));
  }
  return pieces;
}

std::string copy_bytes(std::string_view to, std::string_view from, std::uint64_t size) {
  return fmt::format("  call void @llvm.memcpy.p0.p0.i64(ptr {}, ptr {}, i64 {}, i1 false)\n", to, from, size);
}

std::string scratch_space(std::string_view name, std::uint64_t size) {
  return fmt::format("  {} = alloca [{} x i8], align 16\n", name, size + kSpareBytes);
}

std::string entry_text(std::size_t index, const emit::RustFunction& function, const CrateSignature& theirs,
                       const std::vector<Piece>& pieces) {
  std::string text =
      fmt::format("define void @{}_{}(ptr %context, ptr %result, ptr %arguments) {{\n", kEntryPrefix, index);
  text += scratch_space("%given", function.result.size);
  text += "  call void @poly_rust_enter(ptr %context)\n";
  std::vector<std::string> passed;
  if (theirs.returns_in_memory) passed.push_back(fmt::format("ptr {}%given", theirs.params[0].attributes));
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    const MachineValue& param = theirs.params[passed.size()];
    text += scratch_space(fmt::format("%copy{}", i), pieces[i].size);
    text += fmt::format(
        "  %slot{0} = getelementptr ptr, ptr %arguments, i64 {1}\n  %argument{0} = load ptr, ptr %slot{0}\n"
        "  %piece{0} = getelementptr i8, ptr %argument{0}, i64 {2}\n",
        i, pieces[i].argument, pieces[i].offset);
    text += copy_bytes(fmt::format("%copy{}", i), fmt::format("%piece{}", i), pieces[i].size);
    // Any other `ptr` is the address of a copy: of a large struct, or of a slice for which no registers are left.
    const bool is_thin_reference = theirs.param_shapes[i].starts_with('&') && pieces[i].size == kWordSize;
    const bool is_in_memory = param.type == "ptr" && !is_thin_reference;
    if (param.type == "i1") {
      text += fmt::format("  %byte{0} = load i8, ptr %copy{0}\n  %value{0} = icmp ne i8 %byte{0}, 0\n", i);
    } else if (!is_in_memory) {
      text += fmt::format("  %value{0} = load {1}, ptr %copy{0}\n", i, param.type);
    }
    passed.push_back(fmt::format("{} {}%{}{}", param.type, param.attributes, is_in_memory ? "copy" : "value", i));
  }

  const std::string& type = theirs.result.type;
  text +=
      fmt::format("  {}call {}{} @{}({}) nobuiltin\n", type == "void" ? "" : "%returned = ", theirs.result.attributes,
                  type, function.symbol, fmt::join(passed, ", "));
  if (type == "i1") {
    text += "  %byte = zext i1 %returned to i8\n  store i8 %byte, ptr %given\n";
  } else if (type != "void") {
    text += fmt::format("  store {} %returned, ptr %given\n", type);
  }
  return text + copy_bytes("%result", "%given", function.result.size) + "  ret void\n}\n";
}

}  // namespace

std::string with_entries(std::string_view module, const std::vector<emit::RustFunction>& functions,
                         Diagnostics& diagnostics) {
  const Signatures signatures(module);
  std::string entries = "declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)\ndeclare void @poly_rust_enter(ptr)\n";
  for (std::size_t i = 0; i < functions.size(); ++i) {
    const emit::RustFunction& function = functions[i];
    const std::optional<CrateSignature> theirs = signatures.find(function.symbol);
    if (!theirs) {
      diagnostics.error(codes::kCrateMismatch, function.span, "the crate exports no function `{}`", function.symbol)
          .help(fmt::format("define it there as `#[no_mangle] pub extern \"C\" fn {}`", function.symbol));
    } else if (const auto pieces = match(function, *theirs, diagnostics)) {
      entries += entry_text(i, function, *theirs, *pieces);
    }
  }
  return with_definitions(module, entries);
}

}  // namespace polyc::rust
