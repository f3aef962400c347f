#include "back/emit/joins.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdint>

namespace polyc::emit {
namespace {

std::string_view pick_of(const ir::KernelParam& param) {
  if (!param.element->is_number() || size_of(param.element) < sizeof(std::uint32_t)) return "";
  return param.kind == ParamKind::Min ? ", Pick::Least" : (param.kind == ParamKind::Max ? ", Pick::Greatest" : "");
}

}  // namespace

std::string JoinPrinter::add(const ir::KernelParam& param, std::size_t index,
                             const std::map<poly::Slot, std::string>& slots, const std::string& cell) {
  const std::string& name = slots.at(poly::Slot::Pointer);
  joined_.push_back({&param, index, slots, names_.claim(name + "_join"), names_.claim(name + "_values")});
  return fmt::format("{}.at({})", joined_.back().object, cell);
}

std::string JoinPrinter::value_type(const Joined& joined) const {
  return unit_.code.storage_name(joined.param->joining.value().value);
}

std::string JoinPrinter::lambda_for(const ir::Function& function, const std::string& launch, bool takes_cell) const {
  Namer own(Namer::Kind::Device, &names_);
  const Callee& callee = unit_.code.callee(function);
  std::vector<std::string> params;
  std::vector<std::string> passed;
  const std::string cell = own.claim("at");
  if (takes_cell) params.push_back(callee.takes_context ? "usize " + cell : "usize");
  if (callee.takes_context) passed.push_back(fmt::format("{}.context({})", launch, takes_cell ? cell : "0"));
  for (ir::LocalId id = 1; id <= function.param_count; ++id) {
    passed.push_back(own.claim(function.locals[id].name));
    params.push_back(fmt::format("{} {}", unit_.code.type_name(function.locals[id].type), passed.back()));
  }
  // In memory, a `bool` has a type of its own.
  const bool is_bool = function.result_type()->is(TypeKind::Bool);
  return fmt::format("[&]({}){} {{ return {}::{}({}); }}", fmt::join(params, ", "), is_bool ? " -> Bool" : "",
                     unit_.program_namespace, callee.instance(), fmt::join(passed, ", "));
}

void JoinPrinter::declare(const std::string& launch, std::string_view qualifier) {
  for (const Joined& joined : joined_) {
    const ir::Joining& joining = joined.param->joining.value();
    const poly::ParamProperties& kind = properties_of(joined.param->kind);
    std::vector<std::string> parts;
    for (const poly::Slot slot : kind.slots) parts.push_back(joined.slots.at(slot));
    std::string maker;
    if (kind.is_appended()) {
      maker = fmt::format("appending<{}, /*most=*/{}>", value_type(joined), joining.most_items);
      parts.insert(parts.end(), {lambda_for(*joining.count, launch, false), lambda_for(*joining.item, launch, false),
                                 lambda_for(*joining.check_room, launch, true)});
    } else {
      maker = fmt::format("reduction</*can_fault=*/{}{}>", unit_.code.callee(*joining.op).takes_context,
                          pick_of(*joined.param));
      parts.insert(parts.end(), {lambda_for(*joining.start, launch, true), lambda_for(*joining.op, launch, true)});
    }
    out_.line(wrap_list(out_, fmt::format("{}auto {} = {}(", qualifier, joined.object, maker), parts, ");"));
  }
}

std::string JoinPrinter::all() const {
  std::vector<std::string> objects;
  objects.reserve(joined_.size());
  for (const Joined& joined : joined_) objects.push_back(joined.object);
  return fmt::to_string(fmt::join(objects, ", "));
}

void JoinPrinter::print_head_on_gpu(const ir::Kernel& kernel, const std::string& launch) {
  declare(launch, "const ");
  out_.line(fmt::format("if ({0}.pass >= Pass::Pack) return join_launch</*block=*/{1}, /*in_blocks=*/{2}>({0}, {3});",
                        launch, kernel.plan.block, kernel.entry.value().joins_in_block, all()));
}

void JoinPrinter::pass_own_values(std::vector<std::string>& params, std::vector<std::string>& arguments) {
  for (const Joined& joined : joined_) {
    arguments[joined.index] = joined.slots.at(poly::Slot::Pointer);
    params.push_back(fmt::format("{}* {}", value_type(joined), arguments[joined.index]));
  }
}

void JoinPrinter::print_tile(const ir::Kernel& kernel, const std::string& layout, const std::string& launch,
                             std::vector<std::string> passed) {
  const std::string tile = names_.claim("tile");
  out_.line(fmt::format("JoinedTile<{}, /*block=*/{}, /*cells=*/{}, /*stage=*/{}> {}({});", layout, kernel.plan.block,
                        kernel.plan.cells, kernel.entry.value().stage_bytes, tile, launch));
  out_.line(fmt::format("if ({}.is_idle()) return;", tile));
  for (const Joined& joined : joined_) {
    out_.line(fmt::format("auto {} = joins::hold<{}>({});", joined.values, kernel.plan.cells, joined.object));
    passed.push_back("&" + joined.values);
  }
  out_.line(wrap_list(out_, tile + ".run(", passed, ");"));
  for (const Joined& joined : joined_) out_.line(fmt::format("{}.join({});", tile, joined.values));
}

std::string JoinPrinter::open_stretches(const std::string& launch, const std::string& cell,
                                        std::vector<std::string>& arguments) {
  stretch_ = names_.claim("stretch");
  out_.line(fmt::format("if ({0}.pass != Pass::Run) finish_joins({0}, {1});", launch, all()));
  out_.open(fmt::format("for (JoinedStretch {0}({1}, {2}); {0}.has_cells(); {0}.advance())", stretch_, launch, all()));
  for (const Joined& joined : joined_) {
    out_.line(fmt::format("{} {}[decltype({})::kLength];", value_type(joined), joined.values, stretch_));
    arguments[joined.index] = fmt::format("{} + ({} - {}.launch.first)", joined.values, cell, stretch_);
  }
  return stretch_ + ".launch";
}

void JoinPrinter::close_stretches(const std::string& layout, const std::vector<std::string>& per_cell) {
  for (const std::string& name : per_cell)
    out_.line(fmt::format("{}.template prefetch<{}>({});", stretch_, layout, name));
  for (const Joined& joined : joined_) {
    out_.line(fmt::format("{}.join({}, {});", stretch_, joined.object, joined.values));
  }
  out_.close();
}

}  // namespace polyc::emit
