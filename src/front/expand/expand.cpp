#include "front/expand/expand.h"

#include <fmt/format.h>

#include <algorithm>

#include "front/expand/codes.h"
#include "front/expand/rewriter.h"
#include "front/expand/rust_files.h"

namespace polyc {
namespace {

constexpr std::string_view kHead =
    "// Expanded by polyc. It means the same as the Poly when built by `rustc --edition 2021 -O`.\n"
    "#![allow(warnings, arithmetic_overflow, unconditional_panic)]\n";

std::string_view rust_file(std::string_view stem) {
  return std::ranges::find(expand::rust_files(), stem, &EmbeddedFile::stem)->text;
}

/// Defines, in Rust, as much of what Poly adds to Rust as the program mentions.
std::string support_module(const ast::Program& program, expand::Rewriter& rewriter) {
  const std::set<std::string> used = rewriter.mentioned();
  const auto mentions = [&](std::initializer_list<const char*> names) {
    return std::ranges::any_of(names, [&](const char* name) { return used.contains(name); });
  };
  const bool uses_numbers =
      mentions({"poly", "ArrayVec"}) || (mentions({"Grid"}) && rewriter.extra_prelude().contains("Grid"));

  std::string text(rust_file("support"));
  std::set<std::string> defined{"AtomicU32", "AtomicI32", "AtomicU64", "AtomicI64", "AtomicUsize"};
  if (mentions({"AtomicF32", "AtomicF64"})) {
    text += fmt::format("\n{}", rust_file("atomic"));
    defined.insert({"AtomicF32", "AtomicF64"});
  }
  if (uses_numbers || mentions({"f16", "bf16"})) {
    text += fmt::format("\n{}", rust_file("half"));
    defined.insert({"f16", "bf16"});
  }
  if (uses_numbers) {
    for (const char* name : {"intrinsics", "iter", "slots"}) {
      text += fmt::format("\npub mod {} {{\n{}}}\n", name, rust_file(name));
    }
  }
  if (uses_numbers || mentions({"Space", "Scalar"})) {
    const auto& modules = program.library->as<ast::Module>()->items;
    const ast::Item& poly = **std::ranges::find(modules, "poly", [](const ast::Item* item) { return item->name.text; });
    text += fmt::format("\npub use poly::{{Scalar, Space}};\npub mod poly {{\n{}}}\n",
                        rewriter.module_file(poly, uses_numbers));
    defined.insert({"poly", "Space", "Scalar"});
  }
  if (uses_numbers) {
    text += "pub use poly::{grid::Grid, ArrayVec};\n";
    defined.insert({"ArrayVec", "Grid"});
  }
  std::erase_if(defined, [&](const std::string& name) { return !rewriter.extra_prelude().contains(name); });
  return fmt::format("\npub mod poly_support {{\n{}\npub mod prelude {{ pub use super::{{{}}}; }}\n}}\n", text,
                     fmt::join(defined, ", "));
}

}  // namespace

std::string expand_to_rust(const ast::Program& program, const Sources& sources, Checker& checker,
                           const std::string& only_variant) {
  const auto has_it = [&](const Def* def) {
    return def->kind == DefKind::Fn && def->as<FnDef>()->find_variant(only_variant);
  };
  if (!only_variant.empty() && std::ranges::none_of(checker.items().defs(), has_it)) {
    checker.items().diagnostics().error(expand::codes::kNotExpandable, {program.root->span.file},
                                        "no `poly fn` has a variant `{}`", only_variant);
  }
  expand::Rewriter rewriter(sources, checker, only_variant);
  const std::string text = rewriter.module_file(*program.root);
  return fmt::format("{}{}{}", kHead, text, support_module(program, rewriter));
}

}  // namespace polyc
