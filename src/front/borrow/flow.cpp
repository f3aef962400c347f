#include "front/borrow/flow.h"

#include <algorithm>
#include <iterator>

namespace polyc::borrow {

std::span<const AccessId> accesses_in(const BasicBlock& block, std::span<const AccessId> watched, AccessId first) {
  const auto begin = std::ranges::lower_bound(watched, std::max(first, block.first_access));
  return {begin, std::lower_bound(begin, watched.end(), block.end_access)};
}

BlockId FlowGraph::skip_forwards(BlockId from, std::span<const AccessId> watched, Point limit) const {
  const std::vector<BlockId>& chain = chains[blocks[from].chain];
  if (chain.empty()) return from;
  const auto next = std::ranges::lower_bound(watched, blocks[from].end_access);
  const auto is_in_reach = [&](BlockId id) {
    return id <= from || (blocks[id].begin < limit && (next == watched.end() || blocks[id].first_access <= *next));
  };
  return *std::prev(std::ranges::partition_point(chain, is_in_reach));
}

BlockId FlowGraph::skip_backwards(BlockId from, std::span<const AccessId> watched) const {
  const std::vector<BlockId>& chain = chains[blocks[from].chain];
  if (chain.empty()) return from;
  const auto next = std::ranges::lower_bound(watched, blocks[from].first_access);
  const auto is_out_of_reach = [&](BlockId id) {
    return id < from && next != watched.begin() && blocks[id].end_access <= *std::prev(next);
  };
  return *std::ranges::partition_point(chain, is_out_of_reach);
}

}  // namespace polyc::borrow
