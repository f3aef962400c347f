// The `main` of a module's tests. It is compiled for every run of `polyc test`, so it uses only the C library.
#pragma once

#include <cstdio>
#include <cstring>

#include "poly/entry/test.h"
#include "poly/host/float_mode.h"
#include "poly/host/message.h"

namespace poly::entry {

/// The message of a fault that a test expects.
class ExpectedFault {
 public:
  void add(device::Token token, const device::Tables& tables) {
    if (token_count_ < kKeptTokens) tokens_[token_count_++] = token;
    formatter_.add(token, tables);
  }

  const char* text() { return formatter_.output().text; }

  /// A test that rustc runs too expects rustc's words, which differ for indices and ranges.
  bool mentions(const char* expected) {
    if (std::strstr(text(), expected) != nullptr) return true;
    if (token_count_ == 0 || tokens_[0].kind != device::Token::Kind::Phrase) return false;
    const auto value = [&](std::size_t i) { return static_cast<unsigned long long>(tokens_[i + 1].bits); };
    char words[kLongestPhrase] = "";
    switch (static_cast<device::Phrase>(tokens_[0].bits)) {
      case device::Phrase::Index:
        std::snprintf(words, sizeof words, "index out of bounds: the len is %llu but the index is %llu", value(1),
                      value(0));
        break;
      case device::Phrase::RangeOrder:
        std::snprintf(words, sizeof words, "slice index starts at %llu but ends at %llu", value(0), value(1));
        break;
      case device::Phrase::RangeEnd: {
        const bool blames_start = value(0) > value(2);
        std::snprintf(words, sizeof words, "range %s index %llu out of range for slice of length %llu",
                      blames_start ? "start" : "end", value(blames_start ? 0 : 1), value(2));
        break;
      }
      default: break;
    }
    return std::strstr(words, expected) != nullptr;
  }

 private:
  static constexpr std::size_t kKeptTokens = 4;
  static constexpr std::size_t kLongestPhrase = 128;
  static constexpr std::size_t kLongestText = 16384;

  struct Output {
    char text[kLongestText + 1] = "";
    std::size_t size = 0;

    void append(const char* more, std::size_t count) {
      for (std::size_t i = 0; i < count && size < kLongestText; ++i) text[size++] = more[i];
    }
  };

  device::Token tokens_[kKeptTokens] = {};
  std::size_t token_count_ = 0;
  detail::Formatter<Output> formatter_;
};

/// Prints what a test prints as it comes, and its fault if that wasn't expected.
class TestListener final : public device::Listener {
 public:
  TestListener(const device::Tables* tables, const char* expected) : tables_(tables), expected_(expected) {}

  void begin_fault(device::Site site, device::usize /*cell*/) override {
    has_faulted_ = true;
    if (expected_ == nullptr) std::printf("%s:%u: ", tables_->files[site.file].data, site.line);
    variant_ = site.variant;
    formatter_.reset();
  }

  void write(device::Token token) override {
    if (has_faulted_ && expected_ != nullptr) {
      fault_.add(token, *tables_);
    } else {
      formatter_.add(token, *tables_);
    }
  }

  /// Ends the fault's message, and says whether the test has passed.
  bool finish() {
    if (expected_ != nullptr) return finish_expected();
    if (!has_faulted_) return true;
    if (variant_ != device::kNoVariant) std::printf(" (variant %s)", tables_->variants[variant_].data);
    std::printf("\n");
    return false;
  }

 private:
  struct Output {
    static void append(const char* text, std::size_t size) { std::fwrite(text, 1, size, stdout); }
  };

  bool finish_expected() {
    if (!has_faulted_) {
      std::printf("the test should have panicked, and did not\n");
    } else if (!fault_.mentions(expected_)) {
      std::printf("the test should have panicked with \"%s\", and did with \"%s\"\n", expected_, fault_.text());
    } else {
      return true;
    }
    return false;
  }

  const device::Tables* tables_;
  const char* expected_;
  bool has_faulted_ = false;
  device::u16 variant_ = device::kNoVariant;
  detail::Formatter<Output> formatter_;
  ExpectedFault fault_;
};

inline void run_test_on_cpu(const Test& test, device::Listener& listener) {
  device::Launch launch{};
  launch.messages = &listener;
  try {
    test.run_on_cpu(launch);
  } catch (const device::Faulted&) {
    return;  // The listener has heard of it.
  }
}

template <class Runner>
bool passes(const TestSuite& suite, std::size_t index, const Runner& run) {
  TestListener listener(suite.tables, suite.tests[index].expected_fault);
  if (const char* failure = run(index, listener)) {
    std::printf("CUDA failed: %s\n", failure);
    return false;
  }
  return listener.finish();
}

inline bool is_picked(const char* name, const char* filter) {
  return *filter == '=' ? std::strcmp(name, filter + 1) == 0 : std::strstr(name, filter) != nullptr;
}

/// Says whether all passed. `run` is called as a `CudaTestRunner` is.
template <class Runner>
bool run_tests(const TestSuite& suite, const char* filter, const Runner& run) {
  const detail::DefaultFloatMode float_mode;
  std::size_t passed = 0;
  std::size_t failed = 0;
  for (std::size_t i = 0; i < suite.count; ++i) {
    if (!is_picked(suite.tests[i].name, filter)) continue;
    const bool ok = passes(suite, i, run);
    ++(ok ? passed : failed);
    std::printf("test %s ... %s\n", suite.tests[i].name, ok ? "ok" : "FAILED");
    std::fflush(stdout);
  }
  std::printf("%zu passed, %zu failed\n", passed, failed);
  return failed == 0;
}

/// Takes `[cpu|cuda] [FILTER]`, and runs the tests whose names contain the filter. A filter `=NAME` picks just that
/// test, and `list` in place of a device prints the names.
inline int test_main(const TestSuite& suite, int argc, const char* const* argv) {
  const char* device = argc > 1 ? argv[1] : "cpu";
  const char* filter = argc > 2 ? argv[2] : "";
  if (std::strcmp(device, "list") == 0) {
    for (std::size_t i = 0; i < suite.count; ++i) std::puts(suite.tests[i].name);
    return 0;
  }
  const bool on_cuda = std::strcmp(device, "cuda") == 0;
  if (argc > 3 || (!on_cuda && std::strcmp(device, "cpu") != 0)) {
    std::fprintf(stderr, "usage: %s [cpu|cuda|list] [FILTER]\n", argv[0]);
    return 2;
  }
  if (on_cuda && suite.count != 0 &&
      (suite.run_on_cuda == nullptr || poly_cuda_is_usable == nullptr || !poly_cuda_is_usable())) {
    std::fprintf(
        stderr, "error: %s\n",
        suite.run_on_cuda == nullptr ? "these tests were built without CUDA" : "there is no usable CUDA device");
    return 1;
  }

  const auto run = [&](std::size_t index, device::Listener& listener) -> const char* {
    if (on_cuda) return suite.run_on_cuda(index, listener);
    run_test_on_cpu(suite.tests[index], listener);
    return nullptr;
  };
  return run_tests(suite, filter, run) ? 0 : 1;
}

}  // namespace poly::entry
