#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/model/defs.h"

namespace polyc {

/// Inference variables and their unification, with undo.
class Inference {
 public:
  /// What a variable may become.
  enum class Kind : std::uint8_t { Any, Integer, Float };

  explicit Inference(Types& types) : types_(types) {}

  Type fresh(Span origin, Kind kind = Kind::Any);
  /// A new variable for each generic parameter of `def`.
  TypeList fresh_args(const Def& def, Span origin);

  /// Follows bound variables at the top of `type`.
  Type shallow(Type type) const;
  /// Follows them at any depth.
  Type resolve(Type type);
  TypeList resolve(std::span<const Type> list);
  /// Binds nothing if it fails.
  bool unify(Type left, Type right);
  bool unify(std::span<const Type> left, std::span<const Type> right);
  bool can_unify(Type left, Type right);
  /// A quick test, never wrong when it says no, of whether `pattern` could match once its parameters are chosen.
  bool may_match(Type pattern, Type type) const;

  bool is_unbound(Type type, Kind kind) const;
  bool is_unknown(Type type) const { return is_unbound(type, Kind::Any); }
  bool is_integral(Type type) const { return shallow(type)->is_integer() || is_unbound(type, Kind::Integer); }
  bool is_floating(Type type) const { return shallow(type)->is_float() || is_unbound(type, Kind::Float); }
  bool is_numeric(Type type) const { return is_integral(type) || is_floating(type); }
  /// Adds the unbound variables of `type` to `found`.
  void collect_unbound(Type type, std::vector<Type>& found);
  Span origin(Type variable) const { return variables_[variable->number].origin; }

  /// Gives Rust's default, `i32` or `f64`, to each literal's variable that is still unbound.
  void apply_defaults();
  /// The variables bound so far, in order.
  const std::vector<std::uint32_t>& trail() const { return trail_; }

  /// Undoes all that happens during its life.
  class Trial {
   public:
    explicit Trial(Inference& inference)
        : inference_(inference), bound_(inference.trail_.size()), variables_(inference.variables_.size()) {}
    ~Trial() {
      inference_.unbind_to(bound_);
      inference_.variables_.resize(variables_);
    }
    Trial(const Trial&) = delete;
    Trial& operator=(const Trial&) = delete;

   private:
    Inference& inference_;
    std::size_t bound_;
    std::size_t variables_;
  };

 private:
  struct Variable {
    Type self = nullptr;
    Type value = nullptr;
    Kind kind = Kind::Any;
    Span origin;
  };
  struct Unifier;

  bool bind(Type variable, Type value);
  void unbind_to(std::size_t trail_size);

  Types& types_;
  std::vector<Variable> variables_;
  std::vector<std::uint32_t> trail_;
};

}  // namespace polyc
