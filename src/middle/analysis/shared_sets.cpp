#include "middle/analysis/shared_sets.h"

#include <bit>

namespace polyc::middle {
namespace {

/// How many variables a tree of that height has room for.
std::size_t room_at(unsigned level) { return std::size_t{64} << level; }
bool is_in_high_half(Variable variable, unsigned level) { return (variable & room_at(level - 1)) != 0; }
std::uint64_t bit_of(Variable variable) { return std::uint64_t{1} << (variable % 64); }
std::uint64_t halves(std::uint64_t low, std::uint64_t high) { return low | (high << 32); }

}  // namespace

SharedSets::SharedSets(std::size_t count) {
  while (room_at(height_) < count) ++height_;
}

SharedSets::Set SharedSets::make(std::uint64_t node, Set like) {
  if (node == 0) return kEmpty;
  if (node == nodes_[like]) return like;
  nodes_.push_back(node);
  return static_cast<Set>(nodes_.size() - 1);
}

SharedSets::Set SharedSets::assign(Set set, Variable variable, bool is_member, unsigned level) {
  if (level == 0) return make(is_member ? nodes_[set] | bit_of(variable) : nodes_[set] & ~bit_of(variable), set);
  const bool is_high = is_in_high_half(variable, level);
  const Set half = assign(child(set, is_high), variable, is_member, level - 1);
  return make(is_high ? halves(child(set, false), half) : halves(half, child(set, true)), set);
}

SharedSets::Set SharedSets::unite(Set a, Set b, unsigned level) {
  if (a == b || b == kEmpty) return a;
  if (a == kEmpty) return b;
  const auto half = [&](bool is_high) { return unite(child(a, is_high), child(b, is_high), level - 1); };
  const std::uint64_t node = level == 0 ? nodes_[a] | nodes_[b] : halves(half(false), half(true));
  return make(node, node == nodes_[b] ? b : a);
}

bool SharedSets::contains(Set set, Variable variable) const {
  for (unsigned level = height_; level != 0; --level) set = child(set, is_in_high_half(variable, level));
  return (nodes_[set] & bit_of(variable)) != 0;
}

std::vector<Variable> SharedSets::members(Set set) const {
  std::vector<Variable> found;
  list(set, 0, height_, found);
  return found;
}

void SharedSets::list(Set set, Variable first, unsigned level, std::vector<Variable>& out) const {
  if (level == 0) {
    for (std::uint64_t bits = nodes_[set]; bits != 0; bits &= bits - 1) out.push_back(first + std::countr_zero(bits));
  } else if (set != kEmpty) {
    list(child(set, false), first, level - 1, out);
    list(child(set, true), first + static_cast<Variable>(room_at(level - 1)), level - 1, out);
  }
}

}  // namespace polyc::middle
