#include "driver/jit/program.h"

#include <fmt/core.h>

#include <array>
#include <deque>
#include <map>
#include <mutex>
#include <utility>

#include "base/system/files.h"
#include "driver/jit/back_ends.h"
#include "driver/jit/background.h"
#include "driver/jit/cuda_tests.h"
#include "driver/jit/digest.h"
#include "driver/jit/encoding.h"
#include "driver/jit/fork_delay.h"
#include "driver/jit/lazy_kernel.h"
#include "driver/jit/translation.h"

namespace polyc::jit {
namespace {

std::string joined_text(const std::vector<Message>& messages) {
  std::string text;
  for (const Message& message : messages) text += message.text;
  return text.erase(text.find_last_not_of('\n') + 1);
}

}  // namespace

CompileError::CompileError(std::vector<Message> messages)
    : poly::Error(joined_text(messages)), messages_(std::move(messages)) {}

struct Program::State {
  explicit State(const std::string& bytes) : translation(decode_translation(bytes)), tables(translation.code.tables) {
    for (std::size_t i = 0; i < translation.overloads.size(); ++i) {
      const Overload& overload = translation.overloads[i];
      LazyKernel& kernel = kernels.emplace_back(overload, overload.plan, i, translation.code, tables);
      if (!overload.has_twin) continue;
      const std::size_t entry = translation.overloads.size() + twins.size();
      kernel.twin = &twins.emplace_back(overload, overload.twin_plan, entry, translation.code, tables);
    }
  }

  Translation translation;
  RuntimeTables tables;
  std::deque<LazyKernel> kernels;
  std::deque<LazyKernel> twins;
};

Program Program::load(const std::string& path, const CompileOptions& options) try {
  std::optional<std::string> text = read_source(path);
  if (!text) throw poly::Error(fmt::format("there is no file `{}`", path));
  return from_text(path, std::move(*text), options);
} catch (const SystemError& failure) {
  throw poly::Error(failure.what());
}

Program Program::from_text(const std::string& path, std::string text, const CompileOptions& options) try {
  return Program(*compute_in_background([path, text = std::move(text), options] {
    const ForkDelay delay;
    const std::string bytes = translate(path, text, options);
    // Loading one program again and again takes no more memory, and finds its code loaded.
    static auto* const programs = new std::map<std::string, State>;
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    return &programs->try_emplace(digest_of(bytes), bytes).first->second;
  }));
} catch (const SystemError& failure) {
  throw poly::Error(failure.what());
}

const std::vector<Overload>& Program::overloads() const { return state_->translation.overloads; }

const std::vector<Message>& Program::warnings() const { return state_->translation.warnings; }

std::vector<std::string> Program::inputs() const {
  std::vector<std::string> paths;
  for (const Input& input : state_->translation.inputs) {
    if (!input.digest.empty()) paths.push_back(input.path);
  }
  return paths;
}

std::string Program::code_digest(int device) const {
  const emit::Loadable& code = state_->translation.code;
  return digest_of(device < 0 ? code.cpu : code.cuda);
}

const poly::Kernel& Program::kernel(std::size_t overload) const { return state_->kernels.at(overload); }

void Program::prepare(std::size_t overload, int device, poly::device::Layout layout) const {
  using poly::device::Layout;
  const LazyKernel& kernel = state_->kernels.at(overload);
  kernel.code_for(device, kernel.spreading.is_spread || layout == Layout::General ? layout : Layout::Compact);
}

Resources Program::resources(std::size_t overload, int architecture, poly::device::Layout layout) const try {
  const std::array entries = {state_->kernels.at(overload).instance(layout)};
  Resources used = resources_of(compile_for_cuda(state_->translation.code, entries, architecture));
  used.shared_bytes += state_->kernels.at(overload).pool_bytes;
  return used;
} catch (const SystemError& failure) {
  throw poly::Error(failure.what());
}

bool Program::run_tests(int device, const std::string& filter) const {
  return run_tests_on_cuda(state_->translation, state_->tables, device, filter);
}

}  // namespace polyc::jit
