#include <algorithm>
#include <array>
#include <optional>
#include <utility>
#include <vector>

#include "front/syntax/codes.h"
#include "front/syntax/tree/builder.h"
#include "front/syntax/tree/literals.h"

namespace polyc::syntax {
namespace {

constexpr auto kAbis = std::to_array<std::string_view>({"C", "cdecl", "efiapi", "system", "sysv64", "win64"});

ParseNode find_qualifier(ParseNode function, Tok kind) {
  for (const ParseNode qualifier : function.all(Rule::qualifier)) {
    if (qualifier.has(kind)) return qualifier;
  }
  return {};
}

}  // namespace

Builder::ItemForm Builder::function(ParseNode node, Container container) {
  if (const ParseNode async = find_qualifier(node, Tok::Async)) {
    refuse(async.span(), "`async`").note("a kernel's cells run to their end, with nothing to wait for");
    return ast::Error{};
  }
  if (!check_qualifiers(node, container)) return ast::Error{};
  ast::Function result;
  result.is_const = static_cast<bool>(find_qualifier(node, Tok::Const));
  result.is_unsafe = container == Container::Foreign ? !find_qualifier(node, Tok::Safe)
                                                     : static_cast<bool>(find_qualifier(node, Tok::Unsafe));
  result.abi = abi(find_qualifier(node, Tok::Extern));
  result.generics = generics(node);
  if (!variants(node, result) || !parameters(node[Rule::parameters], result)) return ast::Error{};
  result.result = type(node[Rule::returnType][Rule::type]);
  if (const ParseNode body = node[Rule::block]) {
    // They are the function's own, and so cover its signature.
    inner_attributes(body[Rule::statementList], node.span());
    const bool is_lost = tokens_.is_damaged(body.span().begin) && !tokens_.is_hopeful;
    result.body = is_lost ? add(body.span(), ast::Error{}) : block(body);
  }
  return result;
}

bool Builder::check_qualifiers(ParseNode function, Container container) {
  ParseNode previous;
  for (const ParseNode qualifier : function.all(Rule::qualifier)) {
    const ParseNode keyword = qualifier.first();
    if (find_qualifier(function, keyword.first_token().kind).span() != qualifier.span()) {
      diagnostics_.error(codes::kMalformed, keyword.span(), "`{}` is written twice", keyword.text());
      return false;
    }
    if (keyword.is(Tok::Safe) && container != Container::Foreign) {
      malformed(keyword.span(), "only a function in an `unsafe extern` block can be `safe`");
    }
    if (keyword.is(Tok::Poly)) continue;
    if (previous && (previous.is(Tok::Extern) || keyword.is(Tok::Const))) {
      malformed(keyword.span(), fmt::format("`{}` must come before `{}`", keyword.text(), previous.text()));
    }
    previous = keyword;
  }
  return true;
}

std::string Builder::abi(ParseNode qualifier) {
  const ParseNode written = qualifier[Tok::String];
  if (!written) return qualifier ? "C" : "";
  const std::optional<StringContent> content = decode_string(written.text(), written.span(), diagnostics_);
  if (!content || content->text == "Rust") return "";
  std::string_view family = content->text;
  if (family.ends_with("-unwind")) family = family.substr(0, family.find('-'));
  if (std::ranges::count(kAbis, family) == 0) {
    diagnostics_.error(codes::kUnknownAbi, written.span(), "there is no calling convention {}", written.text())
        .help("leave out `extern`, and mark the function `#[export]` if C++ is to call it");
  }
  return content->text;
}

bool Builder::variants(ParseNode node, ast::Function& function) {
  const ParseNode poly = find_qualifier(node, Tok::Poly);
  const ParseNode list = node[Rule::variants];
  if (!poly && !list) return true;
  if (!list.has(Rule::variant)) {
    diagnostics_
        .error(codes::kMalformed, (list ? list : node[Tok::Name]).span(), "a `poly fn` needs at least one variant")
        .help(fmt::format("list them after its name: `poly fn {}[First, Second](…)`", node[Tok::Name].text()));
    return false;
  }
  if (!poly) {
    const Span keyword = node[Tok::Fn].span();
    diagnostics_.error(codes::kMalformed, list.span(), "only a `poly fn` has variants")
        .fix("make it one", keyword, "poly fn");
    return false;
  }
  function.is_poly = true;
  function.variant_generics = generic_params(poly[Rule::generics]);
  for (const ParseNode variant : list.all(Rule::variant)) {
    ast::GenericArgs args =
        variant.has(Rule::genericArgs) ? generic_args(variant[Rule::genericArgs]) : ast::GenericArgs{};
    if (!args.lifetimes.empty() || !args.bindings.empty()) {
      diagnostics_.error(codes::kMalformed, args.span, "a variant's arguments are types and constants, given in order");
      return false;
    }
    function.variants.push_back({variant.span(), name(variant[Tok::Name]), std::move(args.args)});
  }
  return true;
}

bool Builder::parameters(ParseNode node, ast::Function& function) {
  for (const ParseNode parameter : node.all(Rule::parameter)) {
    const ParseNode target = parameter[Rule::singlePattern];
    if (!target) {
      refuse(parameter.span(), "variadic functions");
      return false;
    }
    std::optional<ast::Param> param = self_parameter(parameter);
    if (param && !function.params.empty()) {
      diagnostics_.error(codes::kMalformed, target.span(), "`self` must be the first parameter");
      return false;
    }
    function.has_self |= param.has_value();
    if (!param && !parameter.has(Rule::type)) {
      diagnostics_.error(codes::kUnexpectedToken, target.span(), "expected `:` and a type after this parameter")
          .help("a parameter is written `name: Type`");
      return false;
    }
    if (!param) param = ast::Param{.pattern = pattern(target), .type = type(parameter[Rule::type])};
    param->span = target.span().to(parameter.span());
    param->attributes = attributes(parameter);
    param->reducer = reducer(parameter);
    function.params.push_back(std::move(*param));
  }
  return true;
}

std::optional<ast::Param> Builder::self_parameter(ParseNode node) {
  const ParseNode whole = node[Rule::singlePattern];
  const ParseNode reference = whole[Rule::referencePattern];
  const ParseNode target = reference ? reference[Rule::singlePattern] : whole;
  const bool is_mutable = !reference && target.has(Tok::SelfValue) && !target.has(Tok::Ref);
  if ((!is_mutable && target.text() != "self") || (reference && node.has(Rule::type))) return std::nullopt;

  const Span span = is_mutable ? target[Tok::SelfValue].span() : target.span();
  ast::Param param{.pattern =
                       add_pattern(target.span(), ast::NamePattern{.name = {"self", span}, .is_mutable = is_mutable})};
  param.type = node.has(Rule::type) ? type(node[Rule::type]) : add_type(span, ast::PathType{path_of({"Self", span})});
  if (reference) {
    param.type =
        add_type(whole.span(), ast::RefType{name(reference[Tok::Lifetime]), reference.has(Tok::Mut), param.type});
  }
  return param;
}

}  // namespace polyc::syntax
