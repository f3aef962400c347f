#include "middle/analysis/uniformity_store.h"

#include <algorithm>

namespace polyc::middle::uniformity {

void Leaf::include(const Leaf& other) {
  is_set |= other.is_set;
  varies |= other.varies;
  targets.insert(other.targets.begin(), other.targets.end());
}

Store::FrameMark Store::push_frame(std::size_t leaves) {
  const FrameMark frame = {static_cast<Address>(stack_.size()), log_.size()};
  stack_.resize(stack_.size() + leaves);
  return frame;
}

void Store::pop_frame(FrameMark frame) {
  stack_.resize(frame.first);
  const auto is_gone = [&](const auto& change) { return change.first >= frame.first; };
  log_.erase(std::remove_if(log_.begin() + static_cast<std::ptrdiff_t>(frame.logged), log_.end(), is_gone), log_.end());
}

void Store::write(Address address, Leaf leaf) {
  if (address < stack_.size()) replace(address, {std::move(leaf), ++writes_});
}

void Store::replace(Address address, Contents contents) {
  log_.emplace_back(address, std::exchange(stack_[address], std::move(contents)));
}

bool Store::arrive(Junction& junction) {
  if (!std::exchange(junction.is_reached, true)) junction.seen = log_.size();
  merges_ += log_.size() - junction.seen;
  if (has_given_up()) return false;
  bool changed = false;
  for (; junction.seen < log_.size(); ++junction.seen) {
    const auto& [address, before] = log_[junction.seen];
    Contents& merged = junction.merged.try_emplace(address, before).first->second;
    const Contents& own = stack_[address];
    if (own.write == merged.write || !own.leaf.is_set) continue;
    Contents both = own;
    if (merged.leaf.is_set) {
      both.leaf.include(merged.leaf);
      both.leaf.varies |= junction.is_divergent;
      both.write = ++writes_;
    }
    changed |= both.leaf != merged.leaf;
    merged = std::move(both);
  }
  return changed;
}

bool Store::resume(Junction& junction) {
  if (!junction.is_reached) return false;
  merges_ += log_.size() - junction.seen;
  if (has_given_up()) return true;
  for (std::size_t i = junction.seen; i < log_.size(); ++i) junction.merged.insert(log_[i]);
  for (const auto& [address, contents] : junction.merged) {
    if (stack_[address].write != contents.write) replace(address, contents);
  }
  junction.seen = log_.size();
  return true;
}

}  // namespace polyc::middle::uniformity
