#include "rust/cargo.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <optional>
#include <sstream>
#include <string_view>
#include <system_error>

#include "rust/wrapper_files.h"
#include "system/files.h"
#include "system/process.h"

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
  const Command command = {tools.cargo, "metadata", "--no-deps", "--format-version=1", "--manifest-path", manifest};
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

std::vector<std::string> inputs_of(const std::vector<json>& records) {
  std::vector<std::string> files;
  for (const json& record : records) {
    if (record.value("reason", "") != "compiler-artifact") continue;
    if (record.value("package_id", "").find("path+file") == std::string::npos) continue;
    files.push_back(record.value("manifest_path", ""));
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
  for (std::size_t i = 0; i < crates.size(); ++i) {
    const Package package = read_package(crates[i], tools);
    manifest +=
        fmt::format("crate{} = {{ path = {}, package = {} }}\n", i, toml_string(crates[i]), toml_string(package.name));
    source += fmt::format("extern crate crate{};\n", i);
    built.inputs.push_back(package.workspace / "Cargo.toml");
    // The versions that the user has tested with.
    if (!lock && (lock = read_file(package.workspace / "Cargo.lock")))
      built.inputs.push_back(package.workspace / "Cargo.lock");
  }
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
