#pragma once

#include "base/support/code.h"

namespace polyc::declare::codes {

inline constexpr Code kNotAStruct{"E0071"};
inline constexpr Code kDuplicateDiscriminant{"E0081"};
inline constexpr Code kReprOnEmptyEnum{"E0084"};
inline constexpr Code kMissingLifetime{"E0106"};
inline constexpr Code kGenericArgCount{"E0107"};
inline constexpr Code kUnexpectedGenericArgs{"E0109"};
inline constexpr Code kPlaceholderInItem{"E0121"};
inline constexpr Code kDuplicateField{"E0124"};
inline constexpr Code kForwardDefault{"E0128"};
inline constexpr Code kManualFnImpl{"E0183"};
inline constexpr Code kDuplicateImplMember{"E0201"};
inline constexpr Code kQuantifiedAssociatedType{"E0212"};
inline constexpr Code kParenthesizedArgs{"E0214"};
inline constexpr Code kUnknownAssociatedType{"E0220"};
inline constexpr Code kAmbiguousAssociatedType{"E0221"};
inline constexpr Code kUnqualifiedAssociatedType{"E0223"};
inline constexpr Code kMisplacedBinding{"E0229"};
inline constexpr Code kDuplicateImport{"E0252"};
inline constexpr Code kImportShadowsItem{"E0255"};
inline constexpr Code kUndeclaredLifetime{"E0261"};
inline constexpr Code kReservedLifetime{"E0262"};
inline constexpr Code kMismatchedTypes{"E0308"};
inline constexpr Code kNestedQuantifiers{"E0316"};
inline constexpr Code kPrivateReexport{"E0364"};
inline constexpr Code kDiscriminantOverflow{"E0370"};
inline constexpr Code kCycle{"E0391"};
inline constexpr Code kOuterGeneric{"E0401"};
inline constexpr Code kDuplicateGeneric{"E0403"};
inline constexpr Code kNotATrait{"E0404"};
inline constexpr Code kUnknownTrait{"E0405"};
inline constexpr Code kSelfTypeOutsideImpl{"E0411"};
inline constexpr Code kUnknownType{"E0412"};
inline constexpr Code kUnknownStruct{"E0422"};
inline constexpr Code kNotAValue{"E0423"};
inline constexpr Code kSelfValueOutsideMethod{"E0424"};
inline constexpr Code kUnknownValue{"E0425"};
inline constexpr Code kDuplicateItem{"E0428"};
inline constexpr Code kUnresolvedImport{"E0432"};
inline constexpr Code kUnresolvedPath{"E0433"};
inline constexpr Code kLocalInNestedFunction{"E0434"};
inline constexpr Code kLocalInConstant{"E0435"};
inline constexpr Code kNeedlessVisibility{"E0449"};
inline constexpr Code kShadowedLifetime{"E0496"};
inline constexpr Code kMisplacedRepr{"E0517"};
inline constexpr Code kUnknownRepr{"E0552"};
inline constexpr Code kMisplacedImplTrait{"E0562"};
inline constexpr Code kConflictingRepr{"E0566"};
inline constexpr Code kNeedlessRepr{"E0566", "conflicting_repr_hints"};
inline constexpr Code kNotAType{"E0573"};
inline constexpr Code kLifetimeOnlyInBinding{"E0582"};
inline constexpr Code kInvalidAlign{"E0589"};
inline constexpr Code kDuplicateInherentMember{"E0592"};
inline constexpr Code kPrivateItem{"E0603"};
inline constexpr Code kPrivateMember{"E0624"};
inline constexpr Code kAmbiguousName{"E0659"};
inline constexpr Code kDefaultCase{"E0665"};
inline constexpr Code kNestedImplTrait{"E0666"};
inline constexpr Code kHiddenLifetimeInImpl{"E0726"};
inline constexpr Code kTransparentWithOthers{"E0692"};
inline constexpr Code kTransparentEnumCases{"E0731"};
inline constexpr Code kDiscriminantNeedsRepr{"E0732"};
inline constexpr Code kConstParamType{"E0741"};
inline constexpr Code kVisibilityNotAncestor{"E0742"};
inline constexpr Code kGenericArgKind{"E0747"};
inline constexpr Code kTraitAsType{"E0782"};
inline constexpr Code kLateBoundArgs{"E0794"};

inline constexpr Code kRefused{"P0201"};
inline constexpr Code kUnknownAttribute{"P0202"};
inline constexpr Code kMalformedAttribute{"P0203"};
inline constexpr Code kVariantArgCount{"P0204"};
inline constexpr Code kVariantList{"P0205"};
inline constexpr Code kEnumsetCase{"P0206"};
inline constexpr Code kGenericInConstant{"P0207"};
inline constexpr Code kKernelOption{"P0208"};
inline constexpr Code kKernelSignature{"P0209"};
inline constexpr Code kMalformedGenerics{"P0210"};
inline constexpr Code kMissingDefinition{"P0211"};
inline constexpr Code kDeclarationDepth{"P0212"};
inline constexpr Code kForeignSignature{"P0214"};
inline constexpr Code kIllFormedAttribute{"P0216", "ill_formed_attribute_input"};
inline constexpr Code kPrivateType{"P0217"};
inline constexpr Code kDefaultOnFunction{"P0218", "invalid_type_param_default"};
inline constexpr Code kCaseOrAssociatedType{"P0219", "ambiguous_associated_items"};
inline constexpr Code kElidedInAssociatedConstant{"P0250", "elided_lifetimes_in_associated_constant"};

}  // namespace polyc::declare::codes
