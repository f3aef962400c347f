#include "front/instantiate/own_grids.h"

#include <algorithm>
#include <utility>

#include "base/ir/build.h"
#include "base/ir/derive.h"
#include "base/model/record.h"

namespace polyc::instantiate {
namespace {

Type type_of_field(Type whole, std::size_t index) {
  return behind_reference(whole)->record->cases[0].fields[index].type;
}

bool refers_to_grid(const ir::KernelParam& param, Type type) {
  for (std::size_t i = 0; i < param.fields.size(); ++i) {
    if (refers_to_grid(param.fields[i], type_of_field(type, i))) return true;
  }
  return param.axes != 0 && type->is(TypeKind::Ref);
}

class GridCopier {
 public:
  GridCopier(ir::Function& function, ir::LocalId id, ir::Block& out)
      : function_(function), param_(function.locals[id]), origin_(param_.origin), out_(out) {}

  void copy(const ir::KernelParam& param, const ir::Expr& place) {
    if (!refers_to_grid(param, place.type)) return;
    if (!place.type->is(TypeKind::Ref)) return copy_fields(param, place);
    const Type type = place.type->pointee();
    const ir::Expr own = ir::local(type, ir::add_local(function_, {param.name, type, next_origin(), param_.span}));
    assign(own, ir::deref(place));
    copy_fields(param, own);
    assign(place, ir::make(ir::Op::Ref, place.type, {own}));
  }

 private:
  void copy_fields(const ir::KernelParam& param, const ir::Expr& whole) {
    for (std::size_t i = 0; i < param.fields.size(); ++i) {
      copy(param.fields[i], ir::field(type_of_field(whole.type, i), whole, i));
    }
  }

  ir::Origin next_origin() { return origin_ = ir::derive(origin_, ir::Addition::Instantiation); }

  void assign(ir::Expr place, ir::Expr value) {
    out_.push_back(ir::assignment(next_origin(), param_.span, std::move(place), std::move(value)));
  }

  ir::Function& function_;
  const ir::Local param_;
  ir::Origin origin_;
  ir::Block& out_;
};

}  // namespace

std::unique_ptr<ir::Function> with_own_grids(const ir::Kernel& kernel) {
  std::unique_ptr<ir::Function> function;
  ir::Block copies;
  for (ir::LocalId id = 1; id <= kernel.params.size(); ++id) {
    const ir::KernelParam& param = kernel.params[id - 1];
    const Type type = kernel.function->locals[id].type;
    if ((param.axes != 0 && !type->is_mutable) || !refers_to_grid(param, type)) continue;
    if (function == nullptr) function = std::make_unique<ir::Function>(*kernel.function);
    GridCopier(*function, id, copies).copy(param, ir::local(type, id));
  }
  if (function != nullptr) function->body.insert(function->body.begin(), copies.begin(), copies.end());
  return function;
}

}  // namespace polyc::instantiate
