// A module's code for a JIT, which compiles one entry of it at a time and makes the tables itself.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "back/emit/device_code.h"
#include "back/emit/rust_program.h"

namespace polyc::emit {

struct Loadable {
  std::string cuda;
  std::string cpu;
  MessageTables tables;
  bool prints = false;
  /// The full C++ name of each kernel and then of each twin, or of each test. A kernel's is a template over its
  /// `Layout`, so that only the instance that is named gets compiled.
  std::vector<std::string> entries;
  /// For each kernel and twin, a function that it calls and the CPU lacks, or nothing.
  std::vector<std::string> device_only;
  std::vector<bool> joins_in_block;        ///< For each of those, as in `ir::Entry`.
  std::vector<poly::Combining> combining;  ///< Likewise.
  std::vector<poly::Walking> walking;
  std::vector<unsigned> column_axes;
  bool includes_headers = false;     ///< The user's, which may thus be why it doesn't compile.
  bool has_unknown_headers = false;  ///< Which no key can cover.
  /// The digest that each known one had. The JIT fills it in.
  std::map<std::string, std::string> header_digests;

  /// If it has functions, the JIT fills in the rest from it.
  RustProgram rust;
  std::string rust_library;
  std::string ptx;
  std::vector<std::string> ptx_entries;
  std::string why_no_ptx;
};

Loadable print_loadable(const ir::Module& module, const Sources& sources);

}  // namespace polyc::emit
