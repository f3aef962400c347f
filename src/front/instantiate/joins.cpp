#include "front/instantiate/joins.h"

#include <fmt/core.h>

#include <string>
#include <string_view>
#include <utility>

#include "base/ir/build.h"
#include "base/ir/derive.h"
#include "front/instantiate/codes.h"
#include "front/instantiate/context.h"
#include "front/instantiate/limits.h"
#include "front/syntax/ast.h"

namespace polyc::instantiate {
namespace {

using ir::Expr;
using ir::Op;

Type joined_type(Context& context, const KernelDecl& kernel, const TypeList& args, std::size_t index) {
  const Type param = context.items().signature(*kernel.function).params[index];
  return context.traits().normalize(context.types().substitute(param, args)->erased)->pointee();
}

Expr call_of(const ir::Function& callee, Type result, std::vector<Expr> arguments) {
  Expr call = ir::make(Op::Call, result, std::move(arguments));
  call.function = &callee;
  return call;
}

/// Makes the functions of one parameter. Their faults are at its line.
class JoinMaker {
 public:
  JoinMaker(Context& context, const KernelDecl& kernel, const TypeList& args, std::size_t index, const Callees& callees,
            std::vector<std::unique_ptr<ir::Function>>& made)
      : context_(context),
        kernel_{kernel.function, args},
        syntax_(kernel.function->syntax->params[index]),
        kind_(kernel.params[index]),
        type_(joined_type(context, kernel, args, index)),
        name_(param_name(context.instances.declare(kernel_), index)),
        callees_(callees),
        made_(made),
        origin_{syntax_.pattern->id} {}

  ir::Joining reduction() {
    ir::Joining joining = {.value = machine(type_)};
    joining.start = open("identity", joining.value, {});
    if (kind_ == ParamKind::Reduce) {
      forward(member(Lang::Default, "default", {type_}));
    } else {
      assign(result(), ir::make(Op::Zeroed, joining.value));
      fill_with_identity(type_, result());
    }

    joining.op = open("join", joining.value, {{"left", joining.value}, {"right", joining.value}});
    if (kind_ == ParamKind::Reduce) {
      forward(named_op());
    } else {
      assign(result(), ir::local(*function_, 1));
      join_into(type_, result(), ir::local(*function_, 2));
    }
    return joining;
  }

  ir::Joining appending() {
    Types& types = context_.types();
    const Type usize = types.usize();
    const Type unit = machine(types.unit());
    ir::Joining joining = {.value = machine(type_)};
    joining.most_items = kind_ == ParamKind::Append ? 1 : type_->args[1]->number;
    const Type shared = types.ref(joining.value, false);

    joining.start = open("clear", unit, {{"items", types.ref(joining.value, true)}});
    forward(member(Lang::Appended, "clear", {type_}));
    joining.count = open("count", usize, {{"items", shared}});
    forward(member(Lang::Appended, "count", {type_}));
    joining.item = open("item", machine(type_->args[0]), {{"items", shared}, {"index", usize}});
    forward(member(Lang::Appended, "item", {type_}));
    joining.check_room = open("check room", unit, {{"count", usize}, {"room", usize}});
    forward(member(Lang::Appended, "check_room", {type_}), {ir::text_constant(types.simple(TypeKind::Text), name_)});
    return joining;
  }

 private:
  Type machine(Type source) const { return context_.machine_types.of(source, syntax_.span); }
  ir::Origin next_origin() { return origin_ = ir::derive(origin_, ir::Addition::Instantiation); }
  Expr result() const { return ir::local(*function_, 0); }

  Expr add_local(Type type, std::string name = {}) {
    return ir::local(*function_, ir::add_local(*function_, {std::move(name), type, next_origin(), syntax_.span}));
  }

  const ir::Function* open(std::string_view job, Type result_type,
                           const std::vector<std::pair<const char*, Type>>& params) {
    function_ = made_.emplace_back(std::make_unique<ir::Function>()).get();
    *function_ = {
        .source = kernel_, .name = fmt::format("{} {} {}", kernel_.def->name, name_, job), .span = syntax_.span};
    block_ = &function_->body;
    add_local(result_type);
    for (const auto& [name, type] : params) add_local(type, name);
    function_->param_count = static_cast<std::uint32_t>(params.size());
    return function_;
  }

  void assign(Expr place, Expr value) {
    block_->push_back(ir::assignment(next_origin(), syntax_.span, std::move(place), std::move(value)));
  }

  Expr copy_of(Expr value) {
    value.span = syntax_.span;
    Expr copy = add_local(value.type);
    assign(copy, std::move(value));
    return copy;
  }

  void assign_call(Expr place, const Instance& callee, std::vector<Expr> arguments) {
    Expr value = copy_of(call_of(callees_(callee), place.type, std::move(arguments)));
    assign(std::move(place), std::move(value));
  }

  /// The function returns what `callee` gives for `arguments`, and then for its own parameters.
  void forward(const Instance& callee, std::vector<Expr> arguments = {}) {
    for (ir::LocalId id = 1; id <= function_->param_count; ++id) arguments.push_back(ir::local(*function_, id));
    assign_call(result(), callee, std::move(arguments));
  }

  Instance member(Lang trait, std::string_view name, TypeList args) const {
    return context_.traits().resolve({context_.items().lang_trait(trait).find_member(name), std::move(args)});
  }

  Instance named_op() const {
    const Type generic = context_.lowering.checker().body(*kernel_.def)[syntax_.reducer->id].type;
    const Type op = context_.traits().normalize(context_.types().substitute(generic, kernel_.args));
    return context_.traits().resolve({op->def, op->args});
  }

  bool can_add(Type type) const {
    const TraitDef& add = context_.items().lang_trait(Lang::Add);
    if (!context_.traits().holds({&add, {type, type}})) return false;
    const Type output = context_.types().named(TypeKind::Projection, *add.find_member("Output"), {type, type});
    return context_.traits().normalize(output) == type;
  }

  /// Calls `visit(type, part_of)` for each field, and in a loop for an array's elements.
  template <class Visit>
  void for_each_part(Type type, const Visit& visit) {
    if (!type->is(TypeKind::Array)) {
      const TypeList fields = context_.machine_types.parts_of(type);
      for (std::size_t i = 0; i < fields.size(); ++i) {
        if (size_of(machine(fields[i])) == 0) continue;
        visit(fields[i], [&](const Expr& whole) { return ir::field(machine(fields[i]), whole, i); });
      }
      return;
    }
    const Type usize = context_.types().usize();
    const Expr counter = add_local(usize, "i");
    ir::Stmt loop = {.kind = ir::StmtKind::For,
                     .origin = next_origin(),
                     .span = syntax_.span,
                     .operands = {counter, ir::constant(usize, 0), ir::constant(usize, type->length()->number)},
                     .arms = {ir::Arm()},
                     .label = ir::add_label(*function_, {"", next_origin()})};
    ir::Block* const outer = std::exchange(block_, &loop.body());
    visit(type->element(),
          [&](const Expr& whole) { return ir::make(Op::Index, machine(type->element()), {whole, counter}); });
    block_ = outer;
    block_->push_back(std::move(loop));
  }

  void fill_with_identity(Type type, const Expr& place) {
    if (!type->is_scalar()) {
      for_each_part(type, [&](Type part, const auto& part_of) { fill_with_identity(part, part_of(place)); });
    } else if (kind_ == ParamKind::Sum) {
      assign(place, ir::constant(place.type, 0));
    } else {
      assign_call(place, member(Lang::Extreme, kind_ == ParamKind::Min ? "highest" : "lowest", {type}), {});
    }
  }

  void join_into(Type type, const Expr& left, const Expr& right) {
    if (kind_ == ParamKind::Sum ? !can_add(type) : !type->is_scalar()) {
      for_each_part(type, [&](Type part, const auto& part_of) { join_into(part, part_of(left), part_of(right)); });
      return;
    }
    const Instance op = kind_ == ParamKind::Sum
                            ? member(Lang::Add, "add", {type, type})
                            : member(Lang::Extreme, kind_ == ParamKind::Min ? "lesser" : "greater", {type});
    assign_call(left, op, {copy_of(left), copy_of(right)});
  }

  Context& context_;
  const Instance kernel_;
  const ast::Param& syntax_;
  const ParamKind kind_;
  const Type type_;  ///< Of a cell's value, in the source.
  const std::string name_;
  const Callees& callees_;
  std::vector<std::unique_ptr<ir::Function>>& made_;
  ir::Origin origin_;
  ir::Function* function_ = nullptr;
  ir::Block* block_ = nullptr;
};

}  // namespace

std::string param_name(const ir::Function& kernel, std::size_t index) {
  const std::string& name = kernel.locals[index + 1].name;
  return name.empty() ? fmt::format("argument{}", index + 1) : name;
}

ir::Joining make_joining(Context& context, const KernelDecl& kernel, const TypeList& args, std::size_t index,
                         const Callees& callees, std::vector<std::unique_ptr<ir::Function>>& made) {
  JoinMaker maker(context, kernel, args, index, callees, made);
  return properties_of(kernel.params[index]).is_appended() ? maker.appending() : maker.reduction();
}

std::unique_ptr<ir::Function> with_starting_values(const ir::Kernel& kernel) {
  auto function = std::make_unique<ir::Function>(*kernel.function);
  ir::Block starts;
  for (ir::LocalId id = 1; id <= function->param_count; ++id) {
    const std::optional<ir::Joining>& joining = kernel.params[id - 1].joining;
    if (!joining) continue;
    const ir::Local param = function->locals[id];
    const auto origin = [&](std::uint32_t step) { return ir::derive(param.origin, ir::Addition::Instantiation, step); };
    const Type type = joining->start->result_type();
    const Expr value = ir::local(type, ir::add_local(*function, {"", type, origin(0), param.span}));
    const Expr reference = ir::local(*function, id);
    const bool is_cleared = joining->start->param_count != 0;
    const Expr call = call_of(*joining->start, type, is_cleared ? std::vector{reference} : std::vector<Expr>());
    starts.push_back(ir::assignment(origin(0), param.span, value, call));
    if (!is_cleared) starts.push_back(ir::assignment(origin(1), param.span, ir::deref(reference), value));
  }
  function->body.insert(function->body.begin(), starts.begin(), starts.end());
  return function;
}

bool check_joins(Context& context, const KernelDecl& kernel, const TypeList& args) {
  bool is_sound = true;
  const Callees callees = [&](const Instance& instance) -> const ir::Function& {
    const ir::Function& callee = context.instances.declare(instance);
    is_sound &= context.call_graph.complete(callee);
    return callee;
  };
  std::vector<std::unique_ptr<ir::Function>> unused;
  for (std::size_t index = 0; index < kernel.params.size(); ++index) {
    const poly::ParamProperties& kind = properties_of(kernel.params[index]);
    if (!kind.is_joined()) continue;
    const Span span = kernel.function->syntax->params[index].type->span;
    const Type type = joined_type(context, kernel, args, index);
    const bool has_no_items = kind.is_appended() && (size_of(context.machine_types.of(type->args[0], span)) == 0 ||
                                                     (type->args.size() > 1 && type->args[1]->number == 0));
    const std::uint64_t size = has_no_items ? 0 : size_of(context.machine_types.of(type, span));
    if (size != 0 && size <= kMaxJoinedValue) {
      make_joining(context, kernel, args, index, callees, unused);
    } else if (size == 0) {
      context.diagnostics().error(codes::kJoinedSize, span, "`#[{}]` can't take `{}`, which holds no data",
                                  kind.attribute, to_string(type));
    } else {
      context.diagnostics()
          .error(codes::kJoinedSize, span, "`#[{}]` can't take `{}`: its {} bytes are past the limit of {} KiB",
                 kind.attribute, to_string(type), size, kMaxJoinedValue >> 10)
          .note("each cell has a whole value of its own")
          .help("update a buffer of atomics, such as `&[AtomicU32]`");
    }
  }
  return is_sound;
}

}  // namespace polyc::instantiate
