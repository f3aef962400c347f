#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "front/lower/context.h"

namespace polyc::lower {

/// Which part of a source node's lowering something is. Origins are numbered within one node and role, so that a part
/// that one variant has and another lacks doesn't shift the rest.
enum class Role : std::uint8_t {
  Value,
  Adjusted,  ///< An expression's value before some of its adjustments.
  Variable,
  Result,
  Borrow,
  Index,
  Length,
  Tag,
  Test,
  Condition,
  Guard,
  Counter,
  Element,
  Selector,
  Payload,
  Message,
};

/// What a statement, local or label is made for.
struct Site {
  NodeId node = 0;
  Span span;
  Role role = Role::Value;

  Site as(Role other) const { return {node, span, other}; }
};

/// Adds statements wherever the builder then is.
using Emit = std::function<void()>;

struct SwitchArm {
  std::vector<Expr> values;  ///< None for the arm that takes the rest.
  Emit body;
};

/// Writes one function's statements in order. It drops those that control can't reach, and ends each local's storage
/// with its scope.
class Builder {
 public:
  enum class ScopeKind : std::uint8_t { Variables, Temporaries };

  Builder(Context& context, ir::Function& function);

  // Values and places. These add no statement.

  Expr boolean(bool value) const;
  Expr size(std::uint64_t value) const;
  Expr text(std::string words) const;
  Expr unit() const;
  /// A copy of the place, or a move out of it.
  Expr consume(Expr place);
  Expr reference(Expr place, bool is_mutable);
  Expr field(Expr place, std::uint32_t index, std::uint32_t case_number = 0);
  /// Stands for a type that the user wrote, in an ascription.
  static Expr written(Type type, const Annotation& annotation);
  static Expr call(Instance callee, Type result, std::vector<Expr> args);

  // Locals

  Expr add_local(Site site, ir::Local local);
  Expr temporary(Site site, Type type);
  ir::Local& local(const Expr& place) { return function_.locals[place.local_id()]; }
  /// A new temporary that holds `value`.
  Expr spill(Site site, Expr value);
  /// `value` in a form that may be an operand, and that is the same in all variants.
  Expr operand(Site site, Expr value);
  Expr tag(Site site, Expr place);
  Expr length(Site site, Expr place, bool is_tested = false);
  /// As an operand.
  Expr compute(Site site, Op op, Expr left, Expr right);

  // Simple statements

  void emit(Site site, StmtKind kind, std::vector<Expr> operands = {});
  void emit(Site site, ir::Stmt stmt);
  void assign(Site site, Expr place, Expr value);
  void ascribe(ir::Ascription ascription);
  void check(Site site, ir::CheckKind kind, std::vector<Expr> operands);
  /// Adds the value at `place` to the message, by `Lang::Debug` or `Lang::Display` unless it is a scalar or text.
  void write(Site site, Expr place, Lang trait);

  // Control

  /// Whether the next statement is outside every branch and loop.
  bool is_outermost() const { return block_ == &function_.body; }
  void branch(Site site, Expr condition, const Emit& then, const Emit& otherwise = {});
  /// The arms must cover every value.
  void choose(Site site, Expr value, std::vector<SwitchArm> arms);
  /// Sets `result` as `&&` over `count` conditions would, or as `||` if `decisive` is true. `part` assigns the
  /// condition of that number to the place that it is given.
  void short_circuit(Site site, const Expr& result, bool decisive, std::size_t count,
                     const std::function<void(std::size_t, const Expr&)>& part);
  ir::LabelId add_label(Site site, std::string name = {});
  /// Fills in the one arm of `head`, a `Block`, `Loop`, `For`, `Fault` or `Print`.
  void enclose(Site site, ir::Stmt head, const Emit& body);
  /// A `Block` with a label of its own.
  void block(Site site, const std::function<void(ir::LabelId)>& body);
  /// Leaves all but the outermost `kept` scopes.
  void jump(Site site, StmtKind kind, ir::LabelId label, std::size_t kept = SIZE_MAX);
  /// Runs `body`, and gives the statements that it added.
  std::span<ir::Stmt> record(const Emit& body);

  // Scopes

  /// The scope ends at the last character of `site`.
  void scope(Site site, ScopeKind kind, const Emit& body);
  std::size_t scope_count() const { return scopes_.size(); }
  /// The innermost scope that owns temporaries.
  std::size_t temporary_scope() const;
  void begin_storage(Site site, const Expr& local, std::size_t scope);
  /// Lets `scope` end a storage that has begun already.
  void adopt(const Expr& local, std::size_t scope);

 private:
  /// `Break` or `Continue`, and its label.
  using Jump = std::pair<StmtKind, ir::LabelId>;

  struct OpenScope {
    Site end;
    ScopeKind kind = ScopeKind::Variables;
    std::vector<ir::LocalId> locals;
    std::vector<ir::LocalId> borrowed;  ///< Those of `locals` that the statements so far have borrowed.
    std::set<Jump> jumps_out;
  };

  ir::Origin next_origin(Site site, std::uint32_t category);
  void keep_annotations(Site site, const ir::Stmt& dropped);
  void note_borrow(const Expr& place);
  void end_storage(Site site, std::span<const ir::LocalId> locals);
  /// Where `jump` lands, for the scopes that it has left.
  void end_storage_after(Jump jump);
  /// Adds an arm to `stmt`, and says whether control can reach its end.
  bool add_arm(ir::Stmt& stmt, std::vector<Expr> values, const Emit& body);

  Context& context_;
  Types& types_;
  ir::Function& function_;
  ir::Block* block_;
  bool is_reachable_ = true;
  std::vector<bool> is_left_by_break_;
  std::vector<OpenScope> scopes_;
  /// For the scopes that have closed: their ends, and their borrowed locals.
  std::map<Jump, std::vector<std::pair<Site, std::vector<ir::LocalId>>>> left_by_;
  /// The scope of each local that is in one and has not been borrowed yet.
  std::unordered_map<std::uint64_t, std::size_t> unborrowed_;
  std::unordered_map<std::uint64_t, std::uint32_t> origin_counts_;
};

}  // namespace polyc::lower
