#include "driver/jit/cuda_tests.h"

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "driver/jit/back_ends.h"
#include "driver/jit/cuda_module.h"
#include "driver/jit/program.h"
#include "poly/entry/test_main.h"
#include "poly/entry/test_memory.h"
#include "poly/host/buffer.h"

namespace polyc::jit {
namespace {

using poly::entry::TestMemory;

class CudaTests {
 public:
  CudaTests(const emit::Loadable& code, int device)
      : device_(poly::Device::cuda(device)),
        functions_(load_on_cuda(compile_for_cuda(code, code.entries, architecture_of(device)), device)),
        remote_(device_, 1) {}

  /// As a `poly::entry::CudaTestRunner`.
  const char* run(std::size_t index, poly::device::Listener& listener) try {
    poly::device::Launch launch = poly::entry::prepare_test(remote_.data(), *local_);
    std::array<void*, 1> slots = {&launch};
    poly::detail::Backend& backend = device_.backend();
    backend.upload(remote_.data(), local_.get(), poly::entry::kTestHeadSize);
    {
      const poly::detail::CurrentContext current(primary_context(device_.ordinal()));
      std::size_t locals = 0;
      const char* failure = launch_loaded_on_cuda({1, 1, nullptr, &locals}, {slots.data(), {}, functions_[index]});
      if (failure != nullptr) return failure;
    }
    device_.synchronize();
    backend.download(local_.get(), remote_.data(), poly::entry::kTestHeadSize);
    if (local_->log.count != 0) backend.download(local_.get(), remote_.data(), sizeof(TestMemory));
    poly::entry::replay(*local_, listener);
    return nullptr;
  } catch (const poly::Error& failure) {
    failure_ = failure.what();
    return failure_.c_str();
  }

 private:
  poly::Device device_;
  std::vector<void*> functions_;
  poly::Buffer<TestMemory> remote_;
  std::unique_ptr<TestMemory> local_ = std::make_unique<TestMemory>();
  std::string failure_;
};

}  // namespace

bool run_tests_on_cuda(const Translation& program, const poly::device::Tables& tables, int device,
                       const std::string& filter) {
  std::vector<poly::entry::Test> tests;
  for (const TestCase& test : program.tests) {
    tests.push_back({test.name.c_str(), test.should_panic ? test.expected.c_str() : nullptr, nullptr});
  }
  std::optional<CudaTests> gpu;
  if (!tests.empty()) gpu.emplace(program.code, device);
  return poly::entry::run_tests(
      {tests.data(), tests.size(), &tables, nullptr}, filter.c_str(),
      [&](std::size_t index, poly::device::Listener& listener) { return gpu->run(index, listener); });
}

}  // namespace polyc::jit
