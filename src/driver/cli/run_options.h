// The words of `polyc run`, as far as they can be judged without the program.
#pragma once

#include <string>
#include <vector>

#include "driver/run/request.h"

namespace polyc::cli {

/// Each function throws a `Failure` for a wrong command line.
struct RunOptions {
  /// `[KERNEL] NAME=VALUE…`
  void add_words(const std::vector<std::string>& words);
  void add_output(const std::string& text);
  void set_device(const std::string& text);
  void set_space(const std::string& text);

  run::Request request;
  std::vector<run::Assignment> outputs;
  std::string device;  ///< Empty for the best.
};

}  // namespace polyc::cli
