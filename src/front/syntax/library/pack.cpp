// A build tool: parses the standard library, and writes its archive as C++.
#include <fmt/core.h>

#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>

#include "front/syntax/archive.h"
#include "front/syntax/modules.h"

namespace polyc::syntax {
namespace {

std::optional<std::string> read_file(const std::filesystem::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) return std::nullopt;
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

/// One string literal, which compiles far faster than a list of numbers.
std::string as_cpp(std::string_view archive) {
  constexpr std::size_t kBytesPerLine = 1024;
  std::string literal;
  for (std::size_t at = 0; at < archive.size(); ++at) {
    if (at % kBytesPerLine == 0) literal += "\"\n\"";
    const auto byte = static_cast<unsigned char>(archive[at]);
    literal += {'\\', static_cast<char>('0' + byte / 64), static_cast<char>('0' + byte / 8 % 8),
                static_cast<char>('0' + byte % 8)};
  }
  return fmt::format(
      "// Generated from runtime/library.\n#include <string_view>\n\nnamespace polyc::syntax {{\n"
      "std::string_view library_archive() {{ return {{\"{}\", {}}}; }}\n}}\n",
      literal, archive.size());
}

bool pack(const std::filesystem::path& folder, const std::filesystem::path& output) {
  const FileReader read = [&](const std::string& path) { return read_file(folder / path); };
  Sources sources;
  Diagnostics diagnostics;
  ast::Program program;
  const SourceFile& file = sources.add("lib.poly", read("lib.poly").value_or(""), true);
  const ast::Item* root = parse_root(file, read, program, sources, diagnostics);
  for (const Diagnostic& diagnostic : diagnostics.merged()) {
    const LineColumn place = sources.locate(diagnostic.span);
    fmt::print(stderr, "{}:{}:{}: error[{}]: {}\n", (folder / sources.file(diagnostic.span.file).path).string(),
               place.line, place.column, diagnostic.code.id, diagnostic.message);
  }
  if (diagnostics.has_errors()) return false;
  std::ofstream out(output, std::ios::binary);
  if (out << as_cpp(write_archive(*root, sources)) << std::flush) return true;
  fmt::print(stderr, "can't write {}\n", output.string());
  return false;
}

}  // namespace
}  // namespace polyc::syntax

int main(int argc, char** argv) {
  if (argc != 3) {
    std::fputs("usage: polyc_pack_library FOLDER OUTPUT.cpp\n", stderr);
    return 2;
  }
  return polyc::syntax::pack(argv[1], argv[2]) ? 0 : 1;
}
