// The invariant of merging, checked for all the variants in one walk.
#include <algorithm>
#include <cstddef>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/ir/queries.h"
#include "middle/merge/structure.h"
#include "middle/merge/weave.h"

namespace polyc::middle::merge {
namespace {

/// How much of one variant's own block the woven one has shown so far.
struct Cursor {
  std::string_view variant;
  const ir::Block* block = nullptr;
  std::size_t next = 0;

  bool is_done() const { return next == block->size(); }
  bool has_left() const { return next != 0 && is_done() && is_exit(block->back()); }
};

class Projector {
 public:
  explicit Projector(const ir::Expr& tag) : tag_(tag) {}

  bool is_whole(const ir::Block& woven, std::vector<Cursor> cursors) const {
    std::vector<Cursor*> all;
    all.reserve(cursors.size());
    for (Cursor& cursor : cursors) all.push_back(&cursor);
    return follow(woven, all) && std::ranges::all_of(cursors, &Cursor::is_done);
  }

 private:
  bool follow(const ir::Block& woven, std::vector<Cursor*> cursors) const {
    for (const ir::Stmt& stmt : woven) {
      std::erase_if(cursors, [](const Cursor* cursor) { return cursor->has_left(); });
      const bool is_guard = stmt.kind == ir::StmtKind::Switch && ir::are_alike(stmt.selector(), tag_);
      if (!(is_guard ? follow_guard(stmt, cursors) : follow_shared(stmt, cursors))) return false;
    }
    return true;
  }

  bool follow_guard(const ir::Stmt& guard, const std::vector<Cursor*>& cursors) const {
    std::unordered_map<std::string_view, std::size_t> arm_of;
    for (std::size_t i = 0; i < guard.arms.size(); ++i) {
      for (const ir::Expr& value : guard.arms[i].values) arm_of.emplace(value.text, i);
    }
    std::vector<std::vector<Cursor*>> entering(guard.arms.size());
    for (Cursor* cursor : cursors) {
      if (const auto arm = arm_of.find(cursor->variant); arm != arm_of.end()) {
        entering[arm->second].push_back(cursor);
      } else if (guard.arms.back().values.empty()) {
        entering.back().push_back(cursor);
      }
    }
    for (std::size_t i = 0; i < guard.arms.size(); ++i) {
      if (!follow(guard.arms[i].body, entering[i])) return false;
    }
    return true;
  }

  bool follow_shared(const ir::Stmt& stmt, const std::vector<Cursor*>& cursors) const {
    std::vector<std::vector<Cursor>> entering(stmt.arms.size());
    for (Cursor* cursor : cursors) {
      if (cursor->is_done()) return false;
      const ir::Stmt& own = (*cursor->block)[cursor->next++];
      if (!same_head(stmt, own)) return false;
      for (std::size_t i = 0; i < own.arms.size(); ++i) {
        if (!is_unreachable(own.arms[i].body)) entering[i].push_back({cursor->variant, &own.arms[i].body});
      }
    }
    for (std::size_t i = 0; i < stmt.arms.size(); ++i) {
      if (!is_whole(stmt.arms[i].body, entering[i])) return false;
    }
    return true;
  }

  const ir::Expr& tag_;
};

}  // namespace

bool projects_to(const ir::Block& woven, std::span<const VariantBody> variants, const ir::Expr& tag) {
  std::vector<Cursor> cursors;
  for (const VariantBody& variant : variants) cursors.push_back({variant.name, &variant.body});
  return Projector(tag).is_whole(woven, cursors);
}

}  // namespace polyc::middle::merge
