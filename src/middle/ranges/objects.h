// The values of a walk. An object never changes: what is learnt of its parts is filled in when they are first read.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "base/ir/ir.h"
#include "middle/ranges/constraints.h"
#include "middle/ranges/summary.h"

namespace polyc::middle::ranges {

struct Object;

struct PartKey {
  enum class Kind : std::uint8_t { Field, Tag, Length, Pointee };
  Kind kind = Kind::Field;
  std::uint32_t case_number = 0;
  std::uint64_t field = 0;

  bool operator==(const PartKey&) const = default;
};

inline constexpr PartKey kTag = {PartKey::Kind::Tag};
inline constexpr PartKey kLength = {PartKey::Kind::Length};  ///< Of a reference to a slice.
inline constexpr PartKey kPointee = {PartKey::Kind::Pointee};

struct Object {
  Type type = nullptr;
  Form number;  ///< If the type is countable. Exact.
  std::vector<std::pair<PartKey, Object*>> parts;
  std::vector<std::pair<Form, Object*>> elements;
  std::optional<Interval> element_range;  ///< Of a table of integers.
  /// What a reference or a variable that others may change held, while memory was in the state `seen_in`.
  Object* seen = nullptr;
  std::uint64_t seen_in = 0;
  const ir::Expr* name = nullptr;  ///< As for a symbol.
};

/// One path into a place where several meet, and what is known on it alone.
struct Arrival {
  std::shared_ptr<const Facts> facts;
  Object* value = nullptr;
};

class Objects {
 public:
  Objects(Constraints& known, const ModuleSummary& summary, Types& types, Wide max_length)
      : known_(known), summary_(summary), types_(types), max_length_(max_length) {}

  Object* unknown(Type type);
  Object* of_number(Type type, const Form& number) { return &objects_.emplace_back(Object{type, number}); }
  /// An unknown value that `name` gives. So are its parts, but those behind a reference only if it `may_follow` one.
  Object* named(ir::Expr name, bool may_follow);
  Interval lengths_of(Type slice) const;

  Object* part(Object* whole, PartKey key);
  Object* element(Object* sequence, const Form& index);
  /// What `reference` leads to now.
  Object* pointee(Object* reference);
  /// The present contents of memory that `holder` stands for.
  Object* contents(Object* holder, Type type);
  void forget_memory() { ++memory_state_; }

  static void add_part(Object* whole, PartKey key, Object* part);
  Object* with_part(const Object* whole, PartKey key, Object* part);

  /// The value of `type` that is one of those of `arrivals`. Its intervals are loose until `bound_merged` has run.
  Object* merge(Type type, std::span<const Arrival> arrivals, int depth = 0);
  void bound_merged();

 private:
  Type type_of(Type whole, PartKey key) const;
  Object* with_name(Object* object, ir::Expr name);
  void name_part(const Object& whole, PartKey key, Object* part);
  void merge_part(Object* merged, PartKey key, std::span<const Arrival> arrivals, int depth);

  Constraints& known_;
  const ModuleSummary& summary_;
  Types& types_;
  Wide max_length_;
  std::deque<Object> objects_;
  std::deque<ir::Expr> names_;
  bool names_follow_references_ = false;
  std::uint64_t memory_state_ = 1;
  std::vector<Symbol> merged_;
};

}  // namespace polyc::middle::ranges
