#include "driver/lsp/features/category.h"

namespace polyc::lsp {

Category category_of(const Referent& referent) {
  switch (referent.kind) {
    case Referent::Kind::Primitive: return Category::Type;
    case Referent::Kind::Variable: return Category::Variable;
    case Referent::Kind::Field: return Category::Field;
    case Referent::Kind::Variant: return Category::Variant;
    case Referent::Kind::VariantGeneric: return Category::TypeParameter;
    case Referent::Kind::Item: break;
  }
  // Only a built-in method has no declaration.
  if (referent.def == nullptr) return Category::Method;
  const Def& def = *referent.def;
  switch (def.kind) {
    case DefKind::Module: return Category::Module;
    case DefKind::Adt: return def.as<AdtDef>()->is_enum ? Category::Enum : Category::Struct;
    case DefKind::Case: return def.as<CaseDef>()->adt->is_enum ? Category::Case : Category::Struct;
    case DefKind::Trait: return Category::Trait;
    case DefKind::Fn: return def.as<FnDef>()->has_self ? Category::Method : Category::Function;
    case DefKind::Const: return Category::Constant;
    case DefKind::Param: return Category::TypeParameter;
    default: return Category::Type;
  }
}

}  // namespace polyc::lsp
