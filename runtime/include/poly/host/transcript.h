#pragma once

#include <cstdio>
#include <string>

#include "poly/host/error.h"
#include "poly/host/message.h"

namespace poly::detail {

/// Hears the messages of one cell after another: prints their lines whole, and keeps a fault.
class Transcript final : public device::Listener {
 public:
  explicit Transcript(const device::Tables& tables) : tables_(&tables) {}

  void begin_fault(device::Site site, device::usize cell) override {
    site_ = site;
    cell_ = cell;
    formatter_ = {};
  }

  void write(device::Token token) override {
    formatter_.add(token, *tables_);
    if (token.kind != device::Token::Kind::EndOfLine) return;
    std::fwrite(formatter_.output().data(), 1, formatter_.output().size(), stdout);
    formatter_.output().clear();
  }

  Fault fault() {
    std::fflush(stdout);  // If nobody catches it, the program ends without flushing.
    const char* variant = site_.variant == device::kNoVariant ? "" : tables_->variants[site_.variant].data;
    return {tables_->files[site_.file].data, site_.line, formatter_.output(), cell_, variant};
  }

 private:
  const device::Tables* tables_;
  Formatter<std::string> formatter_;
  device::Site site_{};
  device::usize cell_ = 0;
};

}  // namespace poly::detail
