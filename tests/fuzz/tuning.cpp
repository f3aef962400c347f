// Any bytes are refused, or give sound plans that can be written and read again.
#include <optional>

#include "base/support/internal_error.h"
#include "middle/tuning/file.h"
#include "target.h"

namespace polyc::fuzz {
namespace {

std::optional<tuning::File> parse_or_refuse(std::string_view text) try {
  return tuning::parse(text);
} catch (const tuning::FormatError&) {
  return std::nullopt;
}

void check_text(std::string_view text) {
  const std::optional<tuning::File> file = parse_or_refuse(text);
  if (!file) return;
  for (const tuning::Entry& entry : file->entries) {
    ensure(!flaw_of(entry.plan) && entry.plan.cells_per_block() != 0, "a plan can't be launched");
  }
  ensure(tuning::parse(tuning::to_text(*file)).entries == file->entries, "the entries changed");
}

}  // namespace
}  // namespace polyc::fuzz

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  polyc::fuzz::check_text(polyc::fuzz::as_text(data, size));
  return 0;
}
