#include "front/declare/kernels.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <string>
#include <unordered_set>

#include "base/model/settings.h"
#include "base/support/internal_error.h"
#include "base/support/suggest.h"
#include "front/declare/attributes.h"
#include "front/declare/codes.h"
#include "front/declare/type_lowering.h"

namespace polyc::declare {
namespace {

constexpr std::size_t kMaxOverloads = 256;

std::optional<std::uint64_t> integer_of(const ast::Attribute& value) {
  std::uint64_t number = 0;
  const char* text = value.text.data();
  if (value.kind != ast::Attribute::Kind::Integer) return std::nullopt;
  if (std::from_chars(text, text + value.text.size(), number).ec != std::errc()) return std::nullopt;
  return number;
}

ast::Path path_of(const ast::Attribute& word) {
  ast::Path path{.span = word.span};
  for (std::size_t start = 0; start <= word.text.size();) {
    const std::size_t end = std::min(word.text.find("::", start), word.text.size());
    path.segments.push_back({{word.text.substr(start, end - start), word.span}});
    start = end + 2;
  }
  return path;
}

/// How well a parameter suits a kind, from worst to best.
enum class Fit : std::uint8_t { None, ByShape, ByName };

/// For a parameter that has the kind's attribute, if that has one.
Fit fit_of(ParamKind kind, Type type, const IsLangItem& is) {
  const auto by_shape = [](bool holds) { return holds ? Fit::ByShape : Fit::None; };
  const auto by_name = [](bool holds) { return holds ? Fit::ByName : Fit::None; };
  const bool is_shared = type->is(TypeKind::Ref) && !type->is_mutable;
  const bool is_slice = type->is_slice_ref();
  const bool is_grid = type->is(TypeKind::Ref) && is(type->pointee(), Lang::Grid);
  const bool has_atomics = is_grid && is(type->pointee()->args[0], Lang::Atomic);
  switch (kind) {
    case ParamKind::Space: return by_name(is_shared && is(type->pointee(), Lang::Space));
    case ParamKind::Value: return by_shape(!type->is(TypeKind::Ref));
    case ParamKind::Cell: return by_shape(is_shared && !is_slice);
    case ParamKind::Sum:
    case ParamKind::Min:
    case ParamKind::Max:
    case ParamKind::Reduce:
    case ParamKind::CellMut: return by_shape(type->is_mutable && !is_slice);
    case ParamKind::Row: return by_name(is_slice && !type->is_mutable);
    case ParamKind::RowMut: return by_name(is_slice && type->is_mutable);
    case ParamKind::Shared: return by_shape(is_shared && is_slice);
    case ParamKind::Atomic: return by_name(is_shared && is_slice && is(type->pointee()->element(), Lang::Atomic));
    case ParamKind::Scalar: return by_name(is_shared && is(type->pointee(), Lang::Scalar));
    case ParamKind::Unchecked: return by_shape(type->is_mutable && is_slice);
    case ParamKind::Grid: return by_name(is_shared && is_grid && !has_atomics);
    case ParamKind::AtomicGrid: return by_name(is_shared && has_atomics);
    case ParamKind::UncheckedGrid: return by_name(type->is_mutable && is_grid);
    case ParamKind::Struct: return Fit::None;  // It takes the types of the fields to tell.
    case ParamKind::Append: return by_name(type->is_mutable && is(type->pointee(), Lang::Option));
    case ParamKind::AppendMany: return by_name(type->is_mutable && is(type->pointee(), Lang::ArrayVec));
  }
  internal_error("unknown kind of kernel parameter");
}

/// Among the kinds that have that attribute, or none if it is empty.
std::optional<ParamKind> best_kind(Type type, std::string_view attribute, const IsLangItem& is) {
  std::optional<ParamKind> best;
  Fit best_fit = Fit::None;
  for (std::size_t i = 0; i < std::size(poly::kParamKinds); ++i) {
    const auto kind = static_cast<ParamKind>(i);
    if (properties_of(kind).attribute != attribute || fit_of(kind, type, is) <= best_fit) continue;
    best = kind;
    best_fit = fit_of(kind, type, is);
  }
  return best;
}

class KernelReader {
 public:
  KernelReader(const FnDef& function, Queries& queries)
      : function_(function),
        queries_(queries),
        diagnostics_(queries.diagnostics),
        kernel_{.function = &function},
        choices_(function.generics.params.size()) {}

  std::optional<KernelDecl> read() {
    const std::size_t errors = diagnostics_.error_count();
    if (function_.is_poly()) {
      diagnostics_
          .error(codes::kKernelSignature, function_.span, "the kernel `{}` can't be a `poly fn`", function_.name)
          .help("call it with a selector from an ordinary kernel");
      return std::nullopt;
    }
    read_options(*find_attribute(function_.item->attributes, "kernel"));
    if (diagnostics_.error_count() == errors) combine_choices();
    read_signature();
    if (diagnostics_.error_count() != errors || has_error_type_) return std::nullopt;
    return std::move(kernel_);
  }

 private:
  void read_options(const ast::Attribute& attribute) {
    if (attribute.is_assignment) return;
    const std::size_t errors = diagnostics_.error_count();
    std::unordered_set<std::string_view> seen;
    for (const ast::Attribute& option : attribute.args) {
      if (!option.is_assignment) {
        diagnostics_.error(codes::kKernelOption, option.span, "a kernel's option has the form `name = value`");
      } else if (!seen.insert(option.text).second) {
        diagnostics_.error(codes::kKernelOption, option.span, "`{}` is given twice", option.text);
      } else {
        read_option(option, option.args[0]);
      }
    }
    if (diagnostics_.error_count() != errors) return;
    if (const auto conflict = conflict_in(kernel_.options)) {
      diagnostics_.error(codes::kKernelOption, attribute.span, "{}", *conflict);
    }
  }

  void read_option(const ast::Attribute& option, const ast::Attribute& value) {
    const auto& params = function_.generics.params;
    if (const auto param = std::ranges::find(params, option.text, &Def::name); param != params.end()) {
      read_choices(**param, value);
      return;
    }
    const auto setting = std::ranges::find(kernel_options(), option.text, &Setting::name);
    if (setting != kernel_options().end()) return read_setting(*setting, value);
    std::vector<std::string> names;
    for (const Setting& known : kernel_options()) names.emplace_back(known.name);
    diagnostics_
        .error(codes::kKernelOption, option.span, "`{}` is neither an option nor a generic parameter of `{}`",
               option.text, function_.name)
        .note("the options are " + quoted_list(names));
  }

  void read_setting(const Setting& setting, const ast::Attribute& value) {
    if (setting.words.empty()) {
      const std::uint64_t size = integer_of(value).value_or(0);
      if (const auto flaw = setting.flaw_of(size)) diagnostics_.error(codes::kKernelOption, value.span, "{}", *flaw);
      return setting.option.set(kernel_.options, static_cast<std::uint32_t>(size));
    }
    const std::optional<std::uint32_t> index = setting.index_of(value.text);
    if (value.kind == ast::Attribute::Kind::String && index) return setting.option.set(kernel_.options, *index);
    std::vector<std::string> words;
    for (const std::string_view word : setting.words) words.push_back(fmt::format("\"{}\"", word));
    diagnostics_.error(codes::kKernelOption, value.span, "`{}` is one of {}", setting.name, quoted_list(words));
  }

  void read_choices(const ParamDef& param, const ast::Attribute& list) {
    if (list.kind != ast::Attribute::Kind::List || list.args.empty()) {
      diagnostics_.error(codes::kKernelOption, list.span, "`{0}` takes a list, as in `{0} = [{1}]`", param.name,
                         param.is_const ? "4, 8" : "f32, f64");
      return;
    }
    TypeList& choices = choices_[param.type->number];
    for (const ast::Attribute& value : list.args) {
      const Type choice = param.is_const ? read_constant(value, queries_.type_of(param)) : read_type(value);
      has_error_type_ = has_error_type_ || choice->has_error;
      if (!choice->has_error && std::ranges::count(choices, choice) != 0) {
        diagnostics_.error(codes::kKernelOption, value.span, "`{}` is listed twice", to_string(choice));
      }
      choices.push_back(choice);
    }
  }

  Type read_constant(const ast::Attribute& value, Type type) {
    if (type->is(TypeKind::Bool) && (value.text == "true" || value.text == "false")) {
      return queries_.types.value(value.text == "true" ? 1 : 0, type);
    }
    const std::optional<std::uint64_t> number = integer_of(value);
    if (type->is_integer() && number && *number <= max_bits(type)) return queries_.types.value(*number, type);
    if (!type->has_error) {
      diagnostics_.error(codes::kKernelOption, value.span, "expected a literal of type `{}`", to_string(type));
    }
    return queries_.types.error();
  }

  Type read_type(const ast::Attribute& value) {
    if (value.kind == ast::Attribute::Kind::Word && value.args.empty()) {
      const ast::Type type{{0, value.span, ast::PathType{path_of(value)}}};
      return TypeLowering(queries_, {function_.scope}).lower(type)->erased;
    }
    diagnostics_.error(codes::kKernelOption, value.span, "expected the name of a type")
        .help("give a longer type a name with `type`");
    return queries_.types.error();
  }

  /// Makes an overload of every combination.
  void combine_choices() {
    kernel_.overloads = {{}};
    for (const ParamDef* param : function_.generics.params) {
      const TypeList& choices = choices_[param->type->number];
      if (choices.empty()) {
        diagnostics_
            .error(codes::kKernelSignature, param->span, "the kernel `{}` doesn't say what `{}` can be", function_.name,
                   param->name)
            .help(param->is_impl_trait ? "use a named generic parameter, and list its types in `#[kernel(…)]`"
                                       : fmt::format("list the choices: `#[kernel({} = […])]`", param->name));
      } else if (kernel_.overloads.size() * choices.size() > kMaxOverloads) {
        diagnostics_.error(codes::kKernelOption, function_.span, "`{}` is past the limit of {} overloads",
                           function_.name, kMaxOverloads);
        return;
      }
      std::vector<TypeList> longer;
      for (const TypeList& overload : kernel_.overloads) {
        for (const Type choice : choices) longer.emplace_back(overload).push_back(choice);
      }
      kernel_.overloads = std::move(longer);
    }
  }

  void read_signature() {
    const Signature& signature = queries_.signature(function_, 0);
    if (!signature.result->is_unit() && !signature.result->has_error) {
      diagnostics_.error(codes::kKernelSignature, function_.syntax->result->span, "a kernel can't return a value")
          .help("write the result through a `&mut` parameter");
    }
    for (std::size_t index = 0; index < signature.params.size(); ++index) {
      const Type type = signature.params[index];
      const ast::Param& param = function_.syntax->params[index];
      has_error_type_ = has_error_type_ || type->has_error;
      if (type->has_error) continue;
      const ParamKind kind = classify(type, param);
      kernel_.params.push_back(kind);
      if (kind == ParamKind::Space && index != 0) {
        diagnostics_.error(codes::kKernelSignature, param.type->span, "`&Space` must be a kernel's first parameter");
      }
    }
  }

  ParamKind classify(Type type, const ast::Param& param) {
    const ast::Attribute* attribute = nullptr;
    for (const ast::Attribute& each : param.attributes) {
      if (!gives_param_kind(each)) continue;
      if (attribute == nullptr) {
        attribute = &each;
      } else if (each.text != attribute->text || !each.is_bare_word()) {
        diagnostics_.error(codes::kKernelSignature, each.span, "this parameter already has `#[{}]`", attribute->text);
      }
    }
    const auto is = [&](Type part, Lang item) {
      return part->is(TypeKind::Adt) && part->def == queries_.names.lang_item(item);
    };
    if (attribute == nullptr) return unmarked_kind(type, is);
    const std::string_view name = attribute->text;
    if (const std::optional<ParamKind> best = best_kind(type, name, is)) return *best;
    std::vector<std::string> spellings;
    for (const poly::ParamProperties& kind : poly::kParamKinds) {
      if (kind.attribute == name) spellings.push_back(fmt::format(fmt::runtime(kind.spelling), fmt::arg("type", "T")));
    }
    diagnostics_.error(codes::kKernelSignature, attribute->span, "{} `#[{}]` is `{}`, not `{}`",
                       name == "append" ? "an" : "a", name, fmt::join(spellings, "` or `"), to_string(type->erased));
    return ParamKind::Value;
  }

  const FnDef& function_;
  Queries& queries_;
  Diagnostics& diagnostics_;
  KernelDecl kernel_;
  std::vector<TypeList> choices_;  ///< For each generic parameter.
  bool has_error_type_ = false;
};

}  // namespace

ParamKind unmarked_kind(Type type, const IsLangItem& is) { return best_kind(type, "", is).value(); }

std::optional<KernelDecl> declare_kernel(const FnDef& function, Queries& queries) {
  const Diagnostics::VariantScope scope(queries.diagnostics, std::nullopt);
  return KernelReader(function, queries).read();
}

}  // namespace polyc::declare
