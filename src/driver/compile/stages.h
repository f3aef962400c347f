#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include "driver/compile/compile.h"
#include "front/check/checker.h"
#include "front/declare/items.h"
#include "front/instantiate/instantiator.h"
#include "front/lower/lowering.h"

namespace polyc {

/// The stages that answer on demand. They form a ring: a type may hold a constant, which the last of them evaluates.
/// A compilation runs them through, and an editor keeps them to ask questions.
class Stages final : ConstEvaluator {
 public:
  Stages(const ast::Program& program, const CompileOptions& options, Diagnostics& diagnostics,
         Survey* survey = nullptr);

  /// Checks every declaration and body, whether anything uses it or not. For `Goal::GenericIr`, adds to `dump`.
  void check_items(std::string& dump);
  /// Only the passes show whether a kernel can be regrouped or cut, and whether a tuning file suits it. The program has
  /// no errors, its instances included.
  void check_plans(const Sources& sources);
  /// Those of the options, and of their tuning file. `module` is as it was instantiated.
  std::map<std::string, Plan> forced_plans(ir::Module& module, const Sources& sources);
  /// One for each kernel.
  std::vector<std::string> fingerprints(const ir::Module& module, const Sources& sources);
  /// The program has no errors, its instances included.
  std::vector<explain::Divergence> find_divergence(const Sources& sources);
  /// Of the first overload of each kernel, with no tuning file. The program has no errors, its instances included.
  std::vector<KernelReport> report_kernels(const Sources& sources);
  /// Frees each stage's form of every body, which together outweigh a module. Nothing may be asked afterwards.
  void forget_bodies();

  Types types;
  Items items;
  Checker checker;
  Lowering lowering;
  Instantiator instantiator;

 private:
  std::optional<Value> evaluate(const Instance& constant, Span used_at) override;
  void check_bodies(const Def& def, std::string& dump);
  /// Null if the body has no IR to check.
  const Lowered* check_moves_and_borrows(const Def& def, VariantIndex variant);

  const ast::Item& root_;
  const CompileOptions& options_;
  std::unordered_set<const Def*> ill_formed_;
  std::vector<Instance> unnamed_constants_;  ///< Those still to be checked: lengths, discriminants and arguments.
};

/// How many bodies the source gives `def`: one for each variant.
VariantIndex written_bodies(const Def& def);

}  // namespace polyc
