#include "front/instantiate/foreign_arguments.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "base/ir/build.h"
#include "base/ir/derive.h"
#include "base/model/foreign.h"
#include "front/instantiate/context.h"
#include "front/instantiate/tag_checks.h"

namespace polyc::instantiate {
namespace {

using ir::Expr;
using ir::Op;

class TagReader {
 public:
  TagReader(ir::Function& function, const std::unordered_set<Type>& host_types, Context& context)
      : function_(function), host_types_(host_types), context_(context) {}

  void visit(ir::Block& block) {
    for (ir::Stmt& stmt : std::exchange(block, {})) {
      for (ir::Arm& arm : stmt.arms) visit(arm.body);
      if (stmt.kind == ir::StmtKind::Assign && stmt.value().op == Op::Call) read_arguments(stmt, block);
      block.push_back(std::move(stmt));
    }
  }

 private:
  void read_arguments(const ir::Stmt& stmt, ir::Block& out) {
    const Expr& call = stmt.value();
    const ForeignDef* callee = as_foreign(call.function->source.def);
    if (callee == nullptr) return;
    call_ = &stmt;
    added_ = 0;
    const TypeList& params = context_.items().signature(*callee).params;
    for (std::size_t i = 0; i < params.size(); ++i) {
      if (call.operands[i].is_place()) read(call.operands[i], context_.traits().normalize(params[i]->erased), out);
    }
  }

  /// An enum in a foreign signature has no fields.
  void read(const Expr& place, Type source, ir::Block& out) {
    if (!holds_host_enum(source)) return;
    const TypeList parts = context_.machine_types.parts_of(source);
    if (source->is(TypeKind::Ref)) return read(ir::deref(place), parts[0], out);
    if (source->is(TypeKind::Array)) return read_elements(place, parts[0], out);
    const Record& record = *place.type->record;
    if (record.is_enum()) {
      Expr tag = with_source_enum(ir::make(Op::Tag, record.tag, {place}), source);
      const Expr held = temporary(record.tag);
      out.push_back(ir::assignment(next_origin(), call_->span, held, std::move(tag)));
    }
    for (std::size_t i = 0; i < parts.size(); ++i) {
      read(ir::field(record.cases[0].fields[i].type, place, i), parts[i], out);
    }
  }

  void read_elements(const Expr& array, Type element, ir::Block& out) {
    const Type usize = context_.types().usize();
    const Expr length = ir::constant(usize, array.type->length()->number);
    const Expr counter = temporary(usize);
    ir::Stmt loop = {
        ir::StmtKind::For, next_origin(), call_->span, {counter, ir::constant(usize, 0), length}, {ir::Arm()}};
    loop.label = ir::add_label(function_, {.origin = loop.origin});
    read(ir::make(Op::Index, array.type->element(), {array, counter}), element, loop.arms[0].body);
    out.push_back(std::move(loop));
  }

  bool holds_host_enum(Type source) const {
    // Every cell would read a whole table for one lookup in it.
    if (source->is(TypeKind::Slice)) return false;
    if (source->is(TypeKind::Adt) && source->def->as<AdtDef>()->is_enum) return host_types_.contains(source);
    return std::ranges::any_of(context_.machine_types.parts_of(source),
                               [&](Type part) { return holds_host_enum(part); });
  }

  ir::Origin next_origin() { return ir::derive(call_->origin, ir::Addition::TagCheck, ++added_); }

  Expr temporary(Type type) {
    return ir::local(function_, ir::add_local(function_, {.type = type, .origin = next_origin(), .span = call_->span}));
  }

  ir::Function& function_;
  const std::unordered_set<Type>& host_types_;
  Context& context_;
  const ir::Stmt* call_ = nullptr;
  std::uint32_t added_ = 0;
};

}  // namespace

void read_tags_of_foreign_arguments(ir::Function& function, const std::unordered_set<Type>& host_types,
                                    Context& context) {
  TagReader(function, host_types, context).visit(function.body);
}

}  // namespace polyc::instantiate
