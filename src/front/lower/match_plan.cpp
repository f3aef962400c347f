#include "front/lower/match_plan.h"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <unordered_set>
#include <utility>

#include "base/ir/build.h"
#include "base/support/internal_error.h"
#include "front/declare/lifetimes.h"
#include "front/lower/nested_bindings.h"
#include "front/lower/places.h"

namespace polyc::lower {
namespace {

using Patterns = std::vector<const ast::Pattern*>;

Site site_of(const ast::Pattern& pattern) { return {pattern.id, pattern.span, Role::Test}; }

/// The number of elements if there is no `..`.
std::size_t rest_position(const Patterns& elements) {
  const auto rest = std::ranges::find_if(elements, [](const ast::Pattern* each) { return is_rest(*each); });
  return static_cast<std::size_t>(rest - elements.begin());
}

Expr element(const Expr& sequence, std::uint64_t index, std::size_t least_length, bool from_end = false) {
  Expr picked = at(sequence.span, ir::make(Op::Element, sequence.type->element(), {sequence}));
  picked.set_position(index, from_end, static_cast<std::uint32_t>(least_length));
  return picked;
}

class MatchPlanner {
 public:
  MatchPlanner(Context& context, Builder& builder, MatchPlan& plan)
      : context_(context), body_(*context.body), builder_(builder), plan_(plan) {}

  void add(const ast::Pattern& pattern, Expr place) {
    if (pattern.is<ast::WildcardPattern>() || pattern.is<ast::RestPattern>()) return;
    for (std::size_t i = body_[pattern.id].adjustments.size(); i > 0; --i) place = ir::deref(std::move(place));
    const std::size_t outer = written_.size();
    std::visit([&](const auto& form) { add_form(pattern, form, place); }, pattern.form);
    written_.resize(outer);
  }

 private:
  /// A type that the user wrote for the place that is `depth` steps from its root.
  struct Written {
    Expr type;
    std::size_t depth = 0;
  };

  template <typename Form>
  void add_form(const ast::Pattern& /*pattern*/, const Form& /*form*/, const Expr& /*place*/) {
    internal_error("a pattern with errors reached lowering");
  }

  void add_form(const ast::Pattern& pattern, const ast::NamePattern& name, const Expr& place) {
    if (!body_.bindings.contains(pattern.id)) return add_named(site_of(pattern), body_[pattern.id], place);
    // First, because the whole may be moved once a part has been copied.
    if (name.subpattern != nullptr) {
      check_nested_bindings(context_, pattern);
      add(*name.subpattern, place);
    }
    add_bind(pattern, place);
  }

  void add_form(const ast::Pattern& pattern, const ast::PathPattern& named, const Expr& place) {
    ascribe(pattern.id, named.path, place);
    add_named(site_of(pattern), body_[pattern.id], place);
  }

  void add_form(const ast::Pattern& pattern, const ast::LiteralPattern& literal, const Expr& place) {
    compare(site_of(pattern), place, Op::Eq, *literal.value);
  }

  void add_form(const ast::Pattern& pattern, const ast::RangePattern& range, const Expr& place) {
    if (range.low != nullptr) compare(site_of(pattern), place, Op::Ge, *range.low);
    if (range.high != nullptr) compare(site_of(pattern), place, range.is_inclusive ? Op::Le : Op::Lt, *range.high);
  }

  void add_form(const ast::Pattern& /*pattern*/, const ast::RefPattern& reference, const Expr& place) {
    add(*reference.pointee, ir::deref(place));
  }

  void add_form(const ast::Pattern& /*pattern*/, const ast::TuplePattern& tuple, const Expr& place) {
    add_fields(tuple.elements, place, 0, place.type->args.size());
  }

  void add_form(const ast::Pattern& pattern, const ast::TupleStructPattern& tuple, const Expr& place) {
    ascribe(pattern.id, tuple.path, place);
    const CaseDef& of = add_case(pattern, place);
    add_fields(tuple.elements, place, of.number, of.fields.size());
  }

  void add_form(const ast::Pattern& pattern, const ast::StructPattern& record, const Expr& place) {
    ascribe(pattern.id, record.path, place);
    const CaseDef& of = add_case(pattern, place);
    for (const ast::FieldPattern& field : record.fields) {
      const auto index = std::ranges::find(of.fields, field.name.text, &FieldDef::name) - of.fields.begin();
      add(*field.pattern, builder_.field(place, static_cast<std::uint32_t>(index), of.number));
    }
  }

  void add_form(const ast::Pattern& pattern, const ast::SlicePattern& slice, const Expr& place) {
    const std::size_t count = slice.elements.size();
    const std::size_t rest = rest_position(slice.elements);
    const bool is_slice = place.type->is(TypeKind::Slice);
    if (is_slice && rest == count) test_length(site_of(pattern), place, Op::Eq, count);
    if (is_slice && rest < count && count > 1) test_length(site_of(pattern), place, Op::Ge, count - 1);
    const std::size_t least = rest == count ? count : count - 1;
    for (std::size_t i = 0; i < count; ++i) {
      const ast::Pattern& part = *slice.elements[i];
      if (i == rest) {
        add_rest(part, place, {rest, count - rest - 1});
      } else if (i < rest) {
        add(part, element(place, i, least));
      } else {
        add(part, is_slice ? element(place, count - i, least, true)
                           : element(place, place.type->length()->number - count + i, least));
      }
    }
  }

  void add_form(const ast::Pattern& pattern, const ast::OrPattern& either, const Expr& place) {
    OrChoice choice{.site = site_of(pattern)};
    for (const ast::Pattern* alternative : either.alternatives) {
      if (body_.inapplicable.contains(alternative->id)) continue;
      MatchPlanner inner(context_, builder_, choice.alternatives.emplace_back());
      inner.written_ = written_;
      inner.declares_ = declares_ && choice.alternatives.size() == 1;
      inner.add(*alternative, place);
    }
    plan_.choices.push_back(std::move(choice));
  }

  /// The place must suit the type that names a case, and a constant must suit the place.
  void ascribe(NodeId node, const ast::Path& path, const Expr& place) {
    const Annotation* annotation = body_.annotation_of(path);
    if (annotation == nullptr) return;
    Expr written = Builder::written(place.type, *annotation);
    const Instance& named = *body_[node].as<Instance>();
    if (named.def->kind == DefKind::Case) {
      const auto has_lifetimes = [](Type arg) { return arg != arg->erased; };
      if (declare::ties_lifetimes(annotation->type) || std::ranges::any_of(annotation->type->args, has_lifetimes)) {
        written_.push_back({at(path.span, written), path_of(place).size() - 1});
      }
      return builder_.ascribe({place, std::move(written), false, path.span});
    }
    written.op = Op::Item;
    written.instance = std::make_shared<const Instance>(named);
    builder_.ascribe({std::move(written), place, false, path.span});
  }

  void add_bind(const ast::Pattern& pattern, const Expr& place, std::optional<Bind::Margins> margins = {}) {
    const NodeId variable = body_[pattern.id].as<LocalUse>()->binding;
    plan_.binds.push_back({&pattern, variable, body_.bindings.at(pattern.id), at(pattern.span, place), margins});
    if (!declares_) return;
    for (const auto& [type, depth] : written_) {
      plan_.binds.back().written.push_back(at(type.span, rebased(place, depth, type)));
    }
  }

  void add_rest(const ast::Pattern& pattern, const Expr& place, Bind::Margins margins) {
    if (pattern.is<ast::RestPattern>()) return;
    if (place.type->is(TypeKind::Slice)) return add_bind(pattern, place, margins);
    Types& types = context_.types;
    const std::uint64_t end = place.type->length()->number - margins.after;
    const Type type = types.array(place.type->element(), types.value(end - margins.before, types.usize()));
    add_bind(pattern, ir::make(Op::Subslice, type, {place, builder_.size(margins.before), builder_.size(end)}));
  }

  void add_fields(const Patterns& elements, const Expr& place, std::uint32_t case_number, std::size_t field_count) {
    const std::size_t rest = rest_position(elements);
    for (std::size_t i = 0; i < elements.size(); ++i) {
      if (i == rest) continue;
      const std::size_t index = i < rest ? i : field_count + i - elements.size();
      add(*elements[i], builder_.field(place, static_cast<std::uint32_t>(index), case_number));
    }
  }

  const CaseDef& add_case(const ast::Pattern& pattern, const Expr& place) {
    const auto& of = *body_[pattern.id].as<Instance>()->def->as<CaseDef>();
    test_case(site_of(pattern), place, of);
    return of;
  }

  void test_case(Site site, const Expr& place, const CaseDef& of) {
    if (of.adt->is_enum) plan_.tests.push_back({site, PatternTest::Subject::Tag, place, Op::Eq, context_.tag_of(of)});
  }

  void test_length(Site site, const Expr& place, Op op, std::uint64_t length) {
    plan_.tests.push_back({site, PatternTest::Subject::Length, place, op, builder_.size(length)});
  }

  /// A unit case or a constant.
  void add_named(Site site, const NodeInfo& info, const Expr& place) {
    const auto* named = info.as<Instance>();
    if (named != nullptr && named->def->kind == DefKind::Case)
      return test_case(site, place, *named->def->as<CaseDef>());
    if (const auto value = value_of(site, info)) add_value(site, place, *value);
  }

  std::optional<Value> value_of(Site site, const NodeInfo& info) {
    if (const auto* literal = info.as<LiteralBits>()) return Value{literal->bits, {}};
    if (const auto* generic = info.as<ConstArgUse>()) return Value{generic->arg->number, {}};
    auto value = context_.items.evaluator().evaluate(context_.traits.resolve(*info.as<Instance>()), site.span);
    if (!value) context_.has_errors = true;
    return value;
  }

  void compare(Site site, const Expr& place, Op op, const ast::Expr& bound) {
    if (const auto* named = bound.as<ast::PathExpr>()) ascribe(bound.id, named->path, place);
    const auto* boolean = bound.as<ast::BoolLiteral>();
    const auto value = boolean != nullptr ? Value{boolean->value ? 1U : 0U, {}} : value_of(site, body_[bound.id]);
    if (!value) return;
    const bool always_holds = place.type->is_integer() && ((op == Op::Ge && value->bits == min_bits(place.type)) ||
                                                           (op == Op::Le && value->bits == max_bits(place.type)));
    if (always_holds) return;
    plan_.tests.push_back({site, PatternTest::Subject::Value, place, op, ir::constant(place.type, value->bits)});
  }

  void add_value(Site site, const Expr& place, const Value& value) {
    const Type type = place.type;
    if (type->is_scalar()) {
      plan_.tests.push_back({site, PatternTest::Subject::Value, place, Op::Eq, ir::constant(type, value.bits)});
    } else if (type->is(TypeKind::Ref)) {
      add_value(site, ir::deref(place), value.parts[0]);
    } else if (type->is_sequence()) {
      if (type->is(TypeKind::Slice)) test_length(site, place, Op::Eq, value.parts.size());
      for (std::size_t i = 0; i < value.parts.size(); ++i)
        add_value(site, element(place, i, value.parts.size()), value.parts[i]);
    } else {
      const auto number = static_cast<std::uint32_t>(value.bits);
      if (is_enum(type)) test_case(site, place, case_of(type, number));
      for (std::uint32_t i = 0; i < value.parts.size(); ++i) {
        add_value(site, builder_.field(place, i, number), value.parts[i]);
      }
    }
  }

  Context& context_;
  const Body& body_;
  Builder& builder_;
  MatchPlan& plan_;
  /// Those around the current pattern.
  std::vector<Written> written_;
  /// As in Rust, a variable takes its type from the first alternative.
  bool declares_ = true;
};

}  // namespace

MatchPlan plan_pattern(Context& context, Builder& builder, const ast::Pattern& pattern, const Expr& place) {
  MatchPlan plan;
  MatchPlanner(context, builder, plan).add(pattern, place);
  return plan;
}

bool has_binds(const OrChoice& choice) {
  return std::ranges::any_of(choice.alternatives, [](const MatchPlan& alternative) {
    return !alternative.binds.empty() || std::ranges::any_of(alternative.choices, has_binds);
  });
}

std::vector<const PatternTest*> switch_tests(const MatchPlan& plan) {
  if (plan.tests.size() + plan.choices.size() != 1) return {};
  if (plan.choices.empty()) {
    const PatternTest& test = plan.tests[0];
    if (test.op != Op::Eq || !test.constant.type->is_integer()) return {};
    return {&test};
  }
  std::vector<const PatternTest*> all;
  for (const MatchPlan& alternative : plan.choices[0].alternatives) {
    const auto tests = switch_tests(alternative);
    if (tests.empty()) return {};
    all.insert(all.end(), tests.begin(), tests.end());
  }
  return all;
}

bool are_distinct(const std::vector<const PatternTest*>& tests) {
  std::unordered_set<std::uint64_t> seen;
  return !tests.empty() && std::ranges::all_of(tests, [&](const PatternTest* test) {
    return test->subject == tests[0]->subject && same_place(test->place, tests[0]->place) &&
           seen.insert(test->constant.bits()).second;
  });
}

}  // namespace polyc::lower
