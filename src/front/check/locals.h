#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "front/declare/items.h"

namespace polyc::check {

/// The variables in view, and the item scopes that stand between them.
class Locals {
 public:
  Locals(const Items& items, const Scope* outermost) : items_(items), scopes_{outermost} {}

  /// Ends the variables and item scopes that begin during its life.
  class Rib {
   public:
    explicit Rib(Locals& locals) : locals_(locals), names_(locals.order_.size()), scopes_(locals.scopes_.size()) {}
    ~Rib() {
      for (; locals_.order_.size() > names_; locals_.order_.pop_back()) {
        locals_.by_name_[locals_.order_.back()].pop_back();
      }
      locals_.scopes_.resize(scopes_);
    }
    Rib(const Rib&) = delete;
    Rib& operator=(const Rib&) = delete;

   private:
    Locals& locals_;
    std::size_t names_;
    std::size_t scopes_;
  };

  void enter(const Scope& block) { scopes_.push_back(&block); }
  const Scope& scope() const { return *scopes_.back(); }

  /// `name` must outlive this object.
  void declare(std::string_view name, NodeId binding) {
    by_name_[name].push_back({binding, scopes_.size()});
    order_.push_back(name);
  }

  std::optional<NodeId> find(std::string_view name) const {
    const auto found = by_name_.find(name);
    if (found == by_name_.end() || found->second.empty()) return std::nullopt;
    const Declared& nearest = found->second.back();
    for (std::size_t i = nearest.scope_count; i < scopes_.size(); ++i) {
      if (items_.declares_value(*scopes_[i], name)) return std::nullopt;
    }
    return nearest.binding;
  }

  std::vector<std::string> names() const { return {order_.begin(), order_.end()}; }

 private:
  struct Declared {
    NodeId binding = 0;
    std::size_t scope_count = 0;
  };

  const Items& items_;
  std::vector<const Scope*> scopes_;
  std::unordered_map<std::string_view, std::vector<Declared>> by_name_;
  std::vector<std::string_view> order_;
};

}  // namespace polyc::check
