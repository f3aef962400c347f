// The file that `polyc tune` writes and `--tuning` reads. docs/tuning.md describes it.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "base/model/kernel.h"

namespace polyc::tuning {

/// What stands for the CPU where a card is named.
inline constexpr std::string_view kCpu = "cpu";

/// Starts each fingerprint that can be compared with today's. The others, from an earlier polyc, were digests of IR.
inline constexpr std::string_view kFingerprintPrefix = "source-";

/// The best plan of one kernel overload on one card.
struct Entry {
  std::string source;       ///< The name of the program's file, without its folder.
  std::string kernel;       ///< As `ir::Kernel::overload_name` gives it.
  std::string card;         ///< As the driver names it, or `kCpu`.
  std::string fingerprint;  ///< Of what the kernel was compiled from.
  Plan plan;                ///< It has no flaw.

  // No build reads these.
  std::uint64_t space = 0;  ///< How many cells it was timed on.
  double milliseconds = 0;
  double untuned_milliseconds = 0;

  bool is_timed() const { return milliseconds != 0; }
  bool operator==(const Entry&) const = default;
};

struct File {
  /// No two have one source, kernel and card.
  std::vector<Entry> entries;

  /// Replaces the entry with that source, kernel and card, or else adds one at the end. But a plan that wasn't timed
  /// replaces none that is up to date.
  void record(Entry entry);
};

/// Says what is wrong with a text, but not which file it was.
class FormatError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Takes any bytes, and throws nothing but `FormatError`.
File parse(std::string_view text);
std::string to_text(const File& file);

}  // namespace polyc::tuning
