// What a statement does. `stmt_kinds.def` and `check_kinds.def` list the kinds.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/ir/form.h"

namespace polyc::ir {

enum class StmtKind : std::uint8_t {
#define POLYC_STMT(name, ...) name,
#include "base/ir/stmt_kinds.def"
};

enum class LabelUse : std::uint8_t { None, Defines, JumpsTo };

/// Whether the statement after it can run next.
enum class Flow : std::uint8_t { MayGoOn, Jumps, Ends };

struct StmtInfo {
  std::string_view name;
  std::string_view keyword;
  Forms forms;
  LabelUse label = LabelUse::None;
  Flow flow = Flow::MayGoOn;
  bool is_loop = false;
  bool stores = false;   ///< Its first operand is a place that it writes.
  bool reports = false;  ///< It may send the host a message, or a part of one.
};

inline constexpr std::array kStmtKinds = {
#define POLYC_STMT(kind, word, ...) StmtInfo{.name = #kind, .keyword = (word), __VA_ARGS__},
#include "base/ir/stmt_kinds.def"
};

constexpr const StmtInfo& info_of(StmtKind kind) { return kStmtKinds[static_cast<std::size_t>(kind)]; }

enum class CheckKind : std::uint8_t {
#define POLYC_CHECK(name, ...) name,
#include "base/ir/check_kinds.def"
};

struct CheckInfo {
  std::string_view keyword;
  std::size_t operand_count = 0;
  Forms forms;
  bool guards_operation = false;  ///< The operation after it is undefined unless it holds.
};

inline constexpr std::array kCheckKinds = {
#define POLYC_CHECK(kind, word, count, ...) CheckInfo{.keyword = (word), .operand_count = (count), __VA_ARGS__},
#include "base/ir/check_kinds.def"
};

constexpr const CheckInfo& info_of(CheckKind kind) { return kCheckKinds[static_cast<std::size_t>(kind)]; }

}  // namespace polyc::ir
