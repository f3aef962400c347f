#include "back/emit/foreign/cuda_calls.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <string>
#include <unordered_set>
#include <vector>

#include "back/emit/namer.h"
#include "back/emit/unit.h"
#include "base/ir/queries.h"

namespace polyc::emit {
namespace {

bool is_missing(const ForeignFunction& foreign, Target target) {
  return target == Target::Cpu && foreign.def->is_device_only;
}

/// As a header most likely spells it. Empty for a type that only the header can name.
std::string usual_spelling(Type type) {
  switch (type->kind) {
    case TypeKind::Bool: return "bool";
    case TypeKind::F32: return "float";
    case TypeKind::F64: return "double";
    case TypeKind::F16: return "__half";
    case TypeKind::Bf16: return "__nv_bfloat16";
    default: break;
  }
  if (!type->is_integer()) return "";
  const char* width = type->bits() == 8 ? "char" : type->bits() == 16 ? "short" : type->bits() == 32 ? "int" : "long";
  return fmt::format("{}{}", type->is_unsigned() ? "unsigned " : type->bits() == 8 ? "signed " : "", width);
}

/// The other spelling of a 64-bit integer.
std::string with_long_long(std::string spelling) {
  const std::size_t at = spelling.find("long");
  return at == std::string::npos ? spelling : spelling.insert(at, "long ");
}

/// What the header must have in the place of `type`, for people.
std::string wanted_words(Type type) {
  if (type->is_scalar()) return fmt::format("`{}`", usual_spelling(type));
  if (type->is(TypeKind::Array)) return fmt::format("{} of {}", type->length()->number, wanted_words(type->element()));
  if (type->is(TypeKind::Record)) {
    return type->record->is_enum() ? fmt::format("an enum with the size and cases of `{}`", to_string(type))
                                   : fmt::format("a struct with the fields and layout of `{}`", to_string(type));
  }
  const std::string_view access = type->is_mutable ? "non-const" : "const";
  if (!type->is_slice_ref())
    return fmt::format("a {} reference or pointer to {}", access, wanted_words(type->pointee()));
  return fmt::format("a {} pointer to {}, and then a `size_t`", access, wanted_words(type->pointee()->element()));
}

/// A member has its Poly name in the header too, unless C++ can't allow that.
std::string member_in_header(const std::string& name) {
  if (name.front() >= '0' && name.front() <= '9') return '_' + name;
  return is_surely_taken(name) ? name + '_' : name;
}

/// One parameter of the header's function. A slice makes two.
struct Slot {
  std::string type;
  std::string usual;
  ir::LocalId param = 0;
  bool is_length = false;
};

class CudaCalls {
 public:
  CudaCalls(Writer& out, DeviceCode& code, Target target) : out_(out), code_(code), target_(target) {}

  void print(const ForeignFunction& foreign) {
    const ir::Function& function = *foreign.function;
    out_.leave_source();
    if (is_missing(foreign, target_)) return print_refusal(foreign);
    for (ir::LocalId id = 0; id <= function.param_count; ++id) print_comparisons(function.locals[id].type);

    const Type result = function.result_type();
    const std::vector<Slot> slots = slots_of(function);
    const std::string scope = code_.names().claim(code_.callee(function).name + " signatures");
    out_.blank();
    print_overload_choice(scope, ir::is_unit_like(result) ? "void" : usual_spelling(result), slots);
    const std::vector<std::string> names = open_definition(out_, function, code_, target_);

    std::vector<std::string> types = {ir::is_unit_like(result) ? "void" : code_.type_name(result)};
    for (const Slot& slot : slots) types.push_back(slot.type);
    at(foreign,
       fmt::format("using Declared = foreign::Match<foreign::Signature<{}>, decltype({}::signature_of(&::{}, 0))>;",
                   fmt::join(types, ", "), scope, foreign.def->symbol));
    print_assertions(foreign, slots);

    std::vector<std::string> arguments = {
        fmt::format("[](auto&&... passed) {{ return ::{}(passed...); }}", foreign.def->symbol)};
    for (ir::LocalId id = 1; id <= function.param_count; ++id) {
      const bool is_slice = function.locals[id].type->is_slice_ref();
      arguments.push_back(is_slice ? fmt::format("foreign::elements({0}), {0}.length", names[id - 1]) : names[id - 1]);
    }
    at(foreign, fmt::format("return Declared::call({});", fmt::join(arguments, ", ")));
    out_.close();
  }

 private:
  /// The C++ compiler's errors then point at the Poly declaration.
  void at(const ForeignFunction& foreign, std::string_view line) {
    const SourceFile& file = code_.sources().file(foreign.def->span.file);
    out_.enter_source(file.path, file.locate(foreign.def->span.begin).line);
    out_.line(line);
  }

  void print_refusal(const ForeignFunction& foreign) {
    out_.blank();
    open_definition(out_, *foreign.function, code_, target_);
    const std::string message =
        fmt::format("`{}` is a `__device__` function, which the CPU can't run", foreign.def->symbol);
    out_.line(fmt::format("foreign::fault_with_text(cx, {}, {});", string_literal(message), message.size()));
    out_.close();
  }

  std::vector<Slot> slots_of(const ir::Function& function) const {
    std::vector<Slot> slots;
    for (ir::LocalId id = 1; id <= function.param_count; ++id) {
      const Type type = function.locals[id].type;
      if (!type->is(TypeKind::Ref)) {
        slots.push_back({code_.type_name(type), usual_spelling(type), id});
        continue;
      }
      const Type target = type->is_slice_ref() ? type->pointee()->element() : type->pointee();
      const std::string_view access = type->is_mutable ? "" : "const ";
      const std::string usual =
          target->is_scalar() ? fmt::format("{}{}{}", access, usual_spelling(target), type->is_slice_ref() ? '*' : '&')
                              : "";
      if (type->is_slice_ref()) {
        slots.push_back({fmt::format("foreign::Elements<{}{}>", access, code_.storage_name(target)), usual, id});
        slots.push_back({"usize", "unsigned long", id, true});
      } else {
        slots.push_back({code_.type_name(type), usual, id});
      }
    }
    return slots;
  }

  void print_overload_choice(const std::string& scope, const std::string& result, const std::vector<Slot>& slots) {
    std::vector<std::string> unknown;
    const auto spell = [&](const std::string& usual) {
      if (usual.empty()) unknown.push_back(fmt::format("class Theirs{}", unknown.size()));
      return usual.empty() ? fmt::format("Theirs{}", unknown.size() - 1) : usual;
    };
    std::vector<std::string> types = {spell(result)};
    std::vector<std::string> longer_types = {with_long_long(types.back())};
    for (const Slot& slot : slots) {
      types.push_back(spell(slot.usual));
      longer_types.push_back(slot.is_length ? types.back() : with_long_long(types.back()));
    }
    const auto print_choice = [&](std::span<const std::string> spelt, std::string_view rank) {
      if (!unknown.empty()) out_.line(fmt::format("template <{}>", fmt::join(unknown, ", ")));
      out_.line(fmt::format(
          "[[maybe_unused]] POLY_INLINE foreign::Signature<{}> signature_of({} (*)({}), {}) {{ return {{}}; }}",
          fmt::join(spelt, ", "), spelt[0], fmt::join(spelt.subspan(1), ", "), rank));
    };
    out_.line(fmt::format("namespace {} {{\nusing foreign::signature_of;", scope));
    print_choice(types, "long");
    if (longer_types != types) print_choice(longer_types, "foreign::LastRank");
    out_.line("}");
  }

  void print_assertions(const ForeignFunction& foreign, const std::vector<Slot>& slots) {
    const auto require = [&](const std::string& condition, const std::string& need) {
      const std::string message = fmt::format("`{}` in {} doesn't match its Poly declaration: {}", foreign.def->symbol,
                                              foreign.def->link.path, need);
      at(foreign, fmt::format("static_assert({}, {});", condition, string_literal(message)));
    };
    for (std::size_t i = 0; i < slots.size(); ++i) {
      const ir::Local& param = foreign.function->locals[slots[i].param];
      require(fmt::format("Declared::kWrongParam != {}", i + 1),
              fmt::format("`{}: {}` needs {}", param.name.empty() ? "_" : param.name, to_string(param.type),
                          wanted_words(param.type)));
    }
    require(fmt::format("Declared::kWrongParam <= {}", slots.size()), "it has more parameters");
    const Type result = foreign.function->result_type();
    require("Declared::kResultIsRight",
            "it must return " + (ir::is_unit_like(result) ? "`void`" : wanted_words(result)));
  }

  /// Says how each record in `type` is compared with a type of the header's.
  void print_comparisons(Type type) {
    if (type->is(TypeKind::Ref) || type->is_sequence()) return print_comparisons(type->args[0]);
    if (!type->is(TypeKind::Record) || ir::is_unit_like(type) || !compared_.insert(type).second) return;
    const Record& record = *type->record;
    for (const RecordField& field : record.cases[0].fields) print_comparisons(field.type);

    const std::string own = code_.type_name(type);
    const std::string tags = fmt::format("foreign::Tag<{}>, foreign::Tag<Theirs>", own);
    std::vector<std::string> members;
    std::vector<std::string> facts = {fmt::format("foreign::kSameSize<{}, Theirs>", own)};
    const auto add_member = [&](const std::string& wanted) {
      std::string name = member_in_header(wanted);
      members.push_back(fmt::format("sizeof(Theirs::{})", name));
      return name;
    };
    out_.blank();
    if (record.is_enum()) {
      for (const RecordCase& each : record.cases) {
        facts.push_back(
            fmt::format("static_cast<u{}>(Theirs::{}) == {}u", record.tag->bits(), add_member(each.name), each.tag));
      }
    } else {
      for (const RecordField& field : record.cases[0].fields) {
        facts.push_back(fmt::format("foreign::mirrors<{0}, decltype(Theirs::{1})>() && POLY_OFFSET(Theirs, {1}) == {2}",
                                    code_.storage_name(field.type), add_member(field.name), field.offset));
      }
      const std::vector<std::string> one_too_many(members.size() + 1, "{}");
      out_.line(fmt::format("template <class Theirs, class = decltype(Theirs{{{}}})>", fmt::join(one_too_many, ", ")));
      out_.line(fmt::format("POLY_MEMBER bool has_more_members({}, int) {{ return __is_aggregate(Theirs); }}", tags));
      facts.push_back(fmt::format("!has_more_members(foreign::Tag<{}>{{}}, foreign::Tag<Theirs>{{}}, 0)", own));
    }
    out_.line("template <class Theirs>");
    out_.line(wrap_list(out_, "POLY_MEMBER foreign::IfAllExist<", members, ">"));
    out_.open(fmt::format("same_members({}, int)", tags));
    out_.line(fmt::format("return {};", fmt::join(facts, " &&\n       ")));
    out_.close();
  }

  Writer& out_;
  DeviceCode& code_;
  Target target_;
  std::unordered_set<Type> compared_;
};

}  // namespace

void print_cuda_includes(Writer& out, std::span<const ForeignFunction> functions, Target target) {
  out.directive("#include <poly/device/foreign.h>");
  std::unordered_set<const Linked*> included;
  for (const ForeignFunction& foreign : functions) {
    const Linked& header = *foreign.def->linked;
    if (is_missing(foreign, target) || !included.insert(&header).second) continue;
    const auto print_in_place = [&](const std::string& text) {
      out.enter_source(header.path, 1);
      out.directive(text);
      out.leave_source();
    };
    if (target == Target::Cpu) {
      if (included.size() == 1) out.directive("#include <poly/entry/cuda_on_cpu.h>");
      out.comment(header.include);
      print_in_place(header.host_text);
    } else if (header.nvrtc_text.empty()) {
      out.directive(header.include);
    } else {
      out.directive("#ifdef __CUDACC_RTC__");
      print_in_place(header.nvrtc_text);
      out.directive(fmt::format("#else\n{}\n#endif", header.include));
    }
  }
}

void print_cuda_calls(Writer& out, std::span<const ForeignFunction> functions, DeviceCode& code, Target target) {
  CudaCalls calls(out, code, target);
  for (const ForeignFunction& foreign : functions) calls.print(foreign);
}

}  // namespace polyc::emit
