#include "back/rust/cargo.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <regex>
#include <set>
#include <sstream>
#include <string_view>
#include <system_error>

#include "back/rust/wrapper_files.h"
#include "base/system/files.h"
#include "base/system/process.h"

namespace polyc::rust {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

// At a higher level, rustc would tune the code for the host, and merge functions whose signatures must be read.
constexpr std::string_view kWrapperManifest = R"([package]
name = "poly_wrapper"
version = "0.0.0"
edition = "2021"

[lib]
path = "lib.rs"
crate-type = ["staticlib"]

[profile.poly]
inherits = "release"
opt-level = 1
debug = 2
strip = false
lto = "fat"
codegen-units = 1
panic = "abort"

[workspace]

[dependencies]
)";

struct CargoOutput {
  std::vector<json> records;
  std::string words;  ///< The lines that are for people.
};

CargoOutput split_output(const std::string& text) {
  CargoOutput output;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    json record = line.starts_with("{\"") ? json::parse(line, nullptr, false) : json();
    if (record.is_object()) {
      output.records.push_back(std::move(record));
    } else {
      output.words += '\n' + line;
    }
  }
  return output;
}

struct Package {
  std::string name;
  fs::path workspace;
};

Package read_package(const std::string& crate, const Toolchain& tools) {
  const fs::path manifest = fs::path(crate) / "Cargo.toml";
  const CommandLine command = {tools.cargo, "metadata", "--no-deps", "--format-version=1", "--manifest-path", manifest};
  for (const json& workspace : split_output(run_tool(command, fmt::format("read `{}`", manifest.string()))).records) {
    for (const json& package : workspace.value("packages", json::array())) {
      std::error_code ignored;
      if (!fs::equivalent(package.value("manifest_path", ""), manifest, ignored)) continue;
      return {package.value("name", ""), workspace.value("workspace_root", "")};
    }
  }
  throw SystemError(fmt::format("`{}` describes no package", manifest.string()));
}

/// TOML's strings are JSON's.
std::string toml_string(const std::string& text) {
  return json(text).dump(-1, ' ', false, json::error_handler_t::replace);
}

/// The `[patch]` and `[replace]` tables of a workspace, for the wrapper: cargo reads them only at the root of a build.
std::string overrides_of(const fs::path& workspace) {
  static const std::regex override_head(R"(^\s*\[\s*(patch|replace)\b)");
  static const std::regex table_head(R"(^\s*\[)");
  static const std::regex path_value(R"re(((?:^|[\s{,.])path\s*=\s*)(["'])(.*?)\2)re");
  std::string tables;
  bool is_override = false;
  std::istringstream lines(read_file(workspace / "Cargo.toml").value_or(""));
  for (std::string line; std::getline(lines, line);) {
    if (std::regex_search(line, table_head)) is_override = std::regex_search(line, override_head);
    if (!is_override) continue;
    for (std::smatch found; std::regex_search(line, found, path_value); line = found.suffix().str()) {
      tables.append(found.prefix()).append(found[1]).append(toml_string(workspace / found[3].str()));
    }
    tables += line + '\n';
  }
  return tables;
}

/// The files after the colon of a Make rule, in which cargo escapes only spaces.
void add_prerequisites(std::string_view rule, std::vector<std::string>& files) {
  std::vector<std::string> words(1);
  for (const char c : rule.substr(0, rule.find('\n'))) {
    if (c != ' ') {
      words.back() += c;
    } else if (words.back().ends_with('\\')) {
      words.back().back() = ' ';
    } else {
      words.emplace_back();
    }
  }
  files.insert(files.end(), words.begin() + 1, words.end());
}

/// To cargo, a build script that doesn't say what it reads depends on every file of its package.
void add_script_inputs(const json& run, const fs::path& package, std::vector<std::string>& files) {
  const std::optional<std::string> printed = read_file(fs::path(run.value("out_dir", "")).replace_filename("output"));
  if (printed.value_or("").find(":rerun-if-") != std::string::npos) return;
  std::error_code ignored;
  for (fs::recursive_directory_iterator at(package, ignored), end; at != end; at.increment(ignored)) {
    const std::string name = at->path().filename();
    const bool is_build = name == "target" || fs::exists(at->path() / "CMakeCache.txt", ignored);
    if (is_build || name.starts_with('.')) {
      at.disable_recursion_pending();
    } else {
      files.push_back(at->path());
    }
  }
}

std::vector<std::string> inputs_of(const std::vector<json>& records) {
  std::vector<std::string> files;
  std::map<std::string, fs::path> folders;
  for (const json& record : records) {
    const std::string package = record.value("package_id", "");
    const std::string reason = record.value("reason", "");
    if (package.find("path+file") == std::string::npos) continue;
    if (reason == "build-script-executed") add_script_inputs(record, folders[package], files);
    if (reason != "compiler-artifact") continue;
    files.push_back(record.value("manifest_path", ""));
    folders[package] = fs::path(files.back()).parent_path();
    if (record.at("target").value("name", "") != "poly_wrapper") continue;
    add_prerequisites(read_product(fs::path(record.at("filenames").at(0).get<std::string>()).replace_extension(".d")),
                      files);
  }
  return files;
}

}  // namespace

BuiltCrates build_crates(const std::vector<std::string>& crates, const fs::path& folder, const Toolchain& tools) {
  std::string manifest(kWrapperManifest);
  std::string source(wrapper_files().front().text);
  BuiltCrates built;
  std::optional<std::string> lock;
  std::set<fs::path> workspaces;
  for (std::size_t i = 0; i < crates.size(); ++i) {
    const Package package = read_package(crates[i], tools);
    manifest +=
        fmt::format("crate{} = {{ path = {}, package = {} }}\n", i, toml_string(crates[i]), toml_string(package.name));
    source += fmt::format("extern crate crate{};\n", i);
    built.inputs.push_back(package.workspace / "Cargo.toml");
    workspaces.insert(package.workspace);
    // The versions that the user has tested with.
    if (lock) continue;
    lock = read_file(package.workspace / "Cargo.lock");
    if (lock) built.inputs.push_back(package.workspace / "Cargo.lock");
  }
  for (const fs::path& workspace : workspaces) manifest += overrides_of(workspace);
  write_input(folder / "Cargo.toml", manifest);
  write_input(folder / "lib.rs", source);
  if (lock) write_input(folder / "Cargo.lock", *lock);

  // rustc runs in the wrapper's folder, and a whole path might hold the comma that separates its outputs.
  const ProcessOutput result = capture_process(
      {tools.cargo, "rustc", "--quiet", "--profile=poly", "--message-format=json-render-diagnostics", "--manifest-path",
       folder / "Cargo.toml", "--target-dir", folder / "target", "--", "--emit=llvm-ir=crates.ll"});
  const CargoOutput output = split_output(result.text);
  if (!result.end.succeeded()) {
    const bool has_handler = output.words.find("panic_impl") != std::string::npos;
    throw SystemError(fmt::format(
        "cargo could not build the Rust code{}{}", output.words,
        has_handler ? "\nThe crate and its dependencies must be `#![no_std]`, and have no `#[panic_handler]`." : ""));
  }

  built.ir = read_product(folder / "crates.ll");
  for (std::string& file : inputs_of(output.records)) {
    std::error_code ignored;
    const bool is_ours = fs::canonical(file, ignored).string().starts_with(fs::canonical(folder).string() + '/');
    if (!is_ours && fs::is_regular_file(file, ignored)) built.inputs.push_back(std::move(file));
  }
  std::ranges::sort(built.inputs);
  built.inputs.erase(std::unique(built.inputs.begin(), built.inputs.end()), built.inputs.end());
  return built;
}

}  // namespace polyc::rust
