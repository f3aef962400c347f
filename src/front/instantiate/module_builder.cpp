#include "front/instantiate/module_builder.h"

#include <algorithm>
#include <iterator>
#include <memory>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "base/ir/build.h"
#include "base/ir/calls.h"
#include "base/model/foreign.h"
#include "base/support/internal_error.h"
#include "front/check/well_formed/param_tree.h"
#include "front/declare/attributes.h"
#include "front/instantiate/context.h"
#include "front/instantiate/foreign_arguments.h"
#include "front/instantiate/interop.h"
#include "front/instantiate/joins.h"
#include "front/instantiate/own_grids.h"
#include "front/instantiate/tag_checks.h"
#include "front/syntax/items.h"

namespace polyc::instantiate {
namespace {

using ir::Expr;
using ir::Op;
using well_formed::ParamTree;

std::vector<std::string> path_of(const Def& def) {
  std::vector<std::string> path;
  for (const Def* part = &def; part->parent != nullptr; part = part->parent) {
    if (!part->name.empty()) path.push_back(part->name);
  }
  std::ranges::reverse(path);
  return path;
}

ir::KernelParam to_param(const ParamTree& tree, const std::string& name, MachineTypes& types, Span span) {
  ir::KernelParam param = {name + tree.path, tree.kind};
  param.axes = static_cast<std::uint32_t>(axes_of(tree.kind, tree.type));
  if (const Type data = data_of(tree.kind, tree.type)) {
    param.element = types.of(data, span);
    param.host_element = types.for_host(data, span);
  } else if (tree.kind == ParamKind::Struct) {
    param.host_element = types.for_host(behind_reference(tree.type), span);
  }
  for (const ParamTree& field : tree.fields) param.fields.push_back(to_param(field, name, types, span));
  return param;
}

class ModuleBuilder {
 public:
  explicit ModuleBuilder(Context& context) : context_(context) {
    for (const KernelDecl& kernel : context.items().kernels()) {
      for (const TypeList& args : kernel.overloads) {
        for (const ParamTree& tree : well_formed::param_trees(kernel, args, context.traits())) {
          tree.for_each_leaf([&](const ParamTree& leaf) {
            if (const Type type = data_of(leaf.kind, leaf.type)) note_host_type(type, kernel.function->span);
          });
        }
      }
    }
    for (const Def* def : context.items().defs()) {
      if (as_foreign(def) == nullptr) continue;
      for (const Type type : result_and_params(*as_foreign(def))) note_parts(type, def->span, checked_types_);
    }
  }

  void add_kernel(const KernelDecl& declared, const TypeList& args, const KernelOptions& defaults) {
    const FnDef& source = *declared.function;
    const ir::Function& function = add_root({&source, args});
    const KernelOptions asked = declared.options.over(defaults);
    const auto is_unchecked = [](ParamKind kind) { return properties_of(kind).is_unchecked(); };
    ir::Kernel kernel = {.path = path_of(source),
                         .doc = function.doc,
                         .asked = asked,
                         .fp = asked.fp.value_or(FloatMode::Strict),
                         .is_unchecked = source.is_unsafe || std::ranges::any_of(declared.params, is_unchecked),
                         .function = &function};
    for (const Type arg : args) kernel.type_args.push_back(context_.machine_types.for_host(arg, source.span));
    kernel.params = kernel_params(context_, declared, args);
    for (std::size_t i = 0; i < kernel.params.size(); ++i) {
      ir::KernelParam& param = kernel.params[i];
      if (properties_of(param.kind).is_joined()) param.joining = add_joining(declared, args, i);
    }
    if (auto copying = with_own_grids(kernel))
      kernel.function = module_.functions.emplace_back(std::move(copying)).get();
    if (kernel.has_joins()) kernel.function = module_.functions.emplace_back(with_starting_values(kernel)).get();
    module_.kernels.push_back(std::move(kernel));
  }

  void add_test(const TestDecl& test, const KernelOptions& defaults) {
    // A test is one cell, so only the bodies differ by schedule.
    Schedule bodies = defaults.schedule.value_or(Schedule::Auto);
    if (bodies == Schedule::Regroup || bodies == Schedule::Pool) bodies = defaults.bodies.value_or(Schedule::Split);
    if (bodies == Schedule::Auto || bodies == Schedule::Refill) bodies = defaults.bodies.value_or(Schedule::Merged);
    std::string expected = declare::expected_panic(test.function->item->attributes).value_or("");
    module_.tests.push_back({qualified_name(*test.function), test.should_panic, std::move(expected), bodies,
                             defaults.fp.value_or(FloatMode::Strict), &add_root({test.function})});
  }

  void add_exports(const KernelOptions& defaults) {
    module_.linkage = ir::Linkage::Exported;
    std::vector<const FnDef*> exported;
    for (const Def* def : context_.items().defs()) {
      if (def->kind != DefKind::Fn || def->item == nullptr || !declare::is_exported(*def->item)) continue;
      exported.push_back(def->as<FnDef>());
      for (const Type type : result_and_params(*exported.back())) note_host_type(type, def->span);
    }
    for (const FnDef* function : exported) add_export(*function, defaults);
  }

  void add_plain_functions() {
    for (const Def* def : context_.items().defs()) {
      const auto* function = def->as<FnDef>();
      if (function == nullptr || def->is_library || !def->generics.params.empty()) continue;
      if (function->syntax == nullptr || function->syntax->body == nullptr) continue;
      for (VariantIndex variant = 0; variant < function->body_count(); ++variant) add_root({def, {}, variant});
    }
  }

  ir::Module finish() { return std::move(module_); }

 private:
  TypeList result_and_params(const FnDef& function) const {
    const Signature& signature = context_.items().signature(function);
    TypeList types = signature.params;
    types.insert(types.begin(), signature.result);
    for (Type& type : types) type = context_.traits().normalize(type->erased);
    return types;
  }

  ir::Joining add_joining(const KernelDecl& kernel, const TypeList& args, std::size_t index) {
    std::vector<std::unique_ptr<ir::Function>> made;
    const Callees callees = [&](const Instance& callee) -> const ir::Function& { return add_root(callee); };
    const ir::Joining joining = make_joining(context_, kernel, args, index, callees, made);
    std::ranges::move(made, std::back_inserter(module_.functions));
    return joining;
  }

  void add_export(const FnDef& source, const KernelOptions& defaults) {
    std::vector<const ir::Function*> variants;
    for (VariantIndex variant = 0; variant < source.body_count(); ++variant) {
      variants.push_back(&add_root({&source, {}, variant}));
    }
    ir::Export exported = {.path = path_of(source),
                           .host_types = result_and_params(source),
                           .bodies = defaults.schedule == Schedule::Split ? Schedule::Split : Schedule::Merged,
                           .fp = defaults.fp.value_or(FloatMode::Strict),
                           .function = variants.front()};
    for (Type& type : exported.host_types) type = context_.machine_types.for_host(type, source.span);
    if (source.is_poly()) {
      exported.function = &add_selecting_function(module_, variants, context_.types());
      exported.host_types.insert(exported.host_types.begin() + 1, exported.function->locals[1].type);
    }
    module_.exports.push_back(std::move(exported));
  }

  void note_host_type(Type type, Span used_at) {
    note_parts(type, used_at, host_types_);
    note_parts(type, used_at, checked_types_);
  }

  void note_parts(Type type, Span used_at, std::unordered_set<Type>& noted) {
    if (!noted.insert(type).second) return;
    context_.machine_types.of(type, used_at);
    for (const Type part : context_.machine_types.parts_of(type)) note_parts(part, used_at, noted);
  }

  const ir::Function& add_root(const Instance& instance) {
    const ir::Function& root = context_.instances.declare(instance);
    ensure(context_.call_graph.complete(root), "a function has no body, though the program has no errors");
    for (const ir::Function* function : ir::callees_first(root, visited_)) add_function(*function);
    return *functions_.at(&root);
  }

  void add_function(const ir::Function& original) {
    ir::Function& copy = *module_.functions.emplace_back(std::make_unique<ir::Function>(original));
    functions_[&original] = &copy;
    read_tags_of_foreign_arguments(copy, host_types_, context_);
    add_tag_checks(copy, checked_types_, context_.items());
    ir::for_each_expr_in(copy.body, [&](Expr& expr) {
      expr.instance = nullptr;
      if (expr.op == Op::Call) expr.function = functions_.at(expr.function);
      if (expr.op != Op::Global) return;
      const ir::Global*& owned = globals_[expr.global];
      if (owned == nullptr) owned = module_.globals.emplace_back(std::make_unique<ir::Global>(*expr.global)).get();
      expr.global = owned;
    });
  }

  Context& context_;
  ir::Module module_;
  std::unordered_set<Type> host_types_;     ///< What kernels and exports share with the host, and all its parts.
  std::unordered_set<Type> checked_types_;  ///< Those, and what is shared with foreign functions.
  std::unordered_set<const ir::Function*> visited_;
  std::unordered_map<const ir::Function*, const ir::Function*> functions_;
  std::unordered_map<const ir::Global*, const ir::Global*> globals_;
};

}  // namespace

std::vector<ir::KernelParam> kernel_params(Context& context, const KernelDecl& kernel, const TypeList& args) {
  const ir::Function& function = context.instances.declare({kernel.function, args});
  std::vector<ir::KernelParam> params;
  for (const ParamTree& tree : well_formed::param_trees(kernel, args, context.traits())) {
    params.push_back(to_param(tree, param_name(function, params.size()), context.machine_types, kernel.function->span));
  }
  return params;
}

ir::Module build_module(Context& context, Instantiator::Roots roots, const KernelOptions& defaults) {
  ModuleBuilder builder(context);
  if (roots == Instantiator::Roots::Tests) {
    for (const TestDecl& test : context.items().tests()) builder.add_test(test, defaults);
  } else if (roots == Instantiator::Roots::Exports) {
    builder.add_exports(defaults);
  } else {
    for (const KernelDecl& kernel : context.items().kernels()) {
      for (const TypeList& args : kernel.overloads) builder.add_kernel(kernel, args, defaults);
    }
  }
  if (roots == Instantiator::Roots::Functions) builder.add_plain_functions();
  return builder.finish();
}

}  // namespace polyc::instantiate
