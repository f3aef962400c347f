#include "back/rust/ptx_text.h"

#include <fmt/format.h>

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "back/rust/llvm_text.h"
#include "back/rust/retarget.h"
#include "base/system/error.h"

namespace polyc::rust {
namespace {

/// For an instruction that ptxas gets wrong, and that the prelude's `opaque` can't keep out of a crate's code.
struct Respelling {
  std::string_view opcode;
  std::size_t operand_count = 0;
  std::string_view safe;  ///< A format, of the operands.
};

// Each `selp` is untyped, as nvcc's are: ptxas would make a `max` of a signed one again.
constexpr auto kRespellings = std::to_array<Respelling>({
    {"neg.s16", 2, "mul.lo.s16 {0}, {1}, -1;"},
    {"abs.s16", 2,
     "{{ .reg .pred p; .reg .b16 m; setp.lt.s16 p, {1}, 0; mul.lo.s16 m, {1}, -1; selp.b16 {0}, m, {1}, p; }}"},
    {"abs.s32", 2,
     "{{ .reg .pred p; .reg .b32 m; setp.lt.s32 p, {1}, 0; mul.lo.s32 m, {1}, -1; selp.b32 {0}, m, {1}, p; }}"},
    {"abs.s64", 2,
     "{{ .reg .pred p; .reg .b64 m; setp.lt.s64 p, {1}, 0; mul.lo.s64 m, {1}, -1; selp.b64 {0}, m, {1}, p; }}"},
    {"max.s32", 3, "{{ .reg .pred p; setp.lt.s32 p, {1}, {2}; selp.b32 {0}, {2}, {1}, p; }}"},
    {"min.s32", 3, "{{ .reg .pred p; setp.lt.s32 p, {1}, {2}; selp.b32 {0}, {1}, {2}, p; }}"},
});

/// Nothing if the line has such an instruction, but not alone and as `OPCODE OPERAND, OPERAND;`.
std::optional<std::string> avoiding_ptxas_faults(std::string_view line) {
  for (const auto& [opcode, operand_count, safe] : kRespellings) {
    const std::size_t start = line.find(opcode);
    if (start == std::string_view::npos) continue;
    const std::string_view rest = line.substr(start + opcode.size());
    const std::size_t first = rest.find_first_not_of(" \t");
    if (first == 0 || line.substr(0, start).ends_with('.')) continue;  // A part of another, such as `atom.max.s32`.
    if (line.substr(0, start) != "\t" || !rest.ends_with(';') || rest.find(';') != rest.size() - 1) return std::nullopt;
    const auto operands = split_outside_brackets(rest.substr(first, rest.size() - first - 1), ',');
    if (operands.size() != operand_count) return std::nullopt;
    return fmt::format(fmt::runtime(safe), operands[0], operands[1], operands.back());
  }
  return std::string(line);
}

}  // namespace

Ptx finished_ptx(std::string_view text) {
  Ptx ptx;
  bool is_inline_asm = false;
  for (const std::string_view line : lines_of(text)) {
    if (line.starts_with(".extern .func") && has(line, kDevicePrefix)) {
      throw SystemError(fmt::format("the Rust code calls `{}`, which a GPU lacks",
                                    line.substr(line.find(kDevicePrefix) + kDevicePrefix.size())));
    }
    if (line == "\t// begin inline asm" || line == "\t// end inline asm") {
      is_inline_asm = has(line, "begin");
    } else if (line.starts_with(".visible .global") && has(line, " poly_entries[")) {
      const std::vector<std::string_view> names = split_outside_brackets(enclosed(line, line.find('{')), ',');
      if (names.empty()) refuse_text(line);
      ptx.entries.assign(names.begin(), names.end());
      ptx.text += '\n';
    } else {
      const std::optional<std::string> safe = avoiding_ptxas_faults(line);
      // A header's assembly is spelled as its author likes.
      if (!safe && !is_inline_asm) refuse_text(line);
      ptx.text.append(safe ? std::string_view(*safe) : line).push_back('\n');
    }
  }
  return ptx;
}

}  // namespace polyc::rust
