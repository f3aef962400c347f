// Lists the fields of every part of the syntax tree, once, for code that treats all parts alike.
#pragma once

#include <concepts>
#include <string_view>
#include <tuple>
#include <type_traits>

#include "front/syntax/items.h"

namespace polyc::ast {

/// Has the type's `name`, its fields' `names` joined by ", ", and `tie`, which gives references to them in that order.
template <typename Part>
struct FieldsOf;

// The structured binding stops compiling when a type gains or loses a field.
#define POLYC_FIELDS(Part, ...)                                        \
  template <>                                                          \
  struct FieldsOf<Part> {                                              \
    static constexpr std::string_view name = #Part;                    \
    static constexpr std::string_view names{__VA_OPT__(#__VA_ARGS__)}; \
    static auto tie([[maybe_unused]] auto& part) {                     \
      __VA_OPT__(auto& [__VA_ARGS__] = part;)                          \
      return std::tie(__VA_ARGS__);                                    \
    }                                                                  \
  }

POLYC_FIELDS(Name, text, span);
POLYC_FIELDS(Error);
POLYC_FIELDS(GenericArg, type, value);
POLYC_FIELDS(AssocBinding, name, type);
POLYC_FIELDS(GenericArgs, span, lifetimes, args, bindings, is_parenthesized);
POLYC_FIELDS(PathSegment, name, args);
POLYC_FIELDS(Path, span, self_type, trait_segments, is_global, segments);
POLYC_FIELDS(Bound, span, trait, lifetime, for_lifetimes, is_relaxed);
POLYC_FIELDS(PathType, path);
POLYC_FIELDS(RefType, lifetime, is_mutable, pointee);
POLYC_FIELDS(TupleType, elements);
POLYC_FIELDS(ArrayType, element, length);
POLYC_FIELDS(SliceType, element);
POLYC_FIELDS(NeverType);
POLYC_FIELDS(InferType);
POLYC_FIELDS(ImplType, bounds);
POLYC_FIELDS(WildcardPattern);
POLYC_FIELDS(RestPattern);
POLYC_FIELDS(NamePattern, name, is_ref, is_mutable, subpattern);
POLYC_FIELDS(LiteralPattern, value);
POLYC_FIELDS(RangePattern, low, high, is_inclusive);
POLYC_FIELDS(PathPattern, path);
POLYC_FIELDS(RefPattern, is_mutable, pointee);
POLYC_FIELDS(TuplePattern, elements);
POLYC_FIELDS(TupleStructPattern, path, elements);
POLYC_FIELDS(FieldPattern, name, pattern);
POLYC_FIELDS(StructPattern, path, fields, has_rest);
POLYC_FIELDS(SlicePattern, elements, is_byte_string);
POLYC_FIELDS(OrPattern, alternatives);
POLYC_FIELDS(BoolLiteral, value);
POLYC_FIELDS(IntLiteral, value, suffix);
POLYC_FIELDS(FloatLiteral, digits, suffix);
POLYC_FIELDS(StringLiteral, text);
POLYC_FIELDS(PathExpr, path);
POLYC_FIELDS(Underscore);
POLYC_FIELDS(Paren, inner);
POLYC_FIELDS(Unary, op, operand);
POLYC_FIELDS(Borrow, is_mutable, operand);
POLYC_FIELDS(Binary, op, op_span, left, right);
POLYC_FIELDS(Assign, target, value);
POLYC_FIELDS(CompoundAssign, op, op_span, target, value);
POLYC_FIELDS(Cast, operand, type);
POLYC_FIELDS(Call, callee, selector, args);
POLYC_FIELDS(MethodCall, receiver, method, selector, args);
POLYC_FIELDS(Field, base, name);
POLYC_FIELDS(Index, base, index);
POLYC_FIELDS(Range, low, high, is_inclusive);
POLYC_FIELDS(Tuple, elements);
POLYC_FIELDS(Array, elements);
POLYC_FIELDS(Repeat, element, length);
POLYC_FIELDS(FieldInit, name, value);
POLYC_FIELDS(StructLiteral, path, fields, base);
POLYC_FIELDS(Try, operand);
POLYC_FIELDS(Stmt, id, span, pattern, type, value, otherwise, has_semicolon);
POLYC_FIELDS(Block, label, is_unsafe, items, stmts, tail);
POLYC_FIELDS(Let, pattern, value);
POLYC_FIELDS(If, condition, then, otherwise);
POLYC_FIELDS(Arm, id, span, pattern, guard, body);
POLYC_FIELDS(Match, value, arms);
POLYC_FIELDS(Polymatch, value, arms);
POLYC_FIELDS(Loop, label, body);
POLYC_FIELDS(While, label, condition, body);
POLYC_FIELDS(For, label, is_unrolled, pattern, iterable, body);
POLYC_FIELDS(Break, label, value);
POLYC_FIELDS(Continue, label);
POLYC_FIELDS(Return, value);
POLYC_FIELDS(ClosureParam, pattern, type);
POLYC_FIELDS(Closure, is_move, params, result, body);
POLYC_FIELDS(FormatPiece, text, arg, is_debug, precision);
POLYC_FIELDS(Format, pieces, args);
POLYC_FIELDS(Assert, kind, is_debug, left, right, message);
POLYC_FIELDS(Panic, message);
POLYC_FIELDS(Print, message);
POLYC_FIELDS(Attribute, kind, span, text, is_assignment, has_list, args);
POLYC_FIELDS(Visibility, kind, scope);
POLYC_FIELDS(GenericParam, kind, name, bounds, const_type, default_value);
POLYC_FIELDS(WhereClause, for_lifetimes, type, lifetime, bounds);
POLYC_FIELDS(Generics, params, clauses);
POLYC_FIELDS(Param, span, attributes, pattern, type, reducer);
POLYC_FIELDS(Variant, span, name, args);
POLYC_FIELDS(Function, is_poly, is_const, is_unsafe, has_self, abi, generics, variant_generics, variants, params,
             result, body);
POLYC_FIELDS(FieldDecl, visibility, name, type, doc);
POLYC_FIELDS(Fields, style, list);
POLYC_FIELDS(Struct, generics, fields);
POLYC_FIELDS(Case, attributes, name, fields, discriminant, members, doc);
POLYC_FIELDS(Enum, generics, cases);
POLYC_FIELDS(Enumset, members, cases);
POLYC_FIELDS(Const, is_static, type, value);
POLYC_FIELDS(Alias, generics, bounds, type);
POLYC_FIELDS(Trait, generics, supertraits, items, is_unsafe);
POLYC_FIELDS(Impl, generics, trait, self_type, items, is_unsafe);
POLYC_FIELDS(Module, items, is_incomplete);
POLYC_FIELDS(Import, path, name, is_glob, is_self);
POLYC_FIELDS(Use, imports);
POLYC_FIELDS(ExternBlock, abi, items);

#undef POLYC_FIELDS

template <typename Part>
concept HasFields = requires { FieldsOf<std::remove_const_t<Part>>::name; };

template <typename Part>
concept IsNode =
    std::same_as<Part, Type> || std::same_as<Part, Pattern> || std::same_as<Part, Expr> || std::same_as<Part, Item>;

/// Calls `visit` with each field of `part`, in order.
template <HasFields Part>
void for_each_field(Part& part, auto&& visit) {
  std::apply([&](auto&... field) { (visit(field), ...); }, FieldsOf<std::remove_const_t<Part>>::tie(part));
}

}  // namespace polyc::ast
