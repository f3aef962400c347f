#include "front/syntax/parser/recorder.h"

namespace polyc::syntax {
namespace {

bool is_chain_link(Rule rule) {
  return rule == Rule::rest || rule == Rule::otherRest || rule == Rule::conditionRest ||
         rule == Rule::otherConditionRest;
}

bool adds_term(Rule rule, Rule parent) {
  if (rule == Rule::ifExpr) return parent == Rule::ifExpr;
  // `rest` only passes on to `otherRest`, with no token between them.
  return is_chain_link(rule) && parent != Rule::rest && parent != Rule::conditionRest;
}

/// Every cycle in the grammar that needs no delimiter passes through a chain's link, or through one of these.
bool adds_nesting(Rule rule, Rule parent) {
  switch (rule) {
    case Rule::expr:
    case Rule::condition: return !is_chain_link(parent);
    case Rule::bareCondition: return !is_chain_link(parent) && parent != Rule::condition;
    case Rule::type:
    case Rule::simpleType:
    case Rule::generics:
    case Rule::singlePattern:
    case Rule::term:
    case Rule::useBranch: return true;
    default: return false;
  }
}

}  // namespace

std::optional<Limit> Recorder::open(Rule rule) {
  OpenRule opened = open_.empty() ? OpenRule{} : open_.back();
  const Rule parent = std::exchange(opened.rule, rule);
  opened.first_token = next_token_;
  opened.entry = static_cast<std::uint32_t>(tree_.entries.size());
  const bool is_term = adds_term(rule, parent);
  const bool is_nested = adds_nesting(rule, parent);
  if (is_term) ++opened.chain_terms;
  if (is_nested) ++opened.nesting;
  if (is_term || is_nested) ++opened.depth;
  // A prefix operator nests, but the chain goes on after its operand.
  const bool follows_prefix = parent == Rule::plainExpr || parent == Rule::bareCondition;
  if ((is_nested && !follows_prefix) || rule == Rule::block || rule == Rule::armList) opened.chain_terms = 1;
  if (is_term && follows_prefix) opened.nesting = nesting_before_prefixes();

  open_.push_back(opened);
  tree_.entries.push_back({.rule = rule, .first_token = next_token_});
  // The innermost operand is inside 256 levels, and is not one itself.
  if (opened.nesting > kMaxNesting + 1) return Limit::Nesting;
  // A run of operators may hold several chains, as in `a * b + c * d`. The tree's builder limits each of them.
  constexpr std::uint32_t kMaxRunTerms = 4 * kMaxChainTerms;
  if (opened.chain_terms > (rule == Rule::ifExpr && is_term ? kMaxChainTerms : kMaxRunTerms)) return Limit::Chain;
  if (opened.depth > 2 * kMaxTreeDepth) return Limit::TreeDepth;
  return std::nullopt;
}

/// In `-a + -b + -c` the grammar puts all the rest under each `-`, though the operands are side by side.
std::uint32_t Recorder::nesting_before_prefixes() const {
  std::size_t at = open_.size() - 1;
  const auto is_in_run = [](Rule rule) {
    return rule == Rule::expr || rule == Rule::plainExpr || rule == Rule::condition || rule == Rule::bareCondition;
  };
  for (; is_in_run(open_[at - 1].rule); --at) {
    const std::uint32_t first_child = open_[at - 1].entry + 1;
    const ParseTree::Entry& head = tree_.entries[first_child];
    if (first_child != open_[at].entry && (head.is_token || head.rule != Rule::prefix)) break;
  }
  return open_[at].nesting;
}

void Recorder::add_token() {
  const auto end = static_cast<std::uint32_t>(tree_.entries.size() + 1);
  tree_.entries.push_back({.is_token = true, .first_token = next_token_, .end_token = next_token_ + 1, .end = end});
  ++next_token_;
}

void Recorder::close_to(std::size_t count) {
  for (; open_.size() > count; open_.pop_back()) {
    ParseTree::Entry& entry = tree_.entries[open_.back().entry];
    entry.end_token = next_token_;
    entry.end = static_cast<std::uint32_t>(tree_.entries.size());
  }
}

}  // namespace polyc::syntax
