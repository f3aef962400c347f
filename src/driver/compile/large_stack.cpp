#include "driver/compile/large_stack.h"

#include <pthread.h>

#include <clocale>
#include <csignal>
#include <cstddef>
#include <exception>
#include <vector>

#include "base/support/internal_error.h"

namespace polyc {
namespace {

/// Only addresses are reserved: pages come as they are touched.
constexpr std::size_t kStackSize = std::size_t{1} << 30U;
constexpr std::size_t kSmallestStackSize = std::size_t{1} << 24U;

/// Gives signal handlers a stack of their own, so that they can report an overflow of the thread's.
class SignalStack {
 public:
  SignalStack() {
    const stack_t stack = {.ss_sp = memory_.data(), .ss_size = memory_.size()};
    sigaltstack(&stack, &outer_);
  }
  ~SignalStack() { sigaltstack(&outer_, nullptr); }
  SignalStack(const SignalStack&) = delete;
  SignalStack& operator=(const SignalStack&) = delete;

 private:
  std::vector<char> memory_ = std::vector<char>(std::size_t{1} << 16U);
  stack_t outer_ = {};
};

/// A host such as Python may have set a locale in which `strtod` stops at a decimal point, or `i` has another capital.
void use_plain_locale() {
  static const locale_t kPlain = newlocale(LC_ALL_MASK, "C", nullptr);
  ensure(kPlain != nullptr && uselocale(kPlain) != nullptr, "can't set the compiler's locale");
}

struct StackedWork {
  const std::function<void()>& work;
  std::exception_ptr failure;

  static void* run(void* argument) {
    StackedWork& job = *static_cast<StackedWork*>(argument);
    try {
      const SignalStack signal_stack;
      use_plain_locale();
      job.work();
    } catch (...) {
      job.failure = std::current_exception();
    }
    return nullptr;
  }
};

bool run_in_thread(StackedWork& job, std::size_t stack_size) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_size);
  pthread_t thread = {};
  const bool has_started = pthread_create(&thread, &attributes, StackedWork::run, &job) == 0;
  pthread_attr_destroy(&attributes);
  if (has_started) pthread_join(thread, nullptr);
  return has_started;
}

}  // namespace

void run_on_large_stack(const std::function<void()>& work) {
  StackedWork job = {work, nullptr};
  // A limit on the process's addresses may refuse the full size.
  for (std::size_t size = kStackSize; !run_in_thread(job, size); size /= 4) {
    ensure(size > kSmallestStackSize, "can't start the compiler's thread");
  }
  if (job.failure) std::rethrow_exception(job.failure);
}

}  // namespace polyc
