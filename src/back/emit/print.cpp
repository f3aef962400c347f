#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "back/emit/cpu_file.h"
#include "back/emit/cuda_file.h"
#include "back/emit/device_code.h"
#include "back/emit/emit.h"
#include "back/emit/exports_file.h"
#include "back/emit/foreign/rust_calls.h"
#include "back/emit/header_file.h"
#include "back/emit/host_types.h"
#include "back/emit/unit.h"

namespace polyc::emit {
namespace {

/// FNV-1a.
class Fingerprint {
 public:
  void add(std::string_view text) {
    for (const char c : text) hash_ = (hash_ ^ static_cast<unsigned char>(c)) * kPrime;
    hash_ *= kPrime;
  }

  std::string digits() const { return fmt::format("{:08x}", static_cast<std::uint32_t>(hash_ ^ (hash_ >> 32))); }

 private:
  static constexpr std::uint64_t kPrime = 0x100000001b3;

  std::uint64_t hash_ = 0xcbf29ce484222325;
};

/// Covers all that the linked symbols stand for, and the namespace, since one file may be compiled under two.
std::string fingerprint(const CompilationUnit& unit, std::string_view cuda_code) {
  Fingerprint result;
  result.add(unit.options.name_space);
  result.add(cuda_code);
  for (const auto* table : {&unit.code.tables().texts, &unit.code.tables().files, &unit.code.tables().variants}) {
    for (const std::string& text : *table) result.add(text);
  }
  return result.digits();
}

}  // namespace

Files print(const ir::Module& module, const ir::Module& exports, const Sources& sources, const Options& options) {
  DeviceCode code(module, sources);
  CompilationUnit unit(module, code, options);
  Writer cuda(options.stem + ".poly.cu");
  print_cuda_kernels(cuda, unit);

  const HostTypes types(module, exports, options.name_space);
  const auto print_exports = [&] {
    return exports.exports.empty() ? "" : print_exports_file(unit, exports, sources, types);
  };
  // The exports are printed twice, since they are named for their own text.
  unit.build = "build_" + fingerprint(unit, cuda.text() + print_exports());
  RustProgram rust = describe_rust(unit, cuda.text());
  if (!rust.functions.empty()) {
    cuda = Writer();
    unit.print_notice(cuda, "The CUDA code");
  }
  print_cuda_launchers(cuda, unit, !rust.functions.empty());
  return {print_header(unit, types), cuda.take(), print_cpu_file(unit), print_exports(), std::move(rust)};
}

}  // namespace polyc::emit
