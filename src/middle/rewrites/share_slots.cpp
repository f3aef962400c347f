// A C++ compiler can't see that two variants never run in one thread, so it keeps a register for the state of each.
#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/ir/build.h"
#include "base/ir/derive.h"
#include "base/ir/queries.h"
#include "base/model/record.h"
#include "middle/analysis/variant_reach.h"
#include "middle/passes.h"
#include "middle/simplify/passes.h"

namespace polyc::middle {
namespace {

using ir::Expr;
using ir::LocalId;
using ir::Op;
using ir::Stmt;

const std::vector<RecordField>& fields_of(Type type) { return type->record->cases[0].fields; }

bool is_plain_struct(Type type) {
  return type->is(TypeKind::Record) && !type->record->is_enum() &&
         std::ranges::all_of(fields_of(type), [](const RecordField& field) { return size_of(field.type) != 0; });
}

/// Whether `value` can be taken a field at a time, with the fields of `target` changing meanwhile.
bool is_divisible(const Expr& value, const Expr& target) {
  bool is_independent = true;
  ir::for_each_expr(value, [&](const Expr& part) {
    is_independent &= part.op != Op::Deref && !ir::is_local(part, target.local_id());
  });
  return is_independent && !ir::has_call(value) &&
         (value.op == Op::Aggregate || value.op == Op::Zeroed || value.is_place());
}

/// What `state_byte` and `state_wide` have in common.
std::string common_stem(const std::string& a, const std::string& b) {
  if (a == b) return a;
  const auto same_length = static_cast<std::size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
  const std::size_t end = a.substr(0, same_length).rfind('_');
  return a.substr(0, same_length == a.size() || end == std::string::npos ? same_length : end);
}

class SlotSharer {
 public:
  explicit SlotSharer(ir::Function& function) : function_(function), reach_(find_reach(function)) {}

  void run() {
    const std::vector<Treatment> treatments = choose_treatments();
    std::vector<LocalId> candidates;
    for (LocalId id = function_.param_count + 1; id < treatments.size(); ++id) {
      if (reach_[id].spans_shared_code && treatments[id] != Treatment::Leave) candidates.push_back(id);
    }
    // The locals of one variable come together, and so find each other first.
    std::ranges::sort(candidates, {}, [&](LocalId id) { return std::pair(function_.locals[id].origin, id); });
    for (const LocalId id : candidates) {
      const ir::Local& local = function_.locals[id];
      if (treatments[id] == Treatment::Whole) {
        place({id, std::nullopt}, local.type);
        continue;
      }
      const std::vector<RecordField>& fields = fields_of(local.type);
      for (std::size_t field = 0; field < fields.size(); ++field) place({id, field}, fields[field].type);
    }
    make_locals();
    if (homes_.empty()) return;
    rewrite(function_.body);
    remove_unused_locals(function_);
  }

 private:
  enum class Treatment : std::uint8_t { Split, Whole, Leave };
  /// A local, or one field of it.
  using Piece = std::pair<LocalId, std::optional<std::size_t>>;
  struct Slot {
    Type type = nullptr;
    VariantSet variants;
    std::vector<Piece> pieces;
  };
  /// How far the searches for a free slot have come: for one of the piece's own variable, and for any. Neither goes
  /// back, since slots only fill, and variables come in order.
  struct Searches {
    std::size_t own = 0;
    std::size_t any = 0;
  };
  struct SlotsOfType {
    std::vector<std::size_t> slots;
    std::unordered_map<VariantSet, Searches> searches;
  };

  std::vector<Treatment> choose_treatments() const {
    std::vector<Treatment> treatments;
    for (const ir::Local& local : function_.locals) {
      treatments.push_back(is_plain_struct(local.type) ? Treatment::Split : Treatment::Whole);
    }
    const auto restrict = [&](const Expr& place, Treatment least) {
      if (place.op == Op::Local) treatments[place.local_id()] = std::max(treatments[place.local_id()], least);
    };
    ir::for_each_expr_in(function_.body, [&](const Expr& expr) {
      if (expr.op == Op::Ref) restrict(expr.operand(), Treatment::Whole);
    });
    ir::for_each_stmt(function_.body, [&](const Stmt& stmt) {
      if (stmt.kind == ir::StmtKind::For) restrict(stmt.counter(), Treatment::Leave);
    });
    return treatments;
  }

  ir::Origin origin_of(const Piece& piece) const { return function_.locals[piece.first].origin; }

  void place(Piece piece, Type type) {
    const VariantSet& variants = reach_[piece.first].variants;
    auto& [of_type, searches] = slots_by_type_[type];
    auto& [own, any] = searches[variants];
    const auto is_free = [&](std::size_t i) { return (slots_[of_type[i]].variants & variants).none(); };
    const auto is_own = [&](std::size_t i) { return origin_of(slots_[of_type[i]].pieces[0]) == origin_of(piece); };
    while (own < of_type.size() && !(is_free(own) && is_own(own))) ++own;
    while (any < of_type.size() && !is_free(any)) ++any;
    const std::size_t free = own < of_type.size() ? own : any;
    if (free == of_type.size()) {
      of_type.push_back(slots_.size());
      slots_.push_back({type});
    }
    slots_[of_type[free]].variants |= variants;
    slots_[of_type[free]].pieces.push_back(piece);
  }

  /// A struct is split only if one of its fields has found company.
  void make_locals() {
    std::vector<bool> moves(function_.locals.size());
    for (const Slot& slot : slots_) {
      for (const Piece& piece : slot.pieces) moves[piece.first] = moves[piece.first] || slot.pieces.size() > 1;
    }
    for (const Slot& slot : slots_) {
      const LocalId first = slot.pieces[0].first;
      if (!moves[first]) continue;
      const LocalId home = ir::add_local(
          function_, {name_of(slot), slot.type, function_.locals[first].origin, function_.locals[first].span});
      for (const Piece& piece : slot.pieces) homes_[piece] = home;
    }
  }

  std::string name_of(const Piece& piece) const {
    const ir::Local& local = function_.locals[piece.first];
    if (!piece.second || local.name.empty()) return local.name;
    return local.name + "_" + fields_of(local.type)[*piece.second].name;
  }

  /// `total_or_peak` for two variables, `state_f32` for the forms of one, and `shared_f32` for more.
  std::string name_of(const Slot& slot) const {
    if (slot.pieces.size() == 1) return name_of(slot.pieces[0]);
    std::map<ir::Origin, std::string> variables;
    for (const Piece& piece : slot.pieces) {
      const std::string& name = function_.locals[piece.first].name;
      if (name.empty()) continue;
      const auto stem = variables.try_emplace(origin_of(piece), name).first;
      stem->second = common_stem(stem->second, name);
    }
    if (variables.empty()) return {};
    const std::string& first = variables.begin()->second;
    const std::string& last = variables.rbegin()->second;
    if (variables.size() == 2) return first == last ? first : first + "_or_" + last;
    return (variables.size() == 1 ? first : "shared") + "_" + (slot.type->is_scalar() ? to_string(slot.type) : "slot");
  }

  bool is_split(const Expr& expr) const { return expr.op == Op::Local && homes_.contains({expr.local_id(), 0}); }

  static Expr field_of(const Expr& value, std::size_t field) {
    const Type type = fields_of(value.type)[field].type;
    if (value.op == Op::Aggregate) return value.operands[field];
    return value.op == Op::Zeroed ? ir::make(Op::Zeroed, type) : ir::field(type, value, field);
  }

  void rewrite(ir::Block& block) {
    for (Stmt& stmt : std::exchange(block, {})) {
      const auto first = static_cast<std::ptrdiff_t>(block.size());
      for (ir::Arm& arm : stmt.arms) rewrite(arm.body);
      if (stmt.kind == ir::StmtKind::Assign && is_split(stmt.target())) {
        if (!is_divisible(stmt.value(), stmt.target())) {
          const Expr whole = ir::local(function_, ir::add_local(function_, {.type = stmt.target().type}));
          block.push_back(ir::head_of(stmt, {whole, std::exchange(stmt.value(), whole)}));
        }
        for (std::size_t field = 0; field < fields_of(stmt.target().type).size(); ++field) {
          block.push_back(ir::head_of(stmt, {field_of(stmt.target(), field), field_of(stmt.value(), field)}));
        }
      } else {
        block.push_back(std::move(stmt));
      }
      for (auto added = block.begin() + first; added != block.end(); ++added) {
        for (Expr& operand : added->operands) rewrite(operand);
      }
    }
  }

  void rewrite(Expr& expr) const {
    if (expr.op == Op::Field && is_split(expr.base())) {
      expr = ir::local(function_, homes_.at({expr.base().local_id(), expr.field()}));
    } else if (is_split(expr)) {
      Expr whole = ir::make(Op::Aggregate, expr.type);
      for (std::size_t field = 0; field < fields_of(expr.type).size(); ++field) {
        whole.operands.push_back(ir::local(function_, homes_.at({expr.local_id(), field})));
      }
      expr = std::move(whole);
    } else if (expr.op == Op::Local) {
      if (const auto home = homes_.find({expr.local_id(), std::nullopt}); home != homes_.end())
        expr.set_local_id(home->second);
    } else {
      for (Expr& operand : expr.operands) rewrite(operand);
    }
  }

  ir::Function& function_;
  std::vector<Reach> reach_;
  std::vector<Slot> slots_;
  std::unordered_map<Type, SlotsOfType> slots_by_type_;
  std::map<Piece, LocalId> homes_;
};

}  // namespace

void share_slots(ir::Module& module) {
  for (const auto& function : module.functions) {
    if (function->variants.size() > 1) SlotSharer(*function).run();
  }
}

}  // namespace polyc::middle
