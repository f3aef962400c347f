// Tuning files on disk. Failures are `poly::Error`s that name the file.
#pragma once

#include <string>

#include "middle/tuning/file.h"
#include "poly/host/device.h"

namespace polyc::jit {

/// For `CompileOptions::tuning`.
tuning::File read_tuning(const std::string& path);

/// Throws if `record_tuning` would refuse what is at `path`, so that no search is made in vain.
void check_tuning_target(const std::string& path);

/// Makes the file if there is none, and keeps its other entries. A reader sees the old file or the new one, whole.
void record_tuning(const std::string& path, const tuning::Entry& entry);

/// For `CompileOptions::card`.
std::string card_of(poly::Device device);

}  // namespace polyc::jit
