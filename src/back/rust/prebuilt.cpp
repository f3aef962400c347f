#include "back/rust/prebuilt.h"

#include <fmt/format.h>

#include <functional>
#include <map>
#include <nlohmann/json.hpp>

#include "back/rust/llvm_text.h"
#include "back/rust/toolchain.h"
#include "base/system/files.h"

namespace polyc::rust {
namespace {

namespace fs = std::filesystem;

constexpr int kPrebuiltVersion = 1;

fs::path relative_to_first_crate(const fs::path& file, const Request& request) {
  return fs::relative(file, request.program.crates.front());
}

fs::path prebuilt_file(const fs::path& store, const Request& request) {
  // Of a line with a path, only a header's digest matters.
  std::string key = edit_lines(request.program.kernels, [](std::string& line) {
    if (line.starts_with("#line ") || line.starts_with("// ")) line.clear();
    if (const auto digest = line.rfind("// contents "); line.starts_with("#include ") && digest != std::string::npos) {
      line.erase(0, digest);
    }
  });
  for (const std::string& crate : request.program.crates)
    key += relative_to_first_crate(crate, request).string() + '\n';
  for (const emit::RustFunction& function : request.program.functions) {
    key += fmt::format("{} {}\n", function.symbol, function.result.shape);
    for (const emit::RustValue& param : function.params) key += param.shape + '\n';
  }
  for (const EmbeddedFile& header : request.runtime_headers) key += header.text;
  return store / (short_digest(key) + ".prebuilt");
}

}  // namespace

std::string short_digest(std::string_view text) { return fmt::format("{:016x}", std::hash<std::string_view>()(text)); }

std::optional<Product> find_prebuilt(const fs::path& store, const Request& request) try {
  const auto kept = nlohmann::json::from_msgpack(read_file(prebuilt_file(store, request)).value_or(""));
  if (kept.at("version") != kPrebuiltVersion) return std::nullopt;
  Product product = {kept.at("library"), kept.at("library_prefix"), kept.at("ptx"), kept.at("entries"),
                     kept.at("why_no_ptx")};
  if (request.ptx != PtxNeed::None && product.ptx.empty()) return std::nullopt;
  for (const auto& [relative, digest] : kept.at("inputs").get<std::map<std::string, std::string>>()) {
    product.inputs.push_back(fs::weakly_canonical(fs::path(request.program.crates.front()) / relative));
    const std::optional<std::string> text = read_file(product.inputs.back());
    if (!text || short_digest(*text) != digest) return std::nullopt;
  }
  return product;
} catch (const nlohmann::json::exception&) {
  return std::nullopt;  // It is missing or damaged, and will be built again.
}

void keep_prebuilt(const fs::path& store, const Request& request, const Product& product) {
  std::map<std::string, std::string> inputs;
  for (const std::string& file : product.inputs)
    inputs[relative_to_first_crate(file, request)] = short_digest(read_product(file));
  std::string bytes;
  nlohmann::json::to_msgpack({{"version", kPrebuiltVersion},
                              {"library", product.library},
                              {"library_prefix", product.library_prefix},
                              {"ptx", product.ptx},
                              {"entries", product.entries},
                              {"why_no_ptx", product.why_no_ptx},
                              {"inputs", inputs}},
                             bytes);
  write_input(prebuilt_file(store, request), bytes);
}

}  // namespace polyc::rust
