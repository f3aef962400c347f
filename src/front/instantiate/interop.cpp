#include "front/instantiate/interop.h"

#include <cctype>
#include <memory>
#include <string>
#include <unordered_set>
#include <utility>

#include "base/ir/build.h"
#include "base/ir/calls.h"
#include "base/ir/derive.h"
#include "base/model/foreign.h"
#include "front/instantiate/codes.h"
#include "front/instantiate/context.h"
#include "front/syntax/items.h"

namespace polyc::instantiate {
namespace {

/// `look_ahead` gives `LookAheadVariant`.
std::string variant_enum_name(std::string_view function) {
  std::string name;
  for (std::size_t i = 0; i < function.size(); ++i) {
    const bool starts_word = i == 0 || function[i - 1] == '_';
    const auto c = static_cast<unsigned char>(function[i]);
    if (c != '_') name += static_cast<char>(starts_word ? std::toupper(c) : c);
  }
  return name + "Variant";
}

Type add_variant_enum(ir::Module& module, const FnDef& function, Types& types) {
  Record& record = *module.records.emplace_back(std::make_unique<Record>());
  record = {.name = variant_enum_name(function.name),
            .doc = fmt::format("The variants of `{}`.", function.name),
            .tag = types.simple(TypeKind::U8),
            .size = 1};
  for (const std::string& variant : function.variants) record.cases.push_back({variant, record.cases.size()});
  return types.record(record);
}

std::vector<ir::Expr> parameters_from(const ir::Function& function, ir::LocalId first) {
  std::vector<ir::Expr> parameters;
  for (ir::LocalId id = first; id <= function.param_count; ++id) parameters.push_back(ir::local(function, id));
  return parameters;
}

}  // namespace

void define_foreign(Context& context, ir::Function& function) {
  const ForeignDef& declared = *as_foreign(function.source.def);
  const Signature& signature = context.items().signature(declared);
  const ir::Origin origin = {declared.item->id};
  const auto add = [&](std::string name, Type source) {
    const Type type = context.machine_types.of(context.traits().normalize(source->erased), declared.span);
    ir::add_local(function, {.name = std::move(name), .type = type, .origin = origin, .span = declared.span});
  };
  add("", signature.result);
  for (const ast::Param& param : declared.syntax->params) {
    const auto* binding = param.pattern->as<ast::NamePattern>();
    add(binding != nullptr ? binding->name.text : "", signature.params[function.param_count++]);
  }
  function.span = declared.span;
  ir::Expr code = ir::intrinsic(ir::Intrinsic::foreign_code, function.result_type(), parameters_from(function, 1));
  function.body.push_back(ir::assignment(origin, declared.span, ir::local(function, 0), std::move(code)));
}

void check_export(Context& context, const FnDef& exported) {
  const auto report = [&](std::string_view what, Span where, std::string label) {
    context.diagnostics()
        .error(codes::kExportNeedsLaunch, exported.span, "the export `{}` can't {}", exported.name, what)
        .label(where, std::move(label));
  };
  std::unordered_set<const ir::Function*> visited;
  for (VariantIndex variant = 0; variant < exported.body_count(); ++variant) {
    for (const ir::Function* reached :
         ir::callees_first(context.instances.declare({&exported, {}, variant}), visited)) {
      const ForeignDef* foreign = as_foreign(reached->source.def);
      if (foreign != nullptr && foreign->link.language == Language::Rust) {
        return report("reach Rust, since nvcc compiles it", foreign->span, "it reaches this function");
      }
      const ir::Stmt* print = nullptr;
      ir::for_each_stmt(reached->body, [&](const ir::Stmt& stmt) {
        if (stmt.kind == ir::StmtKind::Print) print = &stmt;
      });
      if (print != nullptr) return report("print, since no stream collects its lines", print->span, "it reaches this");
    }
  }
}

const ir::Function& add_selecting_function(ir::Module& module, const std::vector<const ir::Function*>& variants,
                                           Types& types) {
  const ir::Function& model = *variants.front();
  const FnDef& declared = *model.source.def->as<FnDef>();
  const Type selector = add_variant_enum(module, declared, types);
  const Span span = model.span;
  ir::Origin origin = {declared.item->id};
  const auto next_origin = [&] { return ir::Origin{origin.node, ++origin.part}; };

  ir::Function function = {.source = model.source, .name = "select " + model.name, .doc = model.doc, .span = span};
  function.locals.assign(model.locals.begin(), model.locals.begin() + 1 + model.param_count);
  function.locals.insert(function.locals.begin() + 1, {"variant", selector, next_origin(), span});
  function.param_count = model.param_count + 1;
  const auto temporary = [&](Type type) {
    return ir::local(function, ir::add_local(function, {.type = type, .origin = next_origin(), .span = span}));
  };
  const ir::Expr tag = temporary(selector->record->tag);
  const ir::Expr chosen = temporary(types.simple(TypeKind::Variant));

  ir::Stmt check = {ir::StmtKind::Check, next_origin(), span, {tag}, {ir::Arm()}};
  check.check = ir::CheckKind::Tag;
  ir::Stmt choice = {ir::StmtKind::Switch, next_origin(), span, {tag}};
  ir::Stmt dispatch = {ir::StmtKind::Dispatch, next_origin(), span, {chosen}};
  const ir::Origin call_origin = next_origin();
  for (std::size_t i = 0; i < variants.size(); ++i) {
    const ir::Expr number = ir::constant(tag.type, i);
    const ir::Expr name = ir::text_constant(chosen.type, declared.variants[i]);
    ir::Expr call = ir::make(ir::Op::Call, function.result_type(), parameters_from(function, 2));
    call.function = variants[i];
    check.arms[0].values.push_back(number);
    choice.arms.push_back({{number}, {ir::assignment(next_origin(), span, chosen, name)}});
    dispatch.arms.push_back({{name}, {ir::assignment(call_origin, span, ir::local(function, 0), std::move(call))}});
  }
  choice.arms.back().values.clear();
  function.body = {ir::assignment(next_origin(), span, tag, ir::make(ir::Op::Tag, tag.type, {ir::local(function, 1)})),
                   std::move(check), std::move(choice), std::move(dispatch)};
  return *module.functions.emplace_back(std::make_unique<ir::Function>(std::move(function)));
}

}  // namespace polyc::instantiate
