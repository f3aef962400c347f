#include "driver/python/native/description.h"

#include "driver/python/native/text.h"

namespace polyc::python {
namespace {

template <class Items, class Describer>
nb::list describe_each(const Items& items, Describer describe_one) {
  nb::list described;
  for (const auto& item : items) described.append(describe_one(item));
  return described;
}

const char* kind_name(jit::DataType::Kind kind) {
  using enum jit::DataType::Kind;
  switch (kind) {
    case Bool: return "bool";
    case Signed: return "signed";
    case Unsigned: return "unsigned";
    case Float: return "float";
    case BrainFloat: return "brain float";
    case Array: return "array";
    case Struct: return "struct";
    case Enum: break;
  }
  return "enum";
}

nb::dict describe_type(const jit::DataType& type);

nb::tuple describe_field(const jit::DataField& field) {
  return nb::make_tuple(to_text(field.name), field.offset, describe_type(field.type));
}

nb::tuple describe_case(const jit::DataCase& held) {
  return nb::make_tuple(to_text(held.name), held.tag, describe_each(held.fields, describe_field));
}

nb::dict describe_type(const jit::DataType& type) {
  nb::dict described;
  described["kind"] = kind_name(type.kind);
  described["name"] = to_text(type.name);
  described["doc"] = to_text(type.doc);
  described["size"] = type.size;
  described["length"] = type.length;
  described["inner"] = describe_each(type.inner, describe_type);
  described["fields"] = describe_each(type.fields, describe_field);
  described["cases"] = describe_each(type.cases, describe_case);
  described["payload_offset"] = type.payload_offset;
  return described;
}

nb::tuple describe_parameter(const jit::Parameter& param) {
  return nb::make_tuple(to_text(param.name), param.properties().name, describe_type(param.type), param.axes);
}

nb::tuple describe_struct(const jit::StructParameter& each) {
  return nb::make_tuple(to_text(each.name), to_text(each.type), to_text(each.doc));
}

nb::dict describe_overload(const jit::Overload& overload) {
  nb::dict described;
  described["name"] = to_text(overload.name);
  described["doc"] = to_text(overload.doc);
  described["type_args"] = describe_each(overload.type_args, to_text);
  described["is_unchecked"] = overload.is_unchecked;
  described["params"] = describe_each(overload.params, describe_parameter);
  described["structs"] = describe_each(overload.structs, describe_struct);
  return described;
}

}  // namespace

nb::list describe(const std::vector<jit::Overload>& overloads) { return describe_each(overloads, describe_overload); }

nb::dict describe_spellings() {
  nb::dict spellings;
  for (const poly::ParamProperties& kind : poly::kParamKinds) {
    spellings[kind.name] = nb::make_tuple(kind.attribute, kind.spelling);
  }
  return spellings;
}

}  // namespace polyc::python
