// Functions that another language defines.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "base/model/defs.h"
#include "base/support/span.h"

namespace polyc {

enum class Language : std::uint8_t { Cuda, Rust };

/// What an `extern` block's `#[link]` names.
struct Link {
  Language language = Language::Cuda;
  std::string path;  ///< Of a header or a crate's folder, relative to the file that holds `span`.
  Span span;
};

/// The header or crate that was found for a `Link`.
struct Linked {
  std::string path;                ///< Absolute.
  std::string include;             ///< The line by which CUDA code includes a header.
  std::string host_text;           ///< What stands for that line in C++ code.
  std::string nvrtc_text;          ///< The same for NVRTC, or empty if the line will do.
  bool has_unknown_files = false;  ///< Some that it includes are named by macros.
};

struct ForeignDef : FnDef {
  Link link;
  std::string symbol;  ///< Its name in the other language.

  // Set once the files have been read.
  mutable std::shared_ptr<const Linked> linked;
  mutable bool is_device_only = false;
};

/// Null for any other definition, and for none.
inline const ForeignDef* as_foreign(const Def* def) { return dynamic_cast<const ForeignDef*>(def); }

}  // namespace polyc
