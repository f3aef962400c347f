#include <utility>

#include "jit/program.h"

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

}  // namespace polyc::jit
