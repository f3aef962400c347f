// Types and trait references as text.

#include <span>
#include <string>
#include <utility>

#include "base/model/defs.h"
#include "base/model/record.h"
#include "base/model/type.h"
#include "base/model/value_text.h"

namespace polyc {
namespace {

class TypeWriter {
 public:
  std::string take() && { return std::move(text_); }

  void write(Type type) {
    if (is_full()) {
      text_ += "...";
      return;
    }
    switch (type->kind) {
      case TypeKind::Error: text_ += "{unknown}"; break;
      case TypeKind::Never: text_ += "!"; break;
      case TypeKind::Text: text_ += "&str"; break;
      case TypeKind::Variant: text_ += "{variant}"; break;
      case TypeKind::Infer: text_ += "_"; break;
      case TypeKind::Param: text_ += type->def->name; break;
      case TypeKind::Value: text_ += scalar_to_string(type->number, type->args[0]); break;
      case TypeKind::Ref:
        text_ += type->is_mutable ? "&mut " : "&";
        write(type->pointee());
        break;
      case TypeKind::Array:
      case TypeKind::Slice: write_list("[", type->args, "; ", "]"); break;
      case TypeKind::Tuple: write_tuple(type->args); break;
      case TypeKind::Adt: write_named(type->def->name, type->args); break;
      case TypeKind::FnItem: write_named("fn " + qualified_name(*type->def), type->args); break;
      case TypeKind::Closure: text_ += "{closure}"; break;
      case TypeKind::Projection: write_projection(type); break;
      case TypeKind::Record: write_record(*type->record); break;
      case TypeKind::Usize: text_ += type->number == 0 ? "usize" : "Index"; break;
      default: text_ += info_of(type->kind).name; break;
    }
  }

  void write_named(std::string_view name, std::span<const Type> args) {
    text_ += name;
    if (!args.empty()) write_list("<", args, ", ", ">");
  }

 private:
  /// Types share their parts, so the text of one can be exponentially long.
  bool is_full() const { return text_.size() > 240; }

  void write_list(std::string_view open, std::span<const Type> list, std::string_view comma, std::string_view close) {
    text_ += open;
    for (std::size_t i = 0; i < list.size(); ++i) {
      if (i != 0) text_ += comma;
      write(list[i]);
      if (text_.ends_with("...")) break;
    }
    text_ += close;
  }

  void write_tuple(std::span<const Type> elements) {
    write_list("(", elements, ", ", elements.size() == 1 ? ",)" : ")");
  }

  void write_projection(Type type) {
    const Type self = type->args[0];
    if (self->is(TypeKind::Param) && type->args.size() == 1) {
      write(self);
    } else {
      text_ += "<";
      write(self);
      text_ += " as ";
      write_named(type->def->parent->name, std::span(type->args).subspan(1));
      text_ += ">";
    }
    text_ += "::" + type->def->name;
  }

  void write_record(const Record& record) {
    if (!record.name.empty() || record.cases.size() != 1) {
      write_named(record.name, record.args);
      return;
    }
    TypeList elements;
    for (const RecordField& field : record.cases[0].fields) elements.push_back(field.type);
    write_tuple(elements);
  }

  std::string text_;
};

}  // namespace

std::string to_string(Type type) {
  TypeWriter writer;
  writer.write(type);
  return std::move(writer).take();
}

std::string to_string(const TraitRef& trait) {
  TypeWriter writer;
  writer.write_named(trait.trait->name, std::span(trait.args).subspan(1));
  return std::move(writer).take();
}

}  // namespace polyc
