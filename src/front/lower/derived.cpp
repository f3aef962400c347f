#include "front/lower/derived.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/ir/build.h"
#include "base/support/internal_error.h"
#include "front/lower/builder.h"

namespace polyc::lower {
namespace {

/// Adds the statements for one case of an enum, or for a struct; or for a tuple, given null.
using ForCase = std::function<void(const CaseDef*)>;

std::uint32_t number_of(const CaseDef* of) { return of != nullptr ? of->number : 0; }

class Deriver {
 public:
  Deriver(Context& context, ir::Function& function)
      : context_(context),
        method_(*context.environment.owner->as<FnDef>()),
        out_(context, function),
        site_{0, function.span} {
    const Signature& signature = context.items.signature(method_);
    const auto add = [&](std::string name, Type type) {
      return out_.add_local(site_,
                            {.name = std::move(name), .type = context.traits.normalize(type, context.environment)});
    };
    result_ = add("", signature.result);
    for (const Type type : signature.params) params_.push_back(add(params_.empty() ? "self" : "other", type));
    function.param_count = static_cast<std::uint32_t>(params_.size());
  }

  void run() {
    const std::string& name = method_.name;
    if (name == "clone") return clone();
    if (name == "default") return make_default();
    if (name == "eq") return equals();
    if (name == "partial_cmp") return order(Lang::PartialOrd);
    if (name == "cmp") return order(Lang::Ord);
    if (name == "fmt") return debug();
    ensure(name == "from", "a derived `impl` has a method that lowering can't write");
    give(ir::make(Op::Convert, result_.type, {out_.consume(params_[0])}));
  }

 private:
  Expr self() const { return ir::deref(params_[0]); }
  Expr other() const { return ir::deref(params_[1]); }
  void give(Expr value) { out_.assign(site_, result_, std::move(value)); }

  /// Read once, where it is first needed, which is before any branch.
  Expr own_tag() {
    if (!own_tag_) own_tag_ = out_.tag(site_, self());
    return *own_tag_;
  }

  std::vector<Expr> fields(const Expr& whole, const CaseDef* of) {
    std::vector<Expr> places;
    const std::size_t count = of != nullptr ? of->fields.size() : whole.type->args.size();
    for (std::uint32_t i = 0; i < count; ++i) places.push_back(out_.field(whole, i, number_of(of)));
    return places;
  }

  /// The method that is being derived, or its namesake in `trait`, on references to `places`.
  Expr delegate(Lang trait, Type result, const std::vector<Expr>& places) {
    std::vector<Expr> args;
    for (const Expr& place : places) args.push_back(out_.operand(site_, out_.reference(place, false)));
    TypeList types(context_.items.lang_trait(trait).generics.params.size(), places[0].type);
    return Builder::call(context_.method(trait, method_.name, std::move(types)), result, std::move(args));
  }

  /// With `plain`, one arm serves all the cases that have no fields.
  void for_each_case(const ForCase& body, const Emit& plain = {}) {
    const AdtDef* adt = adt_of(self().type);
    if (adt == nullptr || !adt->is_enum) return body(adt != nullptr ? adt->cases[0] : nullptr);
    std::vector<SwitchArm> arms;
    for (const CaseDef* of : adt->cases) {
      if (!plain || !of->fields.empty()) arms.push_back({{context_.tag_of(*of)}, [&body, of] { body(of); }});
    }
    if (plain && arms.empty()) return plain();
    if (arms.size() < adt->cases.size()) arms.push_back({{}, plain});
    out_.choose(site_, own_tag(), std::move(arms));
  }

  void clone() {
    if (!result_.type->has_param && context_.is_copy(result_.type)) return give(self());
    for_each_case([&](const CaseDef* of) {
      std::vector<Expr> clones = fields(self(), of);
      for (Expr& field : clones) {
        if (!field.type->is_scalar()) field = out_.operand(site_, delegate(Lang::Clone, field.type, {field}));
      }
      give(ir::aggregate(result_.type, std::move(clones), number_of(of)));
    });
  }

  void make_default() {
    const Type type = result_.type;
    const std::uint32_t number =
        is_enum(type) ? (*std::ranges::find_if(adt_of(type)->cases, &CaseDef::is_default))->number : 0;
    std::vector<Expr> values;
    for (const Type field : context_.field_types(type, number)) {
      Expr made = field->is_scalar() ? ir::constant(field, 0)
                                     : Builder::call(context_.method(Lang::Default, "default", {field}), field, {});
      values.push_back(out_.operand(site_, std::move(made)));
    }
    give(ir::aggregate(type, std::move(values), number));
  }

  // An enumset and its members number their cases alike, so any two of them compare as one enum does with itself.
  void equals() {
    const Type boolean = result_.type;
    const ForCase compare_fields = [&](const CaseDef* of) {
      if (is_enum(other().type) && adt_of(other().type)->case_numbered(of->number) == nullptr) {
        return give(out_.boolean(false));
      }
      const std::vector<Expr> left = fields(self(), of);
      const std::vector<Expr> right = fields(other(), of);
      out_.short_circuit(site_, result_, false, left.size(), [&](std::size_t i, const Expr& are_equal) {
        out_.assign(site_, are_equal,
                    left[i].type->is_scalar() ? ir::make(Op::Eq, boolean, {left[i], right[i]})
                                              : delegate(Lang::PartialEq, boolean, {left[i], right[i]}));
      });
    };
    if (!is_enum(self().type)) return for_each_case(compare_fields);
    Expr same_case = ir::make(Op::Eq, boolean, {own_tag(), out_.tag(site_, other())});
    const auto is_plain = [](const CaseDef* of) { return of->fields.empty(); };
    if (std::ranges::all_of(adt_of(self().type)->cases, is_plain)) return give(std::move(same_case));
    out_.branch(
        site_, out_.spill(site_, std::move(same_case)),
        [&] { for_each_case(compare_fields, [&] { give(out_.boolean(true)); }); }, [&] { give(out_.boolean(false)); });
  }

  void order(Lang trait) {
    const Emit equal = [&] { give_ordering(trait, "Equal"); };
    if (is_enum(self().type)) {
      const Expr left = own_tag();
      const Expr right = out_.tag(site_, other());
      for (const Op op : {Op::Lt, Op::Gt}) {
        out_.branch(site_, out_.compute(site_, op, left, right), [&] {
          give_ordering(trait, op == Op::Lt ? "Less" : "Greater");
          out_.emit(site_, StmtKind::Return);
        });
      }
    }
    const ForCase order_fields = [&](const CaseDef* of) {
      const std::vector<Expr> left = fields(self(), of);
      const std::vector<Expr> right = fields(other(), of);
      if (left.empty()) equal();
      for (std::size_t i = 0; i < left.size(); ++i) {
        if (i != 0) return_unless_equal(trait);
        give(delegate(trait, result_.type, {left[i], right[i]}));
      }
    };
    for_each_case(order_fields, equal);
  }

  const CaseDef& lang_case(Lang adt, std::string_view name) const {
    return *context_.items.lang_adt(adt).find_case(name);
  }

  void give_ordering(Lang trait, std::string_view name) {
    const Type type = trait == Lang::Ord ? result_.type : result_.type->args[0];
    Expr ordering = ir::aggregate(type, {}, lang_case(Lang::Ordering, name).number);
    if (trait == Lang::Ord) return give(std::move(ordering));
    give(ir::aggregate(result_.type, {out_.operand(site_, ordering)}, lang_case(Lang::Option, "Some").number));
  }

  void return_unless_equal(Lang trait) {
    const auto return_unless = [&](const Expr& place, const CaseDef& of) {
      out_.branch(site_, out_.compute(site_, Op::Ne, out_.tag(site_, place), context_.tag_of(of)),
                  [&] { out_.emit(site_, StmtKind::Return); });
    };
    const CaseDef& some = lang_case(Lang::Option, "Some");
    if (trait == Lang::PartialOrd) return_unless(result_, some);
    return_unless(trait == Lang::Ord ? result_ : out_.field(result_, 0, some.number),
                  lang_case(Lang::Ordering, "Equal"));
  }

  void debug() {
    const auto write = [&](std::string words) { out_.emit(site_, StmtKind::Write, {out_.text(std::move(words))}); };
    for_each_case([&](const CaseDef* of) {
      const std::vector<Expr> parts = fields(self(), of);
      std::string name;
      if (of != nullptr) name = of->adt->is_enum ? of->name : of->adt->name;
      if (parts.empty()) return write(of != nullptr ? name : "()");
      const bool has_names = of != nullptr && of->style == CaseDef::Style::Named;
      for (std::size_t i = 0; i < parts.size(); ++i) {
        const std::string before = i != 0 ? ", " : name + (has_names ? " { " : "(");
        write(has_names ? fmt::format("{}{}: ", before, of->fields[i].name) : before);
        out_.write(site_, parts[i], Lang::Debug);
      }
      if (has_names) return write(" }");
      write(of == nullptr && parts.size() == 1 ? ",)" : ")");
    });
  }

  Context& context_;
  const FnDef& method_;
  Builder out_;
  Site site_;
  Expr result_;
  std::vector<Expr> params_;
  std::optional<Expr> own_tag_;
};

}  // namespace

void lower_derived(Context& context, ir::Function& function) { Deriver(context, function).run(); }

}  // namespace polyc::lower
