// What the command line asks for, and the commands that do it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "driver/cli/exit_status.h"
#include "driver/cli/run_options.h"
#include "driver/compile/compile.h"
#include "driver/tuner/time_limit.h"

namespace polyc::cli {

enum class Command : std::uint8_t { Build, Check, Test, Run, Tune, Expand, Explain, Lsp, IncludeDir };
enum class DiagnosticFormat : std::uint8_t { Text, Json };
enum class ColorMode : std::uint8_t { Auto, Always, Never };
enum class DeviceKind : std::uint8_t { Cpu, Cuda };

struct Arguments {
  Command command = Command::Build;
  std::string file;
  /// Its goal is `Code` unless `--emit` names another.
  CompileOptions options;
  DiagnosticFormat diagnostics = DiagnosticFormat::Text;
  ColorMode color = ColorMode::Auto;
  std::string output_folder;
  std::string depfile;
  std::string tuning_file;
  bool writes_all_files = false;
  bool skips_ptx = false;
  DeviceKind device = DeviceKind::Cpu;
  std::string filter;
  RunOptions run;
  jit::TimeLimit time_limit;
};

ExitStatus build(const Arguments& arguments);
ExitStatus check(const Arguments& arguments);
ExitStatus test(const Arguments& arguments);
ExitStatus run_kernel(const Arguments& arguments);
ExitStatus tune(Arguments arguments);
ExitStatus expand(const Arguments& arguments);
ExitStatus explain(const Arguments& arguments);
ExitStatus explain_file(const Arguments& arguments);
ExitStatus serve_editor();
ExitStatus print_include_dir();

/// The runtime's headers, which lie beside the folder of this program.
std::filesystem::path include_dir();

}  // namespace polyc::cli
