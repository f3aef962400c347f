// The server takes any bytes, answers in well-framed JSON, and answers alike however the bytes arrive.
// No job is started, so no worker is: the `compiler` target covers what they run.
#include <algorithm>
#include <string>

#include "base/support/internal_error.h"
#include "driver/lsp/protocol/framing.h"
#include "driver/lsp/server/session.h"
#include "target.h"

namespace polyc::fuzz {
namespace {

std::string answers_to(std::string_view bytes, std::size_t piece_size) {
  lsp::Session session("fuzz", "unused");
  std::string inbox;
  for (std::size_t at = 0; at < bytes.size(); at += piece_size) {
    inbox += bytes.substr(at, piece_size);
    session.receive(inbox);
  }
  for (std::string_view rest = session.outbox; !rest.empty();) {
    const lsp::Frame frame = lsp::first_frame(rest);
    ensure(frame.kind == lsp::Frame::Kind::Message && lsp::Json::accept(frame.text), "an answer is malformed");
    rest.remove_prefix(frame.size);
  }
  return session.outbox;
}

/// A mutation seldom keeps a message's length right, so each line is also tried as a message.
std::string framed_lines(std::string_view input) {
  std::string bytes;
  while (!input.empty()) {
    const std::string_view line = input.substr(0, input.find('\n'));
    bytes += lsp::framed(line);
    input.remove_prefix(std::min(line.size() + 1, input.size()));
  }
  return bytes;
}

void check_input(std::string_view input) {
  if (input.starts_with('{')) {
    const std::string bytes = framed_lines(input);
    answers_to(bytes, bytes.size());
  } else {
    ensure(answers_to(input, input.size()) == answers_to(input, 1 + input.size() % 16), "the pieces matter");
  }
}

}  // namespace
}  // namespace polyc::fuzz

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  polyc::fuzz::check_input(polyc::fuzz::as_text(data, size));
  return 0;
}
