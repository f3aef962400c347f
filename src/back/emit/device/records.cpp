// The definitions of structs and enums, laid out as the IR's records are.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string>
#include <vector>

#include "back/emit/device/type_table.h"
#include "back/emit/device/wrap.h"

namespace polyc::emit {
namespace {

class RecordPrinter {
 public:
  RecordPrinter(const Record& record, const TypeTable& types, Writer& out)
      : record_(record), names_(types.names_of(record)), types_(types), out_(out) {}

  void print() {
    out_.blank();
    out_.comment(record_.doc, "///");
    if (names_.is_plain_enum) {
      print_tags(names_.name);
      return;
    }
    const std::string alignment = record_.align > natural_alignment() ? fmt::format("alignas({}) ", record_.align) : "";
    if (record_.has_index) out_.line("template <class Index>");
    out_.open(fmt::format("struct {}{}", alignment, names_.name));
    if (record_.is_enum()) {
      print_enum_members();
    } else {
      print_fields(0, 0);
    }
    out_.close(";");
    if (names_.is_shared_with_host) print_layout_checks();
  }

 private:
  template <typename Visit>
  void for_each_stored(std::size_t case_number, const Visit& visit) const {
    const std::vector<RecordField>& fields = record_.cases[case_number].fields;
    for (std::size_t i = 0; i < fields.size(); ++i) {
      if (is_stored(fields[i].type)) visit(fields[i], names_.cases[case_number].fields[i]);
    }
  }

  std::uint64_t natural_alignment() const {
    std::uint64_t alignment = record_.is_enum() ? align_of(record_.tag) : 1;
    for (std::size_t i = 0; i < record_.cases.size(); ++i) {
      for_each_stored(i,
                      [&](const RecordField& field, auto&) { alignment = std::max(alignment, align_of(field.type)); });
    }
    return alignment;
  }

  /// A field of no size is left out, but its alignment may still have pushed the next one from `end` to `offset`.
  std::string alignment_for(std::uint64_t offset, std::uint64_t end, std::uint64_t natural) const {
    if (offset - end < natural) return "";
    return fmt::format("alignas({}) ", std::min(std::uint64_t{1} << std::countr_zero(offset), record_.align));
  }

  void print_fields(std::size_t case_number, std::uint64_t end) {
    for_each_stored(case_number, [&](const RecordField& field, const std::string& name) {
      out_.line(fmt::format("{}{} {};", alignment_for(field.offset, end, align_of(field.type)),
                            types_.storage_type(field.type), name));
      end = field.offset + size_of(field.type);
    });
  }

  void print_tags(const std::string& name) {
    std::vector<std::string> tags;
    std::uint64_t implied = 0;
    for (std::size_t i = 0; i < record_.cases.size(); ++i) {
      const std::uint64_t tag = record_.cases[i].tag;
      tags.push_back(names_.cases[i].tag);
      if (tag != implied) tags.back() += " = " + scalar_literal(tag, record_.tag, TypeCarried::Convertible);
      implied = tag == max_bits(record_.tag) ? tag : truncate(tag + 1, record_.tag);
    }
    out_.line(wrapped(fmt::format("enum class {} : {} {{ {} }};", name, to_string(record_.tag), fmt::join(tags, ", ")),
                      out_));
  }

  /// The first stored field of a case; null if it has none.
  const RecordField* first_stored(std::size_t case_number) const {
    const std::vector<RecordField>& fields = record_.cases[case_number].fields;
    const auto found = std::ranges::find_if(fields, [](const RecordField& field) { return is_stored(field.type); });
    return found == fields.end() ? nullptr : &*found;
  }

  void print_enum_members() {
    print_tags("Tag");
    for (std::size_t i = 0; i < record_.cases.size(); ++i) {
      if (names_.cases[i].payload_type.empty()) continue;
      out_.open("struct " + names_.cases[i].payload_type);
      if (record_.has_tag_in_cases) out_.line("Tag tag;");
      print_fields(i, record_.has_tag_in_cases ? size_of(record_.tag) : first_stored(i)->offset);
      out_.close(";");
    }
    out_.blank();
    if (!record_.has_tag_in_cases) out_.line("Tag tag;");
    const bool has_union = std::ranges::any_of(names_.cases, [](const CaseNames& one) { return !one.member.empty(); });
    if (has_union) print_union();
    out_.blank();
    for (std::size_t i = 0; i < record_.cases.size(); ++i) {
      if (!names_.cases[i].constructor.empty()) print_constructor(i, has_union);
    }
  }

  void print_union() {
    out_.open("union");
    if (record_.has_tag_in_cases) out_.line("Tag tag;");
    const std::uint64_t natural = natural_alignment();
    for (std::size_t i = 0; i < record_.cases.size(); ++i) {
      const CaseNames& names = names_.cases[i];
      const RecordField* first = first_stored(i);
      if (first == nullptr) continue;
      const std::string alignment =
          record_.has_tag_in_cases ? "" : alignment_for(first->offset, size_of(record_.tag), natural);
      out_.line(fmt::format("{}{} {};", alignment,
                            names.payload_type.empty() ? types_.storage_type(first->type) : names.payload_type,
                            names.member));
    }
    out_.close(";");
  }

  void print_constructor(std::size_t case_number, bool has_union) {
    const CaseNames& names = names_.cases[case_number];
    std::vector<std::string> parameters;
    std::vector<std::string> arguments;
    for_each_stored(case_number, [&](const RecordField& field, const std::string& name) {
      parameters.push_back(fmt::format("{} {}", types_.value_type(field.type), name));
      arguments.push_back(name);
    });
    const std::string tag = "Tag::" + names.tag;
    const std::string fields = fmt::to_string(fmt::join(arguments, ", "));
    std::string members;
    if (record_.has_tag_in_cases) {
      members = arguments.empty() ? fmt::format("{{{}}}", tag)
                                  : fmt::format("{{.{} = {{{}, {}}}}}", names.member, tag, fields);
    } else if (arguments.empty()) {
      members = has_union ? tag + ", {}" : tag;
    } else {
      members = fmt::format("{}, {{.{} = {}}}", tag, names.member, arguments.size() == 1 ? fields : '{' + fields + '}');
    }
    out_.line(wrapped(fmt::format("POLY_MEMBER static {} {}({}) {{ return {{{}}}; }}", names_.name, names.constructor,
                                  fmt::join(parameters, ", "), members),
                      out_));
  }

  void print_layout_checks() {
    std::vector<std::string> facts = {fmt::format("sizeof({}) == {}", names_.name, record_.size)};
    const auto add = [&](const std::string& member, std::uint64_t offset) {
      if (offset != 0) facts.push_back(fmt::format("POLY_OFFSET({}, {}) == {}", names_.name, member, offset));
    };
    for (std::size_t i = 0; i < record_.cases.size(); ++i) {
      if (!record_.is_enum()) {
        for_each_stored(i, [&](const RecordField& field, const std::string& name) { add(name, field.offset); });
      } else if (record_.has_tag_in_cases) {
        for_each_stored(i, [&](const RecordField& field, const std::string& name) {
          add(fmt::format("{}.{}", names_.cases[i].member, name), field.offset);
        });
      } else if (const RecordField* first = first_stored(i)) {
        add(names_.cases[i].member, first->offset);
      }
    }
    out_.line(wrapped(fmt::format("static_assert({});", fmt::join(facts, " && ")), out_));
  }

  const Record& record_;
  const RecordNames& names_;
  const TypeTable& types_;
  Writer& out_;
};

}  // namespace

void print_records(const TypeTable& types, Writer& out) {
  out.blank();
  for (const Record* record : types.forward_declared()) {
    const RecordNames& names = types.names_of(*record);
    out.line(names.is_plain_enum ? fmt::format("enum class {} : {};", names.name, to_string(record->tag))
                                 : fmt::format("struct {};", names.name));
  }
  for (const Record* record : types.records()) RecordPrinter(*record, types, out).print();
}

}  // namespace polyc::emit
