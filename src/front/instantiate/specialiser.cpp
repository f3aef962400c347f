#include "front/instantiate/specialiser.h"

#include <utility>

#include "base/ir/build.h"
#include "base/ir/derive.h"
#include "base/ir/queries.h"
#include "front/instantiate/abandoned.h"
#include "front/instantiate/context.h"
#include "front/instantiate/tag_checks.h"

namespace polyc::instantiate {
namespace {

using ir::Expr;
using ir::Op;
using ir::StmtKind;

bool is_constant(const Expr& expr) { return expr.op == Op::Constant || expr.op == Op::Zeroed; }

bool widens(Type from, Type to) {
  return from->is(TypeKind::Adt) && to->is(TypeKind::Adt) && from->def != to->def &&
         from->def->as<AdtDef>()->set == to->def;
}

/// A pattern takes such an enum apart with no test of its tag.
bool has_lone_case(Type type) {
  const AdtDef* adt = type->is(TypeKind::Adt) ? type->def->as<AdtDef>() : nullptr;
  return adt != nullptr && adt->is_enum && adt->cases.size() == 1 && !adt->repr.is_transparent;
}

}  // namespace

void Specialiser::run() {
  concrete_.span = generic_.span;
  concrete_.param_count = generic_.param_count;
  concrete_.labels = generic_.labels;
  concrete_.locals = generic_.locals;
  for (ir::Local& local : concrete_.locals) {
    span_ = local.span == Span{} ? generic_.span : local.span;
    local.type = machine_type(local.type);
  }
  concrete_.body = block(generic_.body);
}

Type Specialiser::source_type(Type generic) {
  if (!generic->has_param && !generic->has_projection) return generic->erased;
  if (const auto known = source_types_.find(generic); known != source_types_.end()) return known->second;
  const Type substituted = context_.types().substitute(generic->erased, concrete_.source.args);
  return source_types_[generic] = context_.traits().normalize(substituted);
}

Type Specialiser::machine_type(Type generic) { return context_.machine_types.of(source_type(generic), span_); }

Instance Specialiser::resolve(const Instance& generic) {
  Instance instance = generic;
  for (Type& arg : instance.args) {
    machine_type(arg);  // An argument that no value has may still grow past the limit.
    arg = source_type(arg);
  }
  return context_.traits().resolve(instance);
}

ir::Block Specialiser::block(const ir::Block& generic) {
  ir::Block concrete;
  ir::Block* outer = std::exchange(output_, &concrete);
  for (const ir::Stmt& stmt : generic) statement(stmt);
  output_ = outer;
  return concrete;
}

void Specialiser::statement(const ir::Stmt& generic) {
  if (generic.kind == StmtKind::Live || generic.kind == StmtKind::Dead) return;
  if (generic.kind == StmtKind::Inspect) {
    // A constant is evaluated though nothing reads it, since that may fail.
    if (generic.subject().op == Op::Item) item(generic.subject(), Use::Place);
    return;
  }
  origin_ = generic.origin;
  span_ = generic.span;
  inserted_count_ = 0;

  ir::Stmt stmt = ir::head_of(generic, {});
  for (const Expr& operand : generic.operands) {
    const bool is_assigned_value = generic.kind == StmtKind::Assign && !stmt.operands.empty();
    stmt.operands.push_back(is_assigned_value ? expr(operand) : flat(expr(operand)));
  }
  if (generic.kind == StmtKind::Assign) {
    const Expr& value = generic.value();
    const Type from = (value.op == Op::Convert ? value.operand() : value).type->erased;
    if (widens(from, generic.target().type)) stmt.value() = with_source_enum(std::move(stmt.value()), from);
  }
  if (generic.kind == StmtKind::Assign && generic.value().type->is(TypeKind::Never)) {
    // Only the source type `!` fits a place of any type.
    if (stmt.target().type != stmt.value().type) stmt.target() = temporary(ir::make(Op::Zeroed, stmt.value().type));
  }
  for (const ir::Arm& arm : generic.arms) {
    ir::Arm concrete;
    for (const Expr& value : arm.values) concrete.values.push_back(expr(value));
    concrete.body = block(arm.body);
    if (generic.kind == StmtKind::Dispatch && concrete.body.size() > 1) {
      // What is left before the call loads constants, so it may run whichever arm does.
      output_->insert(output_->end(), concrete.body.begin(), concrete.body.end() - 1);
      concrete.body.erase(concrete.body.begin(), concrete.body.end() - 1);
    }
    stmt.arms.push_back(std::move(concrete));
  }
  output_->push_back(std::move(stmt));
}

Specialiser::Exprs Specialiser::operands(const Expr& generic, std::size_t first) {
  Exprs concrete;
  for (std::size_t i = first; i < generic.operands.size(); ++i) {
    const bool is_place = i == 0 && ir::takes_place(generic);
    concrete.push_back(is_place ? place(expr(generic.operands[i], Use::Place)) : flat(expr(generic.operands[i])));
  }
  return concrete;
}

Expr Specialiser::expr(const Expr& generic, Use use) {
  Expr concrete;
  switch (generic.op) {
    case Op::Move:
    case Op::Convert: return expr(generic.operand(), use);
    case Op::Item: concrete = item(generic, use); break;
    case Op::ConstArg:
      concrete = ir::constant(machine_type(generic.type), source_type(generic.instance->args[0])->number);
      break;
    case Op::Call: concrete = call(resolve(*generic.instance), operands(generic), machine_type(generic.type)); break;
    case Op::Invoke: concrete = invoke(generic); break;
    default:
      concrete = ir::make(generic.op, machine_type(generic.type), operands(generic));
      concrete.payload = generic.concrete_payload();
      concrete.text = generic.text;
  }
  if (generic.op == Op::Length && concrete.operand().type->is(TypeKind::Array)) {
    concrete = ir::constant(concrete.type, concrete.operand().type->length()->number);
  }
  if (generic.op == Op::Field && has_lone_case(generic.base().type)) {
    concrete.base() = with_source_enum(std::move(concrete.base()), source_type(generic.base().type));
  }
  if (generic.op == Op::Tag) {
    const Type source = source_type(generic.operand().type);
    const AdtDef& adt = *source->def->as<AdtDef>();
    concrete = adt.repr.is_transparent ? ir::constant(concrete.type, context_.items().discriminant(*adt.cases[0]))
                                       : with_source_enum(std::move(concrete), source);
  }
  concrete.span = generic.span;
  return concrete;
}

Expr Specialiser::item(const Expr& generic, Use use) {
  const bool is_promoted = generic.function != nullptr;
  const Instance instance = is_promoted ? concrete_.source : resolve(*generic.instance);
  const Span used_at = generic.span == Span{} ? span_ : generic.span;
  const ir::Global* table = context_.constants.evaluate(instance, generic.function, used_at);
  if (table == nullptr) throw Abandoned();

  const auto storage = [](const ir::Global& global) {
    return Expr{.op = Op::Global, .type = global.type, .global = &global};
  };
  const Type type = table->type;
  if (use == Use::Place) return storage(*table);
  if (type->is_scalar()) {
    Expr scalar = ir::constant(type, table->value.bits);
    if (!is_promoted && !instance.def->is_library && !instance.def->name.empty()) scalar.text = table->name;
    return scalar;
  }
  if (size_of(type) == 0) return ir::make(Op::Zeroed, type);
  if (type->is(TypeKind::Record) && type->record->is_enum() && table->value.parts.empty()) {
    return ir::aggregate(type, {}, static_cast<std::uint32_t>(table->value.bits));
  }
  if (!type->is(TypeKind::Ref)) return storage(*table);

  // A reference needs no storage beside that of what it points to.
  Types& types = context_.types();
  const Value& pointee = table->value.parts[0];
  const Type held = type->is_slice_ref()
                        ? types.array(type->pointee()->element(), types.value(pointee.parts.size(), types.usize()))
                        : type->pointee();
  const ir::Global& global = context_.constants.intern({table->name, held, pointee});
  Expr reference = ir::make(Op::Ref, types.ref(held, type->is_mutable), {storage(global)});
  return type->is_slice_ref() ? ir::make(Op::Unsize, type, {temporary(std::move(reference))}) : reference;
}

ir::Stmt& Specialiser::insert(StmtKind kind, Exprs operands) {
  const ir::Origin origin = ir::derive(origin_, ir::Addition::Instantiation, inserted_count_++);
  return output_->emplace_back(ir::Stmt{kind, origin, span_, std::move(operands)});
}

Expr Specialiser::temporary(Expr value) {
  ir::Stmt& assignment = insert(StmtKind::Assign, {});
  const ir::LocalId id = ir::add_local(concrete_, {.type = value.type, .origin = assignment.origin, .span = span_});
  assignment.operands = {ir::local(concrete_, id), std::move(value)};
  return assignment.target();
}

Expr Specialiser::flat(Expr value) {
  return value.is_place() || is_constant(value) ? std::move(value) : temporary(std::move(value));
}

Expr Specialiser::atom(Expr value) {
  return value.op == Op::Local || value.op == Op::Constant ? std::move(value) : temporary(std::move(value));
}

Expr Specialiser::place(Expr value) { return value.is_place() ? std::move(value) : temporary(std::move(value)); }

}  // namespace polyc::instantiate
