#include "front/expand/enumset.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "front/check/traits.h"
#include "front/declare/items.h"
#include "front/syntax/items.h"

namespace polyc::expand {
namespace {

class EnumsetWriter {
 public:
  EnumsetWriter(const AdtDef& set, const Sources& sources, Traits& traits)
      : set_(set), syntax_(*set.item->as<ast::Enumset>()), sources_(sources), traits_(traits) {}

  std::string write(std::string_view head) {
    std::vector<const AdtDef*> family = set_.members;
    family.insert(family.begin(), &set_);
    for (const AdtDef* adt : family) write_enum(*adt, head);
    for (const AdtDef* member : set_.members) write_widening(*member);
    for (const AdtDef* adt : family) write_narrowing(*adt);
    for (const AdtDef* left : family) {
      for (const AdtDef* right : family) write_comparison(*left, *right);
    }
    text_.pop_back();
    return std::move(text_);
  }

 private:
  std::string_view name(const Def& def) const { return sources_.text(def.span); }

  /// `Adt::Case(a0, a1)`, as a pattern or a value.
  std::string spell(const AdtDef& adt, const CaseDef& of, char letter = 'a') const {
    std::vector<std::string> fields;
    for (std::size_t i = 0; i < of.fields.size(); ++i) fields.push_back(fmt::format("{}{}", letter, i));
    const std::string path = fmt::format("{}::{}", name(adt), name(of));
    return of.style == CaseDef::Style::Unit ? path : fmt::format("{}({})", path, fmt::join(fields, ", "));
  }

  void write_enum(const AdtDef& adt, std::string_view head) {
    // Fields beside written discriminants need an integer type, beside which `C` keeps Poly's layout.
    const auto has_fields = [](const CaseDef* each) { return each->style != CaseDef::Style::Unit; };
    const Repr& repr = set_.repr;
    if (std::ranges::none_of(adt.cases, has_fields)) {
      if (repr.is_c) text_ += "#[allow(conflicting_repr_hints)]\n";
    } else if (!repr.is_written) {
      text_ += "#[repr(C)]\n";
    }
    if (repr.integer == nullptr && !adt.cases.empty()) {
      text_ += fmt::format("#[repr({})]\n", to_string(traits_.items().tag_type(set_)));
    }
    text_ += fmt::format("{}enum {} {{\n", head, name(adt));
    for (const CaseDef* each : adt.cases) {
      std::vector<std::string_view> types;
      for (const ast::FieldDecl& field : syntax_.cases[each->number].fields.list) {
        types.push_back(sources_.text(field.type->span));
      }
      const std::string fields = each->style == CaseDef::Style::Unit ? "" : fmt::format("({})", fmt::join(types, ", "));
      text_ +=
          fmt::format("    {}{}{} = {},\n", each->is_default ? "#[default] " : "", name(*each), fields, each->number);
    }
    text_ += "}\n";
  }

  void write_widening(const AdtDef& member) {
    text_ += fmt::format("impl {} {{\n    pub const fn {}(self) -> {} {{\n        match self {{\n", name(member),
                         kWiden, name(set_));
    for (const CaseDef* each : member.cases) {
      text_ += fmt::format("            {} => {},\n", spell(member, *each), spell(set_, *each));
    }
    text_ += fmt::format(
        "        }}\n    }}\n}}\nimpl From<{0}> for {1} {{ fn from(member: {0}) -> {1} {{ member.{2}() }} }}\n",
        name(member), name(set_), kWiden);
  }

  void write_narrowing(const AdtDef& adt) {
    text_ += fmt::format(
        "impl {0} {{\n    pub fn narrow<M: crate::poly_support::Member<Set = {1}>>(self) -> ::core::option::Option<M> "
        "{{ "
        "M::of(self.into()) }}\n}}\nimpl crate::poly_support::Member for {0} {{\n    type Set = {1};\n"
        "    fn of(set: {1}) -> ::core::option::Option<{0}> {{\n        ::core::option::Option::Some(match set {{\n",
        name(adt), name(set_));
    for (const CaseDef* each : adt.cases) {
      text_ += fmt::format("            {} => {},\n", spell(set_, *each), spell(adt, *each));
    }
    text_ += "            _ => return ::core::option::Option::None,\n        })\n    }\n}\n";
  }

  void write_comparison(const AdtDef& left, const AdtDef& right) {
    Items& items = traits_.items();
    const TraitRef equality{&items.lang_trait(Lang::PartialEq), {items.type_of(left), items.type_of(right)}};
    const std::optional<Instance> impl = traits_.find_impl(equality);
    if (&left == &right || !impl || !impl->def->as<ImplDef>()->is_derived) return;

    text_ += fmt::format(
        "impl PartialEq<{1}> for {0} {{\n    fn eq(&self, other: &{1}) -> bool {{\n        match (self, other) {{\n",
        name(left), name(right));
    for (const CaseDef* each : left.cases) {
      if (right.case_numbered(each->number) == nullptr) continue;
      std::string test = each->fields.empty() ? "true" : "a0 == b0";
      for (std::size_t i = 1; i < each->fields.size(); ++i) test += fmt::format(" && a{0} == b{0}", i);
      text_ += fmt::format("            ({}, {}) => {},\n", spell(left, *each), spell(right, *each, 'b'), test);
    }
    text_ += "            _ => false,\n        }\n    }\n}\n";
  }

  const AdtDef& set_;
  const ast::Enumset& syntax_;
  const Sources& sources_;
  Traits& traits_;
  std::string text_;
};

}  // namespace

std::string enumset_in_rust(const AdtDef& set, std::string_view head, const Sources& sources, Traits& traits) {
  return EnumsetWriter(set, sources, traits).write(head);
}

}  // namespace polyc::expand
