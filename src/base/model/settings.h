// The one list of a kernel's options and of a plan's parts. The attribute, the command line, Python, the tuning file
// and the caches all read it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/model/kernel.h"

namespace polyc {

/// An option, a part of a plan, or both. Its value is a number, or the index of one of its words.
struct Setting {
  struct Range {
    std::string_view unit;
    std::uint32_t least = 0;
    std::uint32_t most = 0;
    bool has_only_powers_of_two = false;
  };
  struct InOptions {
    std::optional<std::uint32_t> (*get)(const KernelOptions&) = nullptr;
    void (*set)(KernelOptions&, std::uint32_t) = nullptr;
  };
  struct InPlan {
    std::uint32_t (*get)(const Plan&) = nullptr;
    void (*set)(Plan&, std::uint32_t) = nullptr;
  };

  std::string_view name;
  std::string_view help = {};
  std::span<const std::string_view> words = {};
  Range range = {};  ///< Where it has no words.
  InOptions option = {};
  InPlan part = {};
  /// What it adds to the start of a plan's text, unless it has its default.
  std::string_view phrase = {};
  bool is_in_every_file = false;  ///< A tuning file leaves the others out where they have their defaults.

  std::optional<std::uint32_t> index_of(std::string_view word) const;
  std::string text_of(std::uint32_t value) const;
  bool has_default(const Plan& plan) const { return part.get(plan) == part.get(Plan()); }
  /// Why it can't be set to `value`, if that is so.
  std::optional<std::string> flaw_of(std::uint64_t value) const;
};

const std::vector<Setting>& kernel_options();
const std::vector<Setting>& plan_parts();

/// The options that ask for just this plan.
KernelOptions options_for(const Plan& plan);

/// Why one attribute can't name all of `options`, if that is so.
std::optional<std::string> conflict_in(const KernelOptions& options);

}  // namespace polyc
