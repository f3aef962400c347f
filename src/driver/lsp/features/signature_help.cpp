#include "driver/lsp/features/signature_help.h"

#include <algorithm>
#include <set>

#include "driver/lsp/analysis/repair.h"
#include "driver/lsp/features/variant_view.h"
#include "driver/lsp/features/wording.h"
#include "front/syntax/walk.h"

namespace polyc::lsp {
namespace {

/// What a selector tells of its call, before the arguments do.
struct Picks {
  std::set<VariantIndex> variants;
  bool supplies = false;
};

void pick_named(const ast::Expr& expr, const Body& body, Picks& picks) {
  if (!body.nodes.contains(expr.id)) return;
  if (const auto* choice = body[expr.id].as<VariantChoice>()) {
    picks.variants.insert(choice->variant);
    picks.supplies = picks.supplies || expr.is<ast::Call>();
  } else if (!expr.is<ast::Call>() && !expr.is<ast::MethodCall>()) {
    ast::for_each_child(expr, [&](const ast::Expr& child) { pick_named(child, body, picks); });
  }
}

Picks read_selector(Items& items, const ast::Expr* selector, const Body& body, const FnDef& callee) {
  Picks picks;
  const auto* caller = body.owner->as<FnDef>();
  if (selector != nullptr && selector->is<ast::Underscore>() && caller != nullptr && caller->is_poly()) {
    if (const auto own = callee.find_variant(caller->variants[body.variant])) return {{*own}};
  }
  if (selector != nullptr) pick_named(*selector, body, picks);
  if (picks.variants.empty()) {
    for (VariantIndex variant = 0; variant < callee.body_count(); ++variant) picks.variants.insert(variant);
  }
  // Only the selector can supply an argument whose type differs among the variants that it picks.
  const std::size_t first = callee.has_self ? 1 : 0;
  std::set<Type> first_types;
  for (const VariantIndex variant : picks.variants) {
    const TypeList& params = items.signature(callee, variant).params;
    if (first < params.size()) first_types.insert(params[first]->erased);
  }
  picks.supplies = picks.supplies || (selector != nullptr && first_types.size() > 1);
  return picks;
}

class HelpWriter {
 public:
  HelpWriter(Analysis& analysis, const Instance& callee, std::string name) : analysis_(analysis), args_(callee.args) {
    help_.label = std::move(name) + "(";
    help_.doc = documentation({.def = callee.def});
    // What isn't inferred yet keeps its parameter's name.
    for (std::size_t i = 0; i < args_.size(); ++i) {
      if (args_[i]->has_error) args_[i] = callee.def->generics.identity[i];
    }
  }

  void add_param(std::string_view name, Type type, bool is_receiver) {
    if (!help_.label.ends_with('(')) help_.label += ", ";
    const std::size_t begin = help_.label.size();
    help_.label += name.empty() ? show(type) : fmt::format("{}: {}", name, show(type));
    if (!is_receiver) help_.params.emplace_back(begin, help_.label.size());
  }

  CallHelp finish(Type result, std::uint32_t active) && {
    help_.label += result == nullptr || result->is_unit() ? ")" : ") -> " + show(result);
    help_.active = active;
    return std::move(help_);
  }

 private:
  std::string show(Type type) { return to_string(analysis_.items().types().substitute(type->erased, args_)); }

  Analysis& analysis_;
  TypeList args_;
  CallHelp help_;
};

void help_with_function(Analysis& analysis, const Body& body, const ast::Expr& call, const Instance& callee,
                        std::uint32_t argument, std::vector<CallHelp>& found) {
  const FnDef& function = *callee.def->as<FnDef>();
  const auto* method = call.as<ast::MethodCall>();
  const ast::Expr* selector = method != nullptr ? method->selector : call.as<ast::Call>()->selector;
  const Picks picks = read_selector(analysis.items(), selector, body, function);
  for (const VariantIndex variant : picks.variants) {
    const Signature& signature = analysis.items().signature(function, variant);
    HelpWriter writer(
        analysis, callee,
        function.is_poly() ? fmt::format("{}::[{}]", function.name, function.variants[variant]) : function.name);
    for (std::size_t i = 0; i < signature.params.size(); ++i) {
      const auto* binding =
          function.syntax != nullptr ? function.syntax->params[i].pattern->as<ast::NamePattern>() : nullptr;
      writer.add_param(binding != nullptr ? binding->name.text : "_", signature.params[i], method != nullptr && i == 0);
    }
    found.push_back(std::move(writer).finish(signature.result, argument + (picks.supplies ? 1 : 0)));
  }
}

void help_with_call(Analysis& analysis, const Body& body, const ast::Expr& call, std::uint32_t argument,
                    std::vector<CallHelp>& found) {
  if (!body.nodes.contains(call.id)) return;
  const Instance* callee = body[call.id].as<Instance>();
  if (callee != nullptr && callee->def->kind == DefKind::Fn) {
    help_with_function(analysis, body, call, *callee, argument, found);
  } else if (callee != nullptr) {
    HelpWriter writer(analysis, *callee, callee->def->name);
    for (const Type field : analysis.items().field_types(*callee->def->as<CaseDef>()))
      writer.add_param("", field, false);
    found.push_back(std::move(writer).finish(nullptr, argument));
  } else if (const auto* plain = call.as<ast::Call>()) {
    const Type type = type_of_node(body, plain->callee->id);
    if (type == nullptr || !type->is(TypeKind::Closure)) return;
    const ClosureDef& closure = *type->def->as<ClosureDef>();
    HelpWriter writer(analysis, {&closure, type->args}, std::string(analysis.sources().text(plain->callee->span)));
    for (std::size_t i = 0; i < closure.params.size(); ++i) {
      const Span pattern = closure.expr->as<ast::Closure>()->params[i].pattern->span;
      writer.add_param(analysis.sources().text(pattern), closure.params[i], false);
    }
    found.push_back(std::move(writer).finish(closure.result, argument));
  }
}

}  // namespace

std::vector<CallHelp> signature_help(Workspace& workspace, const std::string& path, std::string_view text,
                                     std::uint32_t offset) {
  const std::optional<OpenCall> open = find_open_call(text, offset);
  const Probe probed = open ? probe(workspace, path, text, open->begin, open->end) : Probe{};
  const Def* owner = probed.analysis ? body_around(*probed.analysis, probed.cursor.file, probed.cursor.begin) : nullptr;
  if (owner == nullptr) return {};

  std::vector<CallHelp> all;
  for (const ast::Expr& expr : probed.analysis->program().exprs) {
    const auto* call = expr.as<ast::Call>();
    const auto* method = expr.as<ast::MethodCall>();
    if (call == nullptr && method == nullptr) continue;
    const auto& args = call != nullptr ? call->args : method->args;
    if (args.size() != 1 || args[0]->span != probed.cursor) continue;
    for (const Body* body : probed.analysis->bodies(*owner))
      help_with_call(*probed.analysis, *body, expr, open->argument, all);
  }
  std::vector<CallHelp> distinct;
  for (CallHelp& each : all) {
    if (std::ranges::count(distinct, each.label, &CallHelp::label) == 0) distinct.push_back(std::move(each));
  }
  return distinct;
}

}  // namespace polyc::lsp
