#include "back/rust/instructions.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <regex>
#include <set>
#include <vector>

#include "back/rust/llvm_text.h"
#include "back/rust/retarget.h"
#include "base/system/error.h"

namespace polyc::rust {
namespace {

/// The groups of `form`, with which the line must start. Only attributes and metadata may follow.
std::smatch parts_of(const std::string& line, const std::string& form) {
  std::smatch parts;
  if (!std::regex_match(line, parts, std::regex(form + R"((?: #\d+)?(?:, !\S+ !\d+)*)"))) refuse_text(line);
  return parts;
}

/// An instruction with one float type for its operands and its result, as a call.
struct FloatCall {
  std::string result;
  std::string type;
  std::string callee;
  std::vector<std::string> operands;
};

FloatCall remainder_as_call(const std::string& line) {
  const std::smatch parts = parts_of(line, R"(  (%\S+) = frem (?:[a-z]+ )*(float|double) (\S+), ([^\s,]+))");
  return {
      parts[1], parts[2], fmt::format("{}fmod{}", kDevicePrefix, parts[2] == "float" ? "f" : ""), {parts[3], parts[4]}};
}

/// This is how the crate libm takes a root.
bool is_x86_root(std::string_view line) {
  return has(line, R"("sqrtss ${0:x}, ${0:x}")") || has(line, R"("sqrtsd ${0:x}, ${0:x}")");
}

FloatCall root_as_call(const std::string& line) {
  const std::smatch parts = parts_of(
      line,
      R"re(  (%\S+) = (?:tail )?call (?:[a-z]+ )*(float|double) asm [a-z ]*"[^"]*", "[^"]*"\(\2 (?:[a-z]+ )*(\S+)\))re");
  return {parts[1], parts[2], parts[2] == "float" ? "llvm.sqrt.f32" : "llvm.sqrt.f64", {parts[3]}};
}

/// An empty `asm`, as in `black_box`, suits any processor.
bool is_for_the_host(std::string_view line) {
  const std::string_view callee = global_name(line);
  return callee.starts_with("llvm.x86.") || callee.starts_with("llvm.aarch64.") ||
         (has(line, " asm ") && !has(line, R"( "", ")"));
}

}  // namespace

std::string with_gpu_instructions(std::string_view module) {
  std::set<std::string> declarations;
  const auto spelled = [&](FloatCall call) {
    const std::string function = fmt::format("{} @{}", call.type, call.callee);
    declarations.insert(
        fmt::format("declare {}({})\n", function, fmt::join(std::vector(call.operands.size(), call.type), ", ")));
    for (std::string& operand : call.operands) operand.insert(0, call.type + ' ');
    return fmt::format("  {} = call {}({})", call.result, function, fmt::join(call.operands, ", "));
  };
  const std::string result = edit_lines(module, [&](std::string& line) {
    if (!line.starts_with("  ")) return;
    if (has(line, " frem ")) {
      line = spelled(remainder_as_call(line));
    } else if (is_x86_root(line)) {
      line = spelled(root_as_call(line));
    } else if (is_for_the_host(line)) {
      throw SystemError(
          fmt::format("the Rust code uses an instruction of the CPU's, which a GPU lacks:\n{}\n"
                      "Turn off the feature that asks for it; for libm, with `default-features = false`.",
                      line));
    }
  });
  return with_definitions(result, fmt::to_string(fmt::join(declarations, "")));
}

std::string reading_entry_context(const std::string& call) {
  const std::smatch parts = parts_of(call, R"(  (%\S+ = )?(?:tail )?call [^@]*ptr @poly_rust_context\(\))");
  return parts[1].matched ? fmt::format("  {}getelementptr i8, ptr %context, i64 0", parts.str(1)) : "";
}

}  // namespace polyc::rust
