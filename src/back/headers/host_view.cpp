#include "back/headers/host_view.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
#include <filesystem>
#include <map>
#include <utility>

#include "back/headers/declarations.h"
#include "base/support/unicode.h"

namespace polyc::headers {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxIncludeDepth = 200;
/// Past this much text, a file that is included again is taken to have a guard, and left out.
constexpr std::size_t kMaxRepeatedText = std::size_t{4} << 20U;

constexpr std::array kDeviceLibraries = {"cub", "cooperative_groups", "mma", "nvcuda"};
constexpr std::array kToolkitPrefixes = {"cuda", "curand", "cuComplex", "device_", "vector_", "math_constants"};

/// Whether it launches a kernel, or names something of CUDA's runtime.
bool calls_runtime(std::span<const CppToken> tokens) {
  return std::ranges::any_of(tokens, [](const CppToken& token) {
    const std::string_view text = token.text;
    const bool is_launch = token.is("<") && std::strncmp(text.data(), "<<<", 3) == 0;
    return is_launch || (text.starts_with("cuda") && text.size() > 4 && text[4] >= 'A' && text[4] <= 'Z');
  });
}

/// Whether a host function or alias needs nvcc, or CUDA's runtime.
bool uses_cuda(std::span<const CppToken> tokens) {
  const auto is_library = [](const CppToken& token) { return std::ranges::count(kDeviceLibraries, token.text) != 0; };
  const auto names_library = [&](const CppToken& first, const CppToken& second) {
    return (is_library(first) && second.is(":")) ||
           ((first.is("namespace") || (first.is("=") && tokens[0].is("namespace"))) && is_library(second));
  };
  return calls_runtime(tokens) || std::ranges::adjacent_find(tokens, names_library) != tokens.end();
}

void add_names(std::set<std::string, std::less<>>& names, const Declaration& found) {
  if (found.function.empty()) return;
  names.insert(fmt::format("{}::{}", found.scope, found.function));
  if (!found.is_member) names.emplace(found.function);
}

std::string line_mark(std::size_t line, std::string_view path) {
  std::string escaped;
  for (const char c : path) escaped += c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
  return fmt::format("#line {} \"{}\"", line, escaped);
}

/// The branches of one `#if`.
struct Condition {
  bool needs_cuda = false;
  bool rest_needs_cuda = false;
};

Condition read_condition(std::span<const CppToken> line) {
  const auto has = [&](std::string_view text) { return std::ranges::count(line, text, &CppToken::text) != 0; };
  if ((!has("__CUDACC__") && !has("__CUDA_ARCH__") && !has("__NVCC__")) || has("|")) return {};
  const bool is_negated = line[0].is("ifndef") || has("!");
  return {!is_negated, is_negated};
}

/// What the files of one header share.
struct HeaderScan {
  const HeaderReader& read;
  bool is_for_nvrtc = false;
  HostView view;
  Vocabulary vocabulary;
  std::vector<Condition> conditions;
  std::map<fs::path, std::optional<std::string>> rewritten;  ///< Nothing for a file that can stay as it is.
  std::set<std::string, std::less<>> cuda_branch_functions;
  std::size_t depth = 0;
  std::size_t repeated_text = 0;

  struct Inclusion {
    std::string text;
    bool is_rewritten = false;
  };
  std::optional<Inclusion> include(const fs::path& path);
};

class FileRewriter final : public DeclarationListener {
 public:
  FileRewriter(HeaderScan& scan, fs::path path, const std::string& text)
      : scan_(scan), path_(std::move(path)), text_(text) {}

  std::optional<std::string> run() {
    const std::vector<CppToken> tokens = cpp_tokens(text_);
    find_declarations(tokens, scan_.vocabulary, *this);
    if (!is_changed_) return std::nullopt;

    std::string result = line_mark(1, path_.string()) + '\n';
    const char* copied = text_.data();
    for (const auto& [start, edit] : edits_) {
      result.append(copied, start).append(edit.text);
      copied = start + edit.length;
    }
    result.append(copied, text_.data() + text_.size()).append("\n");
    if (!is_once_) return result;
    return fmt::format("#ifndef POLY_READ_{0:x}\n#define POLY_READ_{0:x}\n{1}#endif",
                       std::hash<std::string>()(path_.lexically_normal().string()), result);
  }

  void directive(const CppToken& line) override {
    const std::vector<CppToken> words = cpp_tokens(line.text.substr(1));
    if (words.empty()) return;
    const CppToken& keyword = words[0];
    std::vector<Condition>& conditions = scan_.conditions;
    if (keyword.is("define")) {
      scan_.vocabulary.define(std::span(words).subspan(1));
    } else if (keyword.is("include") && words.size() > 1) {
      include(line, words[1]);
    } else if (keyword.is("pragma") && words.back().is("once")) {
      is_once_ = true;
      replace(line.text, "");
    } else if (keyword.text.starts_with("if")) {
      conditions.push_back(read_condition(words));
    } else if (keyword.text.starts_with("el") && !conditions.empty()) {
      conditions.back().needs_cuda = conditions.back().rest_needs_cuda;
    } else if (keyword.is("endif") && !conditions.empty()) {
      conditions.pop_back();
    }
  }

  void declaration(const Declaration& found) override {
    const Specifiers& specifiers = found.specifiers;
    if (scan_.is_for_nvrtc) {
      if (!specifiers.is_device && calls_runtime(found.tokens)) drop(found);
      return;
    }
    const bool is_dropped = !specifiers.is_host && (specifiers.is_device || uses_cuda(found.tokens));
    if (std::ranges::any_of(scan_.conditions, &Condition::needs_cuda)) {
      add_names(scan_.cuda_branch_functions, found);
      return;
    }
    add_names(is_dropped ? scan_.view.device_functions : scan_.view.host_functions, found);
    if (is_dropped) {
      drop(found);
    } else if (found.has_body && found.first_specifier != nullptr && !specifiers.is_inline && !found.is_member) {
      // nvcc defines it for the host too, and the two would collide.
      is_changed_ = true;
      replace(found.first_specifier->text.substr(0, 0), "inline ");
    }
  }

 private:
  struct Edit {
    std::size_t length = 0;
    std::string text;
  };

  void replace(std::string_view part, std::string text) {
    text.append(std::ranges::count(part, '\n'), '\n');
    edits_[part.data()] = {part.size(), std::move(text)};
  }

  void drop(const Declaration& found) {
    is_changed_ = true;
    for (const CppToken& token : found.tokens) {
      if (token.kind != CppToken::Kind::Directive) replace(token.text, "");
    }
  }

  void replace_line(const CppToken& line, const std::string& lines) {
    const auto number = static_cast<std::size_t>(std::count(text_.data(), line.text.data(), '\n')) + 1;
    replace(line.text, lines + '\n' + line_mark(number + 1, path_.string()));
  }

  void include(const CppToken& line, const CppToken& operand) {
    scan_.view.has_computed_include |= operand.kind == CppToken::Kind::Word;
    const std::string_view rest = line.text.substr(operand.text.data() + 1 - line.text.data());
    const std::string_view name = rest.substr(0, rest.find(operand.is("<") ? '>' : '"'));
    const auto found = operand.text.starts_with('"') ? scan_.include(path_.parent_path() / name) : std::nullopt;
    if (found) {
      is_changed_ |= found->is_rewritten;
      replace_line(line, found->text);
    } else if (scan_.is_for_nvrtc) {
      return;
    } else if (std::ranges::count(kDeviceLibraries, name.substr(0, name.find_first_of("./"))) != 0) {
      is_changed_ = true;
      replace(line.text, "");
    } else if (std::ranges::any_of(kToolkitPrefixes, [&](const char* prefix) { return name.starts_with(prefix); })) {
      is_changed_ = true;
      replace_line(line, fmt::format("#if __has_include(<{0}>)\n#include <{0}>\n#endif", name));
    }
  }

  HeaderScan& scan_;
  fs::path path_;
  const std::string& text_;
  std::map<const char*, Edit> edits_;
  bool is_changed_ = false;  ///< Some edits matter only once the text is moved.
  bool is_once_ = false;
};

std::optional<HeaderScan::Inclusion> HeaderScan::include(const fs::path& path) {
  const std::optional<std::string> line = include_line(path.string());
  if (!line || depth == kMaxIncludeDepth) return std::nullopt;
  auto known = rewritten.find(path.lexically_normal());
  if (known == rewritten.end()) {
    std::optional<std::string> text = read(path.string());
    if (!text) return std::nullopt;
    text = std::string(without_byte_order_mark(*text));
    view.files.push_back(path.string());
    view.contents += *text;
    // A file that includes itself gets nothing the second time.
    known = rewritten.emplace(path.lexically_normal(), "").first;
    ++depth;
    known->second = FileRewriter(*this, path, *text).run();
    --depth;
  } else if (known->second) {
    repeated_text += known->second->size();
    if (repeated_text > kMaxRepeatedText) return Inclusion{"", true};
  }
  return Inclusion{known->second.value_or(*line), known->second.has_value()};
}

}  // namespace

std::optional<HostView> read_host_view(const std::string& path, const HeaderReader& read) {
  HeaderScan scan = {read};
  const auto whole = scan.include(path);
  if (!whole) return std::nullopt;
  scan.view.text = whole->text;
  for (const std::string& function : scan.cuda_branch_functions) {
    if (!scan.view.host_functions.contains(function)) scan.view.device_functions.insert(function);
  }
  return std::move(scan.view);
}

std::optional<std::string> read_nvrtc_view(const std::string& path, const HeaderReader& read) {
  HeaderScan scan = {.read = read, .is_for_nvrtc = true};
  const auto whole = scan.include(path);
  return whole && whole->is_rewritten ? std::optional(whole->text) : std::nullopt;
}

std::optional<std::string> include_line(std::string_view path) {
  if (std::ranges::any_of(path, [](unsigned char c) { return c < ' '; })) return std::nullopt;
  if (path.find('"') == std::string_view::npos) return fmt::format("#include \"{}\"", path);
  if (path.find('>') == std::string_view::npos) return fmt::format("#include <{}>", path);
  return std::nullopt;
}

}  // namespace polyc::headers
