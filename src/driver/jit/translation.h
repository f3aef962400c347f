// All that the compiler makes of a program for the JIT: the first of the two steps that the cache keeps.
#pragma once

#include <string>
#include <vector>

#include "back/emit/loadable.h"
#include "driver/compile/compile.h"
#include "driver/jit/description.h"

namespace polyc::jit {

/// A file that the compiler asked for. One that it missed counts too, since making it changes the program.
struct Input {
  std::string path;
  std::string digest;  ///< Empty if there was no such file.
};

struct TestCase {
  std::string name;
  bool should_panic = false;
  std::string expected;
};

struct Translation {
  std::vector<Input> inputs;
  std::vector<Message> warnings;
  std::vector<Overload> overloads;
  std::vector<TestCase> tests;
  emit::Loadable code;
};

/// Gives a `Translation`, encoded: the cache's, if each of its inputs is as it was. Throws `CompileError`.
std::string translate(const std::string& path, std::string text, CompileOptions options);

/// Another compiler reads the user's headers later, and what it made of other text must not be run or kept.
void require_same_headers(const emit::Loadable& code);

std::vector<Overload> describe_kernels(const ir::Module& module);

}  // namespace polyc::jit
