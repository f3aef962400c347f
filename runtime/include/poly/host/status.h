#pragma once

#include <optional>

#include "poly/device/status.h"
#include "poly/host/error.h"
#include "poly/host/transcript.h"

namespace poly::detail {

/// What a generated `fault_of` calls, with the number and the tables of its file.
inline std::optional<Fault> fault_of(const Status& status, device::u32 file, const device::Tables& tables) {
  if (status.ok()) return std::nullopt;
  if (status.file != file) {
    return Fault("another Poly file", status.site.line, "an export has faulted; that file's `fault_of` says why",
                 status.thread, "");
  }
  Transcript transcript(tables);
  transcript.begin_fault(status.site, status.thread);
  for (device::u32 i = 0; i < status.count && i < Status::kCapacity; ++i) transcript.write(status.tokens[i]);
  if (status.count > Status::kCapacity) transcript.write({0, device::Token::Kind::Cut});
  return transcript.fault();
}

}  // namespace poly::detail
