// A child process that answers one request at a time. The compiler can crash in it, or be stopped, at no cost but its
// caches.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

#include "base/system/descriptor.h"
#include "driver/lsp/service/service.h"

namespace polyc::lsp {

class Worker {
 public:
  /// The calling process must have one thread. Throws `SystemError`.
  Worker(const Client& client, const std::string& folder);
  ~Worker();
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  /// Sends only the documents that differ from the last time.
  void ask(const Snapshot& snapshot, const Method& method, const Json& params);
  /// Becomes readable when `receive` has something to do.
  int descriptor() const { return socket_.get(); }
  /// The outcome, once all of it has come.
  std::optional<Json> receive();
  bool has_died() const { return has_died_; }

 private:
  pid_t process_ = 0;
  Descriptor socket_;
  Snapshot sent_;
  std::string inbox_;
  bool has_died_ = false;
};

/// Appends what one `read` gives. False at the end of the input.
bool read_some(int descriptor, std::string& into);

}  // namespace polyc::lsp
