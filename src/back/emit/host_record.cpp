#include "back/emit/host_record.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "back/emit/namer.h"
#include "back/emit/unit.h"
#include "base/model/value.h"
#include "base/support/rounding.h"

namespace polyc::emit {
namespace {

struct Field {
  std::string name;
  std::string type;
  std::uint64_t offset = 0;
  std::string alignment;  ///< An `alignas`, where a field of no size has pushed this one along.
  bool is_scalar = false;

  std::string param() const { return is_scalar ? type + " " + name : fmt::format("const {}& {}", type, name); }
};

using Fields = std::vector<Field>;

struct Case {
  std::string name;
  std::string member;  ///< In the union.
  std::string tester;
  std::string reader;
  std::string payload;  ///< The type of `member`: its one field's, or a struct of its fields.
  Fields fields;
};

template <typename Spell>
std::vector<std::string> each_of(const Fields& fields, const Spell& spell) {
  std::vector<std::string> result;
  result.reserve(fields.size());
  for (const Field& field : fields) result.push_back(spell(field));
  return result;
}

Namer namer_without(std::initializer_list<std::string> taken) {
  Namer names(Namer::Kind::Member);
  for (const std::string& name : taken) names.reserve(name);
  names.reserve("poly");
  names.reserve("std");
  return names;
}

class HostRecordPrinter {
 public:
  HostRecordPrinter(Writer& out, const HostTypes& types, const Record& record)
      : out_(out), types_(types), record_(record), name_(types.name(record)) {}

  void print() {
    out_.blank();
    out_.comment(record_.doc, "///");
    if (record_.size == 0) {
      print_struct(name_, {}, "");
    } else if (!record_.is_enum()) {
      const Fields fields = fields_of(record_.cases.front(), name_, 0);
      print_struct(name_, fields, fmt::format("alignas({}) ", record_.align));
      assert_size();
      for (const Field& field : fields) assert_offset(field.name, field.offset);
    } else if (record_.size == size_of(record_.tag)) {
      print_plain_enum();
    } else {
      print_tagged_union();
    }
  }

 private:
  /// `start` is the offset of the C++ struct that holds them.
  Fields fields_of(const RecordCase& source, const std::string& owner, std::uint64_t start) const {
    Namer names = record_.is_enum() ? namer_without({owner, name_, tag_type_, "result"}) : namer_without({owner});
    if (record_.has_tag_in_cases) names.reserve(tag_);
    Fields fields;
    std::uint64_t end = start;
    for (const RecordField& field : source.fields) {
      if (size_of(field.type) == 0) continue;
      const bool is_numbered = std::isdigit(static_cast<unsigned char>(field.name.front())) != 0;
      std::string alignment;
      if (round_up(end, align_of(field.type)) != field.offset) {
        alignment =
            fmt::format("alignas({}) ", std::min(record_.align, std::uint64_t{1} << std::countr_zero(field.offset)));
      }
      fields.push_back({is_numbered ? "_" + field.name : names.claim(field.name), types_.qualified_name(field.type),
                        field.offset, alignment, field.type->is_scalar()});
      end = field.offset + size_of(field.type);
    }
    return fields;
  }

  void print_struct(const std::string& name, const Fields& fields, std::string_view alignment,
                    std::string_view first_line = {}) {
    out_.open(fmt::format("struct {}{}", alignment, name));
    if (!first_line.empty()) out_.line(first_line);
    for (const Field& field : fields) out_.line(fmt::format("{}{} {}{{}};", field.alignment, field.type, field.name));
    if (!fields.empty()) {
      out_.blank();
      out_.line(name + "() = default;");
      out_.line(wrap_list(out_, fmt::format("{}constexpr {}(", types_.everywhere(), name),
                          each_of(fields, std::mem_fn(&Field::param)), ")"));
      const auto initializer = [](const Field& field) { return fmt::format("{0}({0})", field.name); };
      out_.line(wrap_list(out_, "    : ", each_of(fields, initializer), " {}"));
    }
    out_.blank();
    if (fields.empty()) {
      out_.line(fmt::format("friend bool operator==({0}, {0}) {{ return true; }}", name));
    } else {
      const auto equal = [](const Field& field) { return fmt::format("a.{0} == b.{0}", field.name); };
      out_.open(comparison_head("==", name));
      out_.line(
          fmt::format("return {};", fmt::join(each_of(fields, equal), fields.size() > 4 ? " &&\n       " : " && ")));
      out_.close();
    }
    close_with_inequality(name);
  }

  static std::string comparison_head(std::string_view op, const std::string& name) {
    // The first parameter would hide a type of its name.
    return fmt::format("friend bool operator{0}(const {1}& a, const {2}{1}& b)", op, name,
                       name == "a" ? "struct " : "");
  }

  void close_with_inequality(const std::string& name) {
    out_.line(comparison_head("!=", name) + " { return !(a == b); }");
    out_.close(";");
  }

  void assert_size() {
    out_.line(
        fmt::format("static_assert(sizeof({0}) == {1} && alignof({0}) == {2});", name_, record_.size, record_.align));
  }

  void assert_offset(std::string_view member, std::uint64_t offset) {
    out_.line(fmt::format("static_assert(offsetof({}, {}) == {});", name_, member, offset));
  }

  std::string tag_literal(std::uint64_t bits) const {
    if (!record_.tag->is_signed()) return fmt::format("{}{}", bits, bits > INT64_MAX ? "U" : "");
    const std::int64_t value = extend(bits, record_.tag);
    return value == INT64_MIN ? "INT64_MIN" : fmt::to_string(value);
  }

  void print_tags(std::string_view name, const std::vector<Case>& cases) {
    out_.open(fmt::format("enum class {} : {}", name, types_.name(record_.tag)));
    for (std::size_t i = 0; i < cases.size(); ++i) {
      out_.line(fmt::format("{} = {},", cases[i].name, tag_literal(record_.cases[i].tag)));
    }
    out_.close(";");
  }

  std::vector<Case> name_cases(Namer& names) const {
    std::vector<Case> cases;
    cases.reserve(record_.cases.size());
    for (const RecordCase& each : record_.cases) cases.push_back({.name = names.claim(each.name)});
    return cases;
  }

  void print_plain_enum() {
    Namer names(Namer::Kind::Member);
    print_tags(name_, name_cases(names));
    if (record_.set == nullptr) return;
    out_.blank();
    out_.line(fmt::format("constexpr {0} widen({1} member) {{ return static_cast<{0}>(member); }}",
                          types_.qualified_name(*record_.set), name_));
  }

  std::uint64_t payload_align() const {
    std::uint64_t align = size_of(record_.tag);
    for (const RecordCase& each : record_.cases) {
      for (const RecordField& field : each.fields) align = std::max(align, align_of(field.type));
    }
    return align;
  }

  /// The tag's size is its alignment, so a union that follows it starts at its own.
  std::uint64_t payload_offset() const { return record_.has_tag_in_cases ? 0 : payload_align(); }

  void print_tagged_union() {
    // A case keeps its name, and what is ours gives way.
    Namer names = namer_without({name_, "result", "a", "b", "set"});
    std::vector<Case> cases = name_cases(names);
    tag_type_ = names.claim("Tag");
    tag_ = names.claim("tag");
    const std::string union_type = names.claim("Payload");
    payload_ = names.claim("payload");
    Namer members = namer_without({union_type, "bytes"});
    for (std::size_t i = 0; i < cases.size(); ++i) complete(cases[i], record_.cases[i], names, members);

    out_.open(fmt::format("struct alignas({}) {}", record_.align, name_));
    print_tags(tag_type_, cases);
    for (const Case& each : cases) {
      if (!has_struct(each)) continue;
      out_.blank();
      const std::string own_tag = fmt::format("{0} {1} = {0}::{2};", tag_type_, tag_, each.name);
      print_struct(each.payload, each.fields, "", record_.has_tag_in_cases ? own_tag : "");
    }
    print_storage(cases, union_type);
    out_.blank();
    for (const Case& each : cases) print_constructor(each);
    out_.blank();
    for (const Case& each : cases) print_accessors(each);
    if (record_.set != nullptr) print_conversions(names.claim("narrow"));
    print_equality(cases);

    assert_size();
    for (const Case& each : cases) {
      for (const Field& field : each.fields) {
        assert_offset(fmt::format("{}.{}{}", payload_, each.member, has_struct(each) ? "." + field.name : ""),
                      field.offset);
      }
    }
  }

  static bool has_lone_field(const Case& each) { return each.fields.size() == 1 && each.fields.front().name == "_0"; }

  bool has_struct(const Case& each) const {
    return !each.fields.empty() && (record_.has_tag_in_cases || !has_lone_field(each));
  }

  void complete(Case& each, const RecordCase& source, Namer& names, Namer& members) const {
    const std::string word = snake_case(source.name);
    each.tester = names.claim("is_" + word);
    each.payload = names.claim(source.name + "Fields");
    each.fields = fields_of(source, each.payload, record_.has_tag_in_cases ? size_of(record_.tag) : payload_offset());
    if (each.fields.empty()) return;
    each.member = members.claim(word);
    each.reader = names.claim("as_" + word);
    if (!has_struct(each)) each.payload = each.fields.front().type;
  }

  void print_storage(const std::vector<Case>& cases, const std::string& union_type) {
    out_.blank();
    if (!record_.has_tag_in_cases) out_.line(fmt::format("{} {}{{}};", tag_type_, tag_));
    if (record_.size == payload_offset()) return;  // Fields of no size have only padded the tag.
    out_.open(fmt::format("union alignas({}) {}", payload_align(), union_type));
    out_.line(fmt::format("unsigned char bytes[{}];", record_.size - payload_offset()));
    for (const Case& each : cases) {
      if (!each.fields.empty()) out_.line(fmt::format("{} {};", each.payload, each.member));
    }
    out_.blank();
    out_.line(fmt::format("{}constexpr {}() : bytes{{}} {{}}", types_.everywhere(), union_type));
    if (!record_.has_tag_in_cases) return out_.close(fmt::format(" {};", payload_));
    out_.close(";");
    out_.open("union");
    out_.line(fmt::format("{} {}{{}};", union_type, payload_));
    out_.line(fmt::format("{} {};", tag_type_, tag_));
    out_.close(";");
  }

  void print_constructor(const Case& each) {
    const std::string head = fmt::format("{}static {} {}(", types_.everywhere(), name_, each.name);
    out_.open(wrap_list(out_, head, each_of(each.fields, std::mem_fn(&Field::param)), ")"));
    out_.line(name_ + " result;");
    out_.line(fmt::format("result.{} = {}::{};", tag_, tag_type_, each.name));
    if (!each.fields.empty()) {
      const std::string values = fmt::to_string(fmt::join(each_of(each.fields, std::mem_fn(&Field::name)), ", "));
      out_.line(
          fmt::format("result.{}.{} = {};", payload_, each.member, has_struct(each) ? "{" + values + "}" : values));
    }
    out_.line("return result;");
    out_.close();
  }

  void print_accessors(const Case& each) {
    out_.line(fmt::format("{}bool {}() const {{ return {} == {}::{}; }}", types_.everywhere(), each.tester, tag_,
                          tag_type_, each.name));
    if (each.fields.empty()) return;
    const bool is_lone = has_lone_field(each);
    out_.open(fmt::format("const {}& {}() const", is_lone ? each.fields.front().type : each.payload, each.reader));
    out_.line(fmt::format("poly::detail::require_case({}(), \"{}::{}\");", each.tester, name_, each.name));
    out_.line(fmt::format("return {}.{}{};", payload_, each.member, is_lone && has_struct(each) ? "._0" : ""));
    out_.close();
  }

  /// A member has its set's layout and numbering.
  void print_conversions(const std::string& narrow) {
    const std::string set = types_.qualified_name(*record_.set);
    out_.blank();
    out_.line(fmt::format("operator {0}() const {{ return poly::detail::bit_cast<{0}>(*this); }}", set));
    out_.comment("Nothing if this member lacks the case.", "///");
    out_.open(fmt::format("static std::optional<{}> {}(const {}& set)", name_, narrow, set));
    out_.line(fmt::format("const auto result = poly::detail::bit_cast<{}>(set);", types_.qualified_name(record_)));
    out_.open(fmt::format("switch (static_cast<{}>(result.{}))", types_.name(record_.tag), tag_));
    for (const RecordCase& each : record_.cases)
      out_.line(fmt::format("case {}: return result;", tag_literal(each.tag)));
    out_.line("default: return std::nullopt;");
    out_.close();
    out_.close();
  }

  void print_equality(const std::vector<Case>& cases) {
    out_.blank();
    out_.open(comparison_head("==", name_));
    out_.line(fmt::format("if (a.{0} != b.{0}) return false;", tag_));
    for (const Case& each : cases) {
      if (each.fields.empty()) continue;
      out_.line(fmt::format("if (a.{0}()) return a.{1}.{2} == b.{1}.{2};", each.tester, payload_, each.member));
    }
    out_.line("return true;");
    out_.close();
    close_with_inequality(name_);
  }

  Writer& out_;
  const HostTypes& types_;
  const Record& record_;
  const std::string& name_;
  // The names of a tagged union's parts.
  std::string tag_type_;
  std::string tag_;
  std::string payload_;
};

}  // namespace

void print_host_record(Writer& out, const HostTypes& types, const Record& record) {
  HostRecordPrinter(out, types, record).print();
}

}  // namespace polyc::emit
