#include "middle/merge/frame.h"

#include <algorithm>
#include <cctype>
#include <cstddef>
#include <map>
#include <string>
#include <tuple>
#include <utility>

#include "base/ir/build.h"
#include "base/model/record.h"

namespace polyc::middle::merge {
namespace {

using ir::Expr;
using ir::LocalId;
using ir::Op;

std::string snake_case(const std::string& name) {
  std::string snake;
  for (std::size_t i = 0; i < name.size(); ++i) {
    const auto letter = static_cast<unsigned char>(name[i]);
    if (i > 0 && std::isupper(letter) != 0 && std::islower(static_cast<unsigned char>(name[i - 1])) != 0) snake += '_';
    snake += static_cast<char>(std::tolower(letter));
  }
  return snake;
}

std::string short_name(Type type) {
  if (type->is(TypeKind::Record)) return type->record->name.empty() ? "tuple" : type->record->name;
  if (type->is(TypeKind::Array)) return short_name(type->element()) + "x" + std::to_string(type->length()->number);
  return type->args.empty() ? to_string(type) : short_name(type->args[0]);
}

/// Shared between two guards, such a statement would keep them from becoming one.
bool does_nothing(const ir::Stmt& stmt) {
  if (stmt.kind != ir::StmtKind::Assign || size_of(stmt.target().type) != 0) return false;
  return stmt.value().op != Op::Call && stmt.value().op != Op::Intrinsic;
}

void drop_idle_statements(ir::Block& block) {
  std::erase_if(block, does_nothing);
  for (ir::Stmt& stmt : block) {
    for (ir::Arm& arm : stmt.arms) drop_idle_statements(arm.body);
  }
}

class FrameSharer {
 public:
  FrameSharer(std::span<const Param> params, ir::Function& merged) : merged_(merged) {
    for (std::size_t i = 0; i < params.size(); ++i) {
      param_locals_[{params[i].position, params[i].type->id}] = static_cast<LocalId>(ir::kTagLocal + 1 + i);
    }
  }

  VariantBody add(const Member& member) {
    const std::vector<Expr> places = map_locals(member);
    const std::vector<ir::LabelId> labels = map_labels(*member.function);
    VariantBody variant = {member.variant, member.function->body};
    drop_idle_statements(variant.body);
    ir::for_each_stmt(variant.body, [&](ir::Stmt& stmt) {
      if (ir::has_label(stmt)) stmt.label = labels[stmt.label];
    });
    ir::for_each_expr_in(variant.body, [&](Expr& expr) {
      if (expr.op != Op::Local) return;
      const Span span = expr.span;
      expr = places[expr.local_id()];
      expr.span = span;
    });
    return variant;
  }

  /// One variable that has several types becomes `state_byte` in the variant `Byte`, or `state_f32` where several share
  /// it.
  void name_namesakes() {
    for (const auto& [variable, locals] : users_) {
      if (locals.size() < 2) continue;
      for (const auto& [id, variants] : locals) {
        ir::Local& local = merged_.locals[id];
        local.name += "_" + snake_case(variants.size() == 1 ? variants[0] : short_name(local.type));
      }
    }
  }

 private:
  std::vector<Expr> map_locals(const Member& member) {
    const ir::Function& function = *member.function;
    std::map<std::pair<ir::Origin, std::uint32_t>, std::size_t> repeats;
    std::vector<Expr> places;
    for (LocalId id = 0; id < function.locals.size(); ++id) {
      const ir::Local& local = function.locals[id];
      if (id == 0) {
        if (std::optional<Expr> result = own_result(ir::local(merged_, 0), local.type)) {
          places.push_back(std::move(*result));
          continue;
        }
      }
      LocalId shared = 0;
      if (const auto param = param_locals_.find({id - 1, local.type->id}); param != param_locals_.end()) {
        shared = param->second;
      } else {
        const std::pair key = {local.origin, local.type->id};
        const auto [known, is_new] = locals_.try_emplace({key, repeats[key]++});
        if (is_new) known->second = ir::add_local(merged_, local);
        shared = known->second;
      }
      merged_.locals[shared].is_mutable |= local.is_mutable;
      if (!local.name.empty() && size_of(local.type) != 0) {
        users_[{local.origin, local.name}][shared].push_back(member.variant);
      }
      places.push_back(ir::local(merged_, shared));
    }
    return places;
  }

  std::vector<ir::LabelId> map_labels(const ir::Function& function) {
    std::map<ir::Origin, std::size_t> repeats;
    std::vector<ir::LabelId> labels;
    for (const ir::Label& label : function.labels) {
      const auto [known, is_new] = labels_.try_emplace({label.origin, repeats[label.origin]++});
      if (is_new) known->second = ir::add_label(merged_, label);
      labels.push_back(known->second);
    }
    return labels;
  }

  ir::Function& merged_;
  /// By position and type.
  std::map<std::pair<std::uint32_t, std::uint32_t>, LocalId> param_locals_;
  /// By origin and type, and then by how many of those a member has had before.
  std::map<std::pair<std::pair<ir::Origin, std::uint32_t>, std::size_t>, LocalId> locals_;
  std::map<std::pair<ir::Origin, std::size_t>, ir::LabelId> labels_;
  /// For each variable in the source, its locals, with the variants that use each.
  std::map<std::pair<ir::Origin, std::string>, std::map<LocalId, std::vector<std::string>>> users_;
};

}  // namespace

std::vector<VariantBody> share_frame(const Family& family, std::span<const Param> params, ir::Function& merged) {
  FrameSharer sharer(params, merged);
  std::vector<VariantBody> variants;
  for (const Member& member : family) variants.push_back(sharer.add(member));
  sharer.name_namesakes();
  return variants;
}

std::uint64_t size_of_large_locals(const ir::Function& function) {
  std::uint64_t total = 0;
  for (const ir::Local& local : function.locals) {
    if (const std::uint64_t size = size_of(local.type); size >= kLargeLocal) total += size;
  }
  return total;
}

std::optional<Expr> own_result(const Expr& whole, Type own) {
  if (whole.type == own) return whole;
  if (size_of(own) == 0) return std::nullopt;
  const std::vector<RecordField>& fields = whole.type->record->cases[0].fields;
  return ir::field(own, whole, std::ranges::find(fields, own, &RecordField::type) - fields.begin());
}

}  // namespace polyc::middle::merge
