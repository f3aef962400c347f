#include "front/check/exhaustiveness.h"

#include <algorithm>
#include <cmath>

#include "base/support/suggest.h"
#include "front/check/codes.h"
#include "front/check/coverage.h"
#include "front/check/missing_arms.h"
#include "front/check/variant_facts.h"
#include "front/check/well_formed/contents.h"
#include "front/declare/items.h"
#include "front/syntax/items.h"
#include "front/syntax/walk.h"

namespace polyc {
namespace {

using check::ReducedPattern;
namespace codes = check::codes;

class PatternChecker {
 public:
  PatternChecker(Traits& traits, const Body& body, VariantFacts& facts)
      : traits_(traits), items_(traits.items()), body_(body), facts_(facts), environment_{body.owner, body.variant} {}

  void visit(const ast::Expr& expr) {
    if (const auto* polymatch = expr.as<ast::Polymatch>()) {
      visit_polymatch(expr, *polymatch);
      return;
    }
    if (const auto* match = expr.as<ast::Match>()) {
      Arms arms;
      for (const ast::Arm& arm : match->arms) add_arm(arm, arm.pattern, arms);
      check_arms(expr, *match, std::move(arms));
    } else if (const auto* block = expr.as<ast::Block>()) {
      for (const ast::Stmt& stmt : block->stmts) {
        if (stmt.pattern != nullptr) check_binder(*stmt.pattern, stmt.otherwise == nullptr, "`let`", stmt.value);
      }
    } else if (const auto* let = expr.as<ast::Let>()) {
      check_binder(*let->pattern, false, "");
    } else if (const auto* loop = expr.as<ast::For>()) {
      check_binder(*loop->pattern, true, "`for`");
    } else if (const auto* closure = expr.as<ast::Closure>()) {
      for (const ast::ClosureParam& param : closure->params) check_binder(*param.pattern, true, "parameter");
    }
    ast::for_each_child(expr, [&](const ast::Expr& child) {
      if (body_.nodes.contains(child.id)) visit(child);
    });
  }

  void check_binder(const ast::Pattern& pattern, bool must_match, std::string_view construct,
                    const ast::Expr* value = nullptr) {
    if (body_.bindings.contains(pattern.id) && pattern.as<ast::NamePattern>()->subpattern == nullptr) return;
    const std::vector<ReducedPattern> patterns{reduce_peeled(pattern)};
    if (!must_match) return;
    const std::string missed =
        find_missing({body_[pattern.id].type, value != nullptr && is_behind_reference(*value)}, patterns, pattern.span);
    if (missed.empty()) return;
    items_.diagnostics()
        .error(codes::kRefutable, pattern.span, "the pattern of this {} doesn't cover {}", construct, missed)
        .help("use `let … else` or `if let` where a value may not match");
  }

 private:
  struct Arms {
    std::vector<check::Alternative> alternatives;
    std::vector<const ast::Arm*> owners;
  };

  void visit_polymatch(const ast::Expr& expr, const ast::Polymatch& polymatch) {
    Arms arms;
    for (const PolyArm& reached : body_.polymatches.at(expr.id)) {
      for (const ast::Pattern* pattern : reached.alternatives) add_arm(*reached.arm, pattern, arms);
      if (polymatch.value == nullptr) facts_.arms[reached.arm->id].is_reached = true;
      if (reached.arm->guard != nullptr) visit(*reached.arm->guard);
      visit(*reached.arm->body);
    }
    if (polymatch.value == nullptr) return;
    visit(*polymatch.value);
    check_arms(expr, polymatch, std::move(arms));
  }

  void add_arm(const ast::Arm& arm, const ast::Pattern* pattern, Arms& arms) {
    arms.alternatives.push_back({pattern != nullptr ? reduce(*pattern) : ReducedPattern{}, arm.guard != nullptr});
    arms.owners.push_back(&arm);
  }

  template <typename Form>
  void check_arms(const ast::Expr& expr, const Form& form, Arms arms) {
    const ast::Expr& value = *form.value;
    check::mark_reached(traits_, environment_, body_[value.id].adjusted_type(), arms.alternatives);
    std::vector<ReducedPattern> covering;
    for (std::size_t i = 0; i < arms.owners.size(); ++i) {
      check::Alternative& alternative = arms.alternatives[i];
      VariantFacts::Arm& known = facts_.arms[arms.owners[i]->id];
      known = {arms.owners[i]->pattern->span, known.is_reached || alternative.is_reached || has_bad_constant_};
      if (!alternative.is_guarded) covering.push_back(std::move(alternative.pattern));
    }
    if (Diagnostic* wrong = require_cover(value, covering)) {
      wrong->fixes.push_back(check::add_arms(expr, form.arms, std::vector<std::string>{"_"}));
    }
  }

  Diagnostic* require_cover(const ast::Expr& value, const std::vector<ReducedPattern>& patterns) {
    const Type type = body_[value.id].adjusted_type();
    // Rust trusts no more of what is behind a reference than that an enum with no cases has no value.
    const std::string missed =
        find_missing({type, is_behind_reference(value) && !well_formed::has_no_values(type)}, patterns, value.span);
    if (missed.empty()) return nullptr;
    return &items_.diagnostics()
                .error(codes::kNonExhaustive, value.span, "the arms don't cover {}", missed)
                .caret(fmt::format("this is `{}`", to_string(type)))
                .help("add arms for what is missing, or a last arm `_`; an arm with a guard doesn't count");
  }

  bool is_behind_reference(const ast::Expr& place) const {
    const ast::Expr& inner = ast::without_parens(place);
    const auto* unary = inner.as<ast::Unary>();
    if (unary != nullptr) return unary->op == ast::UnaryOp::Deref;
    const ast::Expr* base = nullptr;
    if (const auto* field = inner.as<ast::Field>()) base = field->base;
    if (const auto* index = inner.as<ast::Index>()) base = index->base;
    return base != nullptr && (body_[base->id].type->is(TypeKind::Ref) || is_behind_reference(*base));
  }

  /// The missed values as a phrase, or nothing.
  std::string find_missing(check::Column matched, const std::vector<ReducedPattern>& patterns, Span span) {
    const check::Coverage coverage = check::find_missing(traits_, environment_, matched, patterns);
    if (coverage.is_too_complex) {
      items_.diagnostics()
          .error(codes::kPatternTooComplex, span, "these patterns are too complex to check that they cover every value")
          .help("add a last arm `_`");
    }
    return coverage.is_too_complex || coverage.missing.empty() || has_bad_constant_ ? ""
                                                                                    : quoted_list(coverage.missing);
  }

  ReducedPattern reduce(const ast::Pattern& pattern) {
    ReducedPattern result = reduce_peeled(pattern);
    for (std::size_t i = 0; i < body_[pattern.id].adjustments.size(); ++i)
      result = case_pattern(0, {std::move(result)});
    return result;
  }

  static ReducedPattern case_pattern(std::uint64_t number, std::vector<ReducedPattern> parts) {
    return {.kind = ReducedPattern::Kind::Case, .low = number, .parts = std::move(parts)};
  }

  ReducedPattern reduce_peeled(const ast::Pattern& pattern) {
    const NodeInfo& node = body_[pattern.id];
    if (const auto* item = node.as<Instance>()) {
      if (const auto* of = item->def->as<CaseDef>()) return reduce_constructor(pattern, *of);
      const std::optional<Value> value = evaluate(*item, pattern.span);
      if (!value) return {};
      if (!traits_.holds({&items_.lang_trait(Lang::PartialEq), {node.type, node.type}}, environment_))
        return report_not_structural(node.type, pattern.span);
      return reduce_value(*value, node.type, pattern.span);
    }
    if (const auto* generic = node.as<ConstArgUse>())
      return reduce_value({generic->arg->number}, node.type, pattern.span);
    if (const auto* name = pattern.as<ast::NamePattern>(); name != nullptr && name->subpattern != nullptr) {
      return reduce(*name->subpattern);
    }
    if (const auto* literal = pattern.as<ast::LiteralPattern>()) {
      return reduce_value({scalar(*literal->value)}, node.type, pattern.span);
    }
    if (const auto* range = pattern.as<ast::RangePattern>()) return reduce_range(*range, node.type, pattern.span);
    if (const auto* reference = pattern.as<ast::RefPattern>()) return case_pattern(0, {reduce(*reference->pointee)});
    if (const auto* tuple = pattern.as<ast::TuplePattern>()) {
      return case_pattern(0, reduce_positional(tuple->elements, node.type->args.size()));
    }
    ReducedPattern result;
    if (const auto* slice = pattern.as<ast::SlicePattern>()) {
      result.kind = ReducedPattern::Kind::Sequence;
      for (const ast::Pattern* element : slice->elements) {
        if (is_rest(*element)) {
          result.has_rest = true;
          result.low = result.parts.size();
        } else {
          result.parts.push_back(reduce(*element));
        }
      }
    } else if (const auto* choice = pattern.as<ast::OrPattern>()) {
      result.kind = ReducedPattern::Kind::Either;
      for (const ast::Pattern* alternative : choice->alternatives) {
        if (!body_.inapplicable.contains(alternative->id)) result.parts.push_back(reduce(*alternative));
      }
    }
    return result;
  }

  ReducedPattern reduce_constructor(const ast::Pattern& pattern, const CaseDef& of) {
    if (const auto* tuple = pattern.as<ast::TupleStructPattern>()) {
      return case_pattern(of.number, reduce_positional(tuple->elements, of.fields.size()));
    }
    std::vector<ReducedPattern> fields(of.fields.size());
    if (const auto* named = pattern.as<ast::StructPattern>()) {
      for (const auto& [name, subpattern] : named->fields) {
        if (const auto index = find_field(of, name.text)) fields[*index] = reduce(*subpattern);
      }
    }
    return case_pattern(of.number, std::move(fields));
  }

  std::vector<ReducedPattern> reduce_positional(const std::vector<const ast::Pattern*>& elements, std::size_t count) {
    std::vector<ReducedPattern> patterns;
    for (const ast::Pattern* element : elements) {
      if (is_rest(*element)) {
        patterns.resize(patterns.size() + count - (elements.size() - 1));
      } else {
        patterns.push_back(reduce(*element));
      }
    }
    return patterns;
  }

  ReducedPattern reduce_range(const ast::RangePattern& range, Type type, Span span) {
    const auto report_empty = [&] {
      if (!has_bad_constant_) items_.diagnostics().error(codes::kEmptyRangePattern, span, "this range holds no value");
      return ReducedPattern{};
    };
    if (type->is_float()) {
      for (const ast::Expr* end : {range.low, range.high}) {
        if (end != nullptr) refuse_nan(scalar(*end), type, span);
      }
      if (range.high != nullptr) {
        const double low = range.low != nullptr ? float_from_bits(scalar(*range.low), type) : -HUGE_VAL;
        const double high = float_from_bits(scalar(*range.high), type);
        if (!(range.is_inclusive ? low <= high : low < high)) return report_empty();
      }
      return {ReducedPattern::Kind::Nothing};
    }
    const std::uint64_t low = range.low != nullptr ? check::ordered(scalar(*range.low), type) : 0;
    const std::uint64_t high = check::ordered(range.high != nullptr ? scalar(*range.high) : max_bits(type), type);
    const bool excludes_high = range.high != nullptr && !range.is_inclusive;
    if (excludes_high ? low >= high : low > high) return report_empty();
    return {.kind = ReducedPattern::Kind::Range,
            .low = low,
            .high = excludes_high ? high - 1 : high,
            .is_open_below = range.low == nullptr,
            .is_open_above = range.high == nullptr};
  }

  ReducedPattern reduce_value(const Value& value, Type type, Span span) {
    if (type->is_float()) {
      refuse_nan(value.bits, type, span);
      return {ReducedPattern::Kind::Nothing};
    }
    if (type->is_scalar())
      return {ReducedPattern::Kind::Range, check::ordered(value.bits, type), check::ordered(value.bits, type)};

    ReducedPattern result = case_pattern(0, {});
    TypeList parts = type->args;
    if (type->is_sequence()) {
      result.kind = ReducedPattern::Kind::Sequence;
      parts.assign(value.parts.size(), type->element());
    } else if (type->is(TypeKind::Adt)) {
      require_structural(type, span);
      const auto& adt = *type->def->as<AdtDef>();
      const CaseDef& of = adt.is_enum ? *adt.case_numbered(static_cast<std::uint32_t>(value.bits)) : *adt.cases[0];
      result.low = of.number;
      parts = traits_.field_types(type, of, environment_);
    }
    for (std::size_t i = 0; i < value.parts.size(); ++i)
      result.parts.push_back(reduce_value(value.parts[i], parts[i], span));
    return result;
  }

  /// A pattern compares field by field, which must be what `==` means for the type.
  void require_structural(Type type, Span span) {
    const std::optional<Instance> impl = traits_.find_impl({&items_.lang_trait(Lang::PartialEq), {type, type}});
    if (!impl || (!impl->def->as<ImplDef>()->is_derived && !impl->def->is_library)) report_not_structural(type, span);
  }

  ReducedPattern report_not_structural(Type type, Span span) {
    items_.diagnostics().error(codes::kPatternNotConstant, span,
                               "a constant of type `{}` is a pattern only if the type derives `PartialEq`",
                               to_string(type));
    has_bad_constant_ = true;
    return {};
  }

  void refuse_nan(std::uint64_t bits, Type type, Span span) {
    if (!std::isnan(float_from_bits(bits, type))) return;
    items_.diagnostics()
        .error(codes::kPatternNotConstant, span, "NaN equals nothing, so it can't be in a pattern")
        .help("test it in a guard: `x if x.is_nan()`");
    has_bad_constant_ = true;
  }

  std::uint64_t scalar(const ast::Expr& expr) {
    const NodeInfo& node = body_[expr.id];
    if (const auto* literal = expr.as<ast::BoolLiteral>()) return literal->value ? 1 : 0;
    if (const auto* literal = node.as<LiteralBits>()) return literal->bits;
    if (const auto* generic = node.as<ConstArgUse>()) return generic->arg->number;
    return evaluate(*node.as<Instance>(), expr.span).value_or(Value{}).bits;
  }

  std::optional<Value> evaluate(const Instance& constant, Span span) {
    std::optional<Value> value = items_.evaluator().evaluate(constant, span);
    has_bad_constant_ = has_bad_constant_ || !value;
    return value;
  }

  Traits& traits_;
  Items& items_;
  const Body& body_;
  VariantFacts& facts_;
  Environment environment_;
  bool has_bad_constant_ = false;
};

}  // namespace

void check_exhaustiveness(Traits& traits, const Body& body, const ast::Expr& root, VariantFacts& facts) {
  PatternChecker checker(traits, body, facts);
  if (const auto* function = body.owner->as<FnDef>()) {
    for (const ast::Param& param : function->syntax->params) checker.check_binder(*param.pattern, true, "parameter");
  }
  checker.visit(root);
}

}  // namespace polyc
