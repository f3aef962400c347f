// The generic parameters that an item's syntax declares. No name is resolved here.
#pragma once

#include <cstdint>
#include <span>

#include "front/declare/definitions.h"

namespace polyc::declare {

/// Fills in `def.generics`, and reports what is wrong with the list.
void declare_generics(Def& def, Definitions& definitions, Types& types, Diagnostics& diagnostics);

/// How many lifetimes a type in an `impl` header leaves unnamed.
std::uint32_t count_elided_lifetimes(const ast::Type& type);

/// Whether `type` is the bare name `name`.
bool is_named(const ast::Type* type, std::string_view name);

/// Whether one of them is `?Sized`.
bool has_relaxed_bound(std::span<const ast::Bound> bounds);

/// Whether a list of lifetimes that has `earlier` may declare `name` too, where `outer` are in scope.
bool check_lifetime_name(const ast::Name& name, std::span<const std::string> outer,
                         std::span<const std::string> earlier, Diagnostics& diagnostics);

}  // namespace polyc::declare
