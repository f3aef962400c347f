#include "front/check/coverage.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>
#include <span>

#include "base/model/value.h"
#include "front/declare/items.h"

namespace polyc::check {
namespace {

constexpr std::size_t kMaxSteps = 4'000'000;
/// A warning is worth less time than an error.
constexpr std::size_t kCandidateSteps = 16;
constexpr std::size_t kMaxExamples = 4;

/// The columns still to match, the next one last.
using Row = std::vector<const ReducedPattern*>;
using Matrix = std::vector<Row>;
/// One value for each column, in the same order.
using Example = std::vector<std::string>;

/// Rust takes `usize` and `isize` to go on past their limits, so that a `match` is whole on every machine.
enum class Beyond : std::uint8_t { Neither, Min, Max };

/// A class of values that every pattern in a column treats alike.
struct Constructor {
  std::uint64_t low = 0;
  std::uint64_t high = 0;
  const CaseDef* of = nullptr;
  TypeList fields = {};
  /// For a sequence that stands for all longer ones too: how many of the fields are before the gap.
  std::optional<std::size_t> gap = {};
  Beyond beyond = Beyond::Neither;
};

const ReducedPattern& any_pattern() {
  static const ReducedPattern any;
  return any;
}

std::uint64_t last_ordered(Type type) { return type->is(TypeKind::Bool) ? 1 : ordered(max_bits(type), type); }

std::string show_ordered(std::uint64_t value, Type type) {
  if (type->is(TypeKind::Bool)) return value != 0 ? "true" : "false";
  if (value == last_ordered(type)) return to_string(type) + "::MAX";
  if (!type->is_signed()) return std::to_string(value);
  return value == 0 ? to_string(type) + "::MIN" : std::to_string(extend(ordered(value, type), type));
}

std::string show(const Constructor& constructor, Type type, std::vector<std::string> fields) {
  if (constructor.beyond == Beyond::Min) return fmt::format("..{}::MIN", to_string(type));
  if (constructor.beyond == Beyond::Max) return fmt::format("{}::MAX..", to_string(type));
  if (type->is_scalar()) {
    const std::string low = show_ordered(constructor.low, type);
    return constructor.low == constructor.high ? low : low + "..=" + show_ordered(constructor.high, type);
  }
  if (type->is(TypeKind::Ref)) return "&" + fields[0];
  if (constructor.gap) fields.insert(fields.begin() + static_cast<std::ptrdiff_t>(*constructor.gap), "..");
  if (type->is_sequence()) return fmt::format("[{}]", fmt::join(fields, ", "));
  if (constructor.of == nullptr) return fmt::format("({})", fmt::join(fields, ", "));

  const CaseDef& of = *constructor.of;
  std::string name = of.adt->is_enum && !of.is_library ? of.adt->name + "::" + of.name : of.name;
  if (of.style == CaseDef::Style::Unit) return name;
  if (of.style == CaseDef::Style::Tuple) return fmt::format("{}({})", name, fmt::join(fields, ", "));
  std::string named;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (fields[i] != "_") named += fmt::format("{}: {}, ", of.fields[i].name, fields[i]);
  }
  return fmt::format("{} {{ {}.. }}", name, named);
}

void add_expanded(Row row, Matrix& matrix) {
  const ReducedPattern& head = *row.back();
  if (head.kind == ReducedPattern::Kind::Nothing) return;
  if (head.kind != ReducedPattern::Kind::Either) {
    matrix.push_back(std::move(row));
    return;
  }
  for (const ReducedPattern& alternative : head.parts) {
    row.back() = &alternative;
    add_expanded(row, matrix);
  }
}

/// The rest of `row` for the values of `constructor`, with the head's parts in its place. Nothing if it excludes them.
std::optional<Row> specialize(const Row& row, const Constructor& constructor) {
  const ReducedPattern& head = *row.back();
  const std::size_t arity = constructor.fields.size();
  switch (head.kind) {
    case ReducedPattern::Kind::Case:
      if (head.low != constructor.low) return std::nullopt;
      break;
    case ReducedPattern::Kind::Range:
      if (head.low > constructor.low || head.high < constructor.high) return std::nullopt;
      if (constructor.beyond == Beyond::Min && !head.is_open_below) return std::nullopt;
      if (constructor.beyond == Beyond::Max && !head.is_open_above) return std::nullopt;
      break;
    case ReducedPattern::Kind::Sequence:
      if (head.has_rest ? head.parts.size() > arity : head.parts.size() != arity || constructor.gap)
        return std::nullopt;
      break;
    default: break;
  }
  Row rest(row.begin(), row.end() - 1);
  rest.resize(rest.size() + arity, &any_pattern());
  for (std::size_t i = 0; i < head.parts.size(); ++i) {
    const std::size_t field = head.has_rest && i >= head.low ? arity - (head.parts.size() - i) : i;
    rest[rest.size() - 1 - field] = &head.parts[i];
  }
  return rest;
}

std::vector<Constructor> split_ranges(Type type, const Matrix& matrix) {
  std::set<std::uint64_t> starts{0};
  if (type->is(TypeKind::Bool)) starts.insert(1);
  for (const Row& row : matrix) {
    const ReducedPattern& head = *row.back();
    if (head.kind != ReducedPattern::Kind::Range) continue;
    starts.insert(head.low);
    if (head.high != last_ordered(type)) starts.insert(head.high + 1);
  }
  std::vector<Constructor> ranges;
  for (const std::uint64_t start : starts) {
    if (!ranges.empty()) ranges.back().high = start - 1;
    ranges.push_back({start, last_ordered(type)});
  }
  // Where the limit itself is missed, that is example enough.
  const auto add_beyond = [&](std::uint64_t limit, Beyond beyond) {
    const auto has_limit = [&](const Row& row) { return specialize(row, {limit, limit}).has_value(); };
    if (std::ranges::any_of(matrix, has_limit)) ranges.push_back({.low = limit, .high = limit, .beyond = beyond});
  };
  if (type->is(TypeKind::Isize)) add_beyond(0, Beyond::Min);
  if (type->is(TypeKind::Isize) || type->is(TypeKind::Usize)) add_beyond(last_ordered(type), Beyond::Max);
  return ranges;
}

std::vector<Constructor> split_lengths(Type type, const Matrix& matrix) {
  std::size_t before = 0;
  std::size_t after = 0;
  std::size_t past_fixed = 0;
  for (const Row& row : matrix) {
    const ReducedPattern& head = *row.back();
    if (head.kind != ReducedPattern::Kind::Sequence) continue;
    if (head.has_rest) {
      before = std::max<std::size_t>(before, head.low);
      after = std::max<std::size_t>(after, head.parts.size() - head.low);
    } else {
      past_fixed = std::max(past_fixed, head.parts.size() + 1);
    }
  }
  const std::size_t open = std::max(before + after, past_fixed);
  const auto of_length = [&](std::size_t length) { return Constructor{.fields = TypeList(length, type->element())}; };
  if (type->is(TypeKind::Array) && type->length()->is(TypeKind::Value) && type->length()->number <= open) {
    return {of_length(type->length()->number)};
  }
  std::vector<Constructor> lengths;
  for (std::size_t length = type->is(TypeKind::Slice) ? 0 : open; length <= open; ++length) {
    lengths.push_back(of_length(length));
  }
  lengths.back().gap = open - after;
  return lengths;
}

bool is_any(const ReducedPattern* pattern) { return pattern->kind == ReducedPattern::Kind::Any; }

/// What is left to match of an alternative.
struct Candidate {
  Row row;
  Alternative* source = nullptr;
  bool is_certain = true;  ///< A value that matches `row` goes no further.
};

void add_expanded(Candidate candidate, std::vector<Candidate>& candidates) {
  const ReducedPattern& head = *candidate.row.back();
  if (head.kind == ReducedPattern::Kind::Either) {
    for (const ReducedPattern& alternative : head.parts) {
      candidate.row.back() = &alternative;
      add_expanded(candidate, candidates);
    }
    return;
  }
  if (head.kind == ReducedPattern::Kind::Nothing) {
    candidate.row.back() = &any_pattern();
    candidate.is_certain = false;
  }
  candidates.push_back(std::move(candidate));
}

class WitnessSearch {
 public:
  WitnessSearch(Traits& traits, Environment environment) : traits_(traits), environment_(environment) {}

  bool is_exhausted() const { return steps_ > kMaxSteps; }

  std::vector<Example> missing(const Matrix& rows, std::vector<Column> columns) {
    steps_ += rows.size() + 1;
    if (is_exhausted() || std::ranges::any_of(rows, [&](const Row& row) { return std::ranges::all_of(row, is_any); })) {
      return {};
    }
    if (columns.empty()) return {Example{}};
    const Column column = columns.back();
    columns.pop_back();
    if (!column.is_behind_reference && is_empty(column.type)) return {};

    Matrix matrix;
    for (const Row& row : rows) add_expanded(row, matrix);
    if (std::ranges::any_of(matrix, [&](const Row& row) { return !is_any(row.back()); })) {
      return missing_by_constructor(matrix, column, columns);
    }
    for (Row& row : matrix) row.pop_back();
    std::vector<Example> examples = missing(matrix, std::move(columns));
    for (Example& example : examples) example.emplace_back("_");
    return examples;
  }

  void mark_reached(std::span<const Candidate> candidates, TypeList columns) {
    for (; !candidates.empty() && std::ranges::all_of(candidates[0].row, is_any); candidates = candidates.subspan(1)) {
      candidates[0].source->is_reached = true;
      if (candidates[0].is_certain) return;
    }
    const auto is_reached = [](const Candidate& candidate) { return candidate.source->is_reached; };
    if (is_exhausted() || std::ranges::all_of(candidates, is_reached)) return;

    std::vector<Candidate> expanded;
    for (const Candidate& candidate : candidates) add_expanded(candidate, expanded);
    Matrix heads;
    for (const Candidate& candidate : expanded) {
      if (!is_any(candidate.row.back())) heads.push_back({candidate.row.back()});
    }
    const Type type = columns.back();
    columns.pop_back();
    for (const Constructor& constructor : heads.empty() ? std::vector<Constructor>(1) : constructors(type, heads)) {
      steps_ += expanded.size() * kCandidateSteps;
      if (is_exhausted()) return;
      std::vector<Candidate> left;
      for (const auto& [row, source, is_certain] : expanded) {
        if (std::optional<Row> rest = specialize(row, constructor))
          left.push_back({std::move(*rest), source, is_certain});
      }
      TypeList inner = columns;
      inner.insert(inner.end(), constructor.fields.rbegin(), constructor.fields.rend());
      mark_reached(left, std::move(inner));
    }
  }

 private:
  std::vector<Example> missing_by_constructor(const Matrix& matrix, Column column, const std::vector<Column>& others) {
    std::vector<Example> examples;
    Matrix covering;
    TypeList covering_fields;
    for (const Constructor& constructor : constructors(column.type, matrix)) {
      Matrix rows;
      for (const Row& row : matrix) {
        if (std::optional<Row> rest = specialize(row, constructor)) rows.push_back(std::move(*rest));
      }
      // `true | false` in each of many columns leaves the same rows twice over.
      if (!rows.empty() && rows == covering && constructor.fields == covering_fields) continue;

      std::vector<Column> columns = others;
      for (const Type field : std::views::reverse(constructor.fields)) {
        columns.push_back({field, column.is_behind_reference || column.type->is(TypeKind::Ref)});
      }
      std::vector<Example> found = missing(rows, std::move(columns));
      if (found.empty()) {
        covering = std::move(rows);
        covering_fields = constructor.fields;
      }
      for (Example& example : found) {
        const auto arity = static_cast<std::ptrdiff_t>(constructor.fields.size());
        std::string value = show(constructor, column.type, {example.rbegin(), example.rbegin() + arity});
        example.resize(others.size());
        example.push_back(std::move(value));
        examples.push_back(std::move(example));
        if (examples.size() == kMaxExamples) return examples;
      }
    }
    return examples;
  }

  std::vector<Constructor> constructors(Type type, const Matrix& matrix) {
    if (type->is_scalar()) return split_ranges(type, matrix);
    if (type->is_sequence()) return split_lengths(type, matrix);
    if (!type->is(TypeKind::Adt)) return {{.fields = type->args}};
    std::vector<Constructor> cases;
    for (const CaseDef* each : type->def->as<AdtDef>()->cases) {
      cases.push_back({each->number, each->number, each, traits_.field_types(type, *each, environment_)});
    }
    return cases;
  }

  /// Whether the type plainly has no value, as `!` and `Result<!, !>` have none.
  bool is_empty(Type type, int depth = 0) {
    constexpr int kDeepest = 4;
    if (type->is(TypeKind::Never)) return true;
    if (depth == kDeepest) return false;
    const auto is_empty_part = [&](Type part) { return is_empty(part, depth + 1); };
    if (type->is(TypeKind::Tuple)) return std::ranges::any_of(type->args, is_empty_part);
    const auto is_empty_case = [&](const CaseDef* of) {
      const TypeList fields = traits_.field_types(type, *of, environment_);
      for (std::size_t i = 0; i < fields.size(); ++i) {
        // A private field is its module's secret.
        if (traits_.items().is_visible(of->fields[i].visible_in, *environment_.owner->scope) &&
            is_empty_part(fields[i]))
          return true;
      }
      return false;
    };
    return type->is(TypeKind::Adt) && std::ranges::all_of(type->def->as<AdtDef>()->cases, is_empty_case);
  }

  Traits& traits_;
  Environment environment_;
  std::size_t steps_ = 0;
};

}  // namespace

std::uint64_t ordered(std::uint64_t bits, Type type) { return type->is_signed() ? bits ^ min_bits(type) : bits; }

void mark_reached(Traits& traits, Environment environment, Type type, std::vector<Alternative>& alternatives) {
  std::vector<Candidate> candidates;
  candidates.reserve(alternatives.size());
  for (Alternative& each : alternatives) candidates.push_back({{&each.pattern}, &each, !each.is_guarded});
  WitnessSearch search(traits, environment);
  search.mark_reached(candidates, {type});
  for (Alternative& each : alternatives) each.is_reached = each.is_reached || search.is_exhausted();
}

Coverage find_missing(Traits& traits, Environment environment, Column matched,
                      const std::vector<ReducedPattern>& patterns) {
  Matrix rows;
  for (const ReducedPattern& pattern : patterns) rows.push_back({&pattern});
  WitnessSearch search(traits, environment);
  Coverage coverage;
  for (Example& example : search.missing(rows, {matched})) coverage.missing.push_back(std::move(example[0]));
  coverage.is_too_complex = search.is_exhausted();
  return coverage;
}

}  // namespace polyc::check
