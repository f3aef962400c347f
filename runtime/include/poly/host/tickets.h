#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "poly/entry/table.h"

namespace poly::detail {

/// Makes and reads the `device::Ticket`s of one GPU. Each holds a launch's number, and an index to its module's tables.
class Tickets {
 public:
  struct Issued {
    device::Ticket ticket;
    bool is_modules_first;
  };

  Issued issue(const device::Tables* tables, std::uint64_t number) {
    const auto [known, is_new] = indices_.try_emplace(tables, tables_.size());
    if (is_new) tables_.push_back(tables);
    return {number * kMostModules + known->second, is_new};
  }

  static std::uint64_t number_of(device::Ticket ticket) { return ticket / kMostModules; }
  const device::Tables& tables_of(device::Ticket ticket) const { return *tables_[ticket % kMostModules]; }

 private:
  static constexpr std::uint64_t kMostModules = 1 << 20;

  std::map<const device::Tables*, std::uint64_t> indices_;
  std::vector<const device::Tables*> tables_;
};

}  // namespace poly::detail
