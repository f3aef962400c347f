#include "driver/jit/translation.h"

#include <algorithm>
#include <filesystem>
#include <optional>
#include <utility>

#include "base/support/render.h"
#include "base/system/files.h"
#include "base/system/process.h"
#include "driver/jit/cache.h"
#include "driver/jit/cache_key.h"
#include "driver/jit/encoding.h"
#include "driver/jit/program.h"
#include "driver/jit/rust_code.h"
#include "poly/host/float_mode.h"

namespace polyc::jit {
namespace {

std::string input_digest(const std::optional<std::string>& text) { return text ? digest_of(*text) : ""; }

bool is_unchanged(const Input& input) { return input_digest(read_source(input.path)) == input.digest; }

bool is_current(const Translation& kept) {
  return std::ranges::all_of(kept.inputs, is_unchanged) && !may_gain_ptx(kept.code);
}

std::vector<Message> messages_of(const Compilation& compilation) {
  std::vector<Message> messages;
  for (const Diagnostic& diagnostic : compilation.diagnostics) {
    messages.push_back({diagnostic.severity == Severity::Error, std::string(diagnostic.code.id),
                        render_text(diagnostic, compilation.sources, false),
                        render_text(diagnostic, compilation.sources, true),
                        render_json(diagnostic, compilation.sources)});
  }
  return messages;
}

Translation run_compiler(const std::string& path, std::string text, const CompileOptions& options) {
  Translation result;
  // A module that exists but can't be read is the user's to mend, so that must not pass as a fault of a stage.
  std::optional<SystemError> unreadable;
  // What is hashed is what is compiled, even if the file changes meanwhile.
  const auto read = [&](const std::string& wanted) -> std::optional<std::string> {
    try {
      std::optional<std::string> content = read_source(wanted);
      result.inputs.push_back({wanted, input_digest(content)});
      return content;
    } catch (const SystemError& failure) {
      unreadable = failure;
      return std::nullopt;
    }
  };
  const auto print = [&](const ir::Module& module, const Sources& sources) {
    result.overloads = describe_kernels(module);
    for (const ir::Test& test : module.tests) result.tests.push_back({test.name, test.should_panic, test.expected});
    result.code = emit::print_loadable(module, sources);
  };

  // The host may flush denormals, which would change constants.
  const poly::detail::DefaultFloatMode float_mode;
  Compilation compilation = compile(path, std::move(text), read, options, print);
  if (unreadable) throw SystemError(*unreadable);
  for (const Input& input : result.inputs) {
    const bool is_linked = std::ranges::count(compilation.linked_files, input.path) != 0;
    if (is_linked && !input.path.ends_with("/Cargo.toml")) result.code.header_digests[input.path] = input.digest;
  }
  if (compilation.error_count() == 0) add_rust_code(result, compilation);
  if (compilation.error_count() != 0) throw CompileError(messages_of(compilation));
  if (compilation.internal_error) throw InternalError(*compilation.internal_error);
  result.warnings = messages_of(compilation);
  return result;
}

}  // namespace

void require_same_headers(const emit::Loadable& code) {
  for (const auto& [path, digest] : code.header_digests) {
    if (is_unchanged({path, digest})) continue;
    throw poly::Error("`" + path + "` has changed since the program was loaded; load it again");
  }
}

std::string translate(const std::string& path, std::string text, CompileOptions options) {
  options.goal = Goal::Code;
  // Messages have the path as it was written. The whole one keeps apart two programs that differ only in modules.
  std::error_code ignored;
  Key key = key_for("translation").add(path).add(std::filesystem::absolute(path, ignored).string()).add(text);
  add_options(key, options);
  for (const char* variable : {"RUSTFLAGS", "CARGO_ENCODED_RUSTFLAGS", "CARGO_BUILD_RUSTFLAGS", "RUSTUP_TOOLCHAIN"}) {
    key.add(environment(variable));
  }

  const Cache cache = Cache::of_user();
  std::optional<std::string> bytes = cache.find(key.digest());
  if (!bytes || !is_current(decode_translation(*bytes))) {
    bytes = encode(run_compiler(path, std::move(text), options));
    cache.keep(key.digest(), *bytes);
  }
  return std::move(*bytes);
}

}  // namespace polyc::jit
