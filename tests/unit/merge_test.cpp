#include <gtest/gtest.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "base/ir/build.h"
#include "middle/merge/weave.h"

namespace polyc::middle::merge {
namespace {

using ir::StmtKind;

/// Writes bodies as text. A letter is a statement, `.` a return, and `x(…)` a loop; a guard is shown as `[A:… B:…]`.
class Weave : public testing::Test {
 protected:
  std::vector<VariantBody> variants_of(const std::vector<std::string>& bodies) const {
    std::vector<VariantBody> variants;
    for (std::string_view body : bodies) variants.push_back({{static_cast<char>('A' + variants.size())}, parse(body)});
    return variants;
  }

  ir::Block woven(const std::vector<std::string>& bodies) const { return weave(variants_of(bodies), tag_); }
  std::string merged(const std::vector<std::string>& bodies) const { return show(woven(bodies)); }
  bool projects(const ir::Block& block, const std::vector<std::string>& bodies) const {
    return projects_to(block, variants_of(bodies), tag_);
  }

  /// With a variant, only what that one meets.
  static std::string show(const ir::Block& block, const std::string& variant = {}) {
    std::string text;
    for (const ir::Stmt& stmt : block) {
      if (stmt.kind == StmtKind::Switch) {
        text += show_guard(stmt, variant);
        continue;
      }
      text += static_cast<char>(stmt.origin.node);
      if (stmt.kind == StmtKind::Loop) text += "(" + show(stmt.arms[0].body, variant) + ")";
    }
    return text;
  }

 private:
  static std::string show_guard(const ir::Stmt& guard, const std::string& variant) {
    std::string text;
    for (const ir::Arm& arm : guard.arms) {
      std::string names;
      for (const ir::Expr& value : arm.values) names += value.text;
      if (!variant.empty() && names.find(variant) != std::string::npos) return show(arm.body, variant);
      if (!names.empty()) text += (text.empty() ? "" : " ") + names + ":" + show(arm.body);
    }
    return variant.empty() ? "[" + text + "]" : "";
  }

  static ir::Block parse(std::string_view& text) {
    ir::Block block;
    while (!text.empty()) {
      const char letter = text.front();
      text.remove_prefix(1);
      if (letter == ')') break;
      if (letter == '(') {
        block.back().kind = StmtKind::Loop;
        block.back().arms.push_back({{}, parse(text)});
      } else {
        block.push_back({letter == '.' ? StmtKind::Return : StmtKind::Evaluate, {static_cast<NodeId>(letter)}});
      }
    }
    return block;
  }

  Types types_;
  ir::Expr tag_ = ir::local(types_.simple(TypeKind::Variant), 1);
};

TEST_F(Weave, BranchesAroundTheSmallestPartThatDiffers) {
  EXPECT_EQ(merged({"al(bxc)d", "al(byc)d"}), "al(b[A:x B:y]c)d");
}

TEST_F(Weave, JoinsNeighbouringBranches) { EXPECT_EQ(merged({"apqb", "arb", "astb"}), "a[A:pq B:r C:st]b"); }

TEST_F(Weave, EmitsOnceWhatOnlySomeShare) { EXPECT_EQ(merged({"spt", "sqt", "r"}), "[AB:s[A:p B:q]t C:r]"); }

TEST_F(Weave, GuardsOverlappingSetsInTurn) { EXPECT_EQ(merged({"x", "y", "xy"}), "[AC:x][BC:y]"); }

TEST_F(Weave, RepeatsTheLighterSideOfADisagreementAboutOrder) {
  EXPECT_EQ(merged({"xabc", "abcx"}), "[A:x]abc[B:x]");
  EXPECT_EQ(merged({"l(pqrs)ab", "abl(pqrs)"}), "[B:ab]l(pqrs)[A:ab]");
}

TEST_F(Weave, NeedsNoGuardAgainstAVariantThatHasLeft) { EXPECT_EQ(merged({"abc", "a.", "abc"}), "a[B:.]bc"); }

TEST_F(Weave, TheCheckNoticesAnyChange) {
  const ir::Block block = woven({"al(xb)", "al(yb)"});
  EXPECT_TRUE(projects(block, {"al(xb)", "al(yb)"}));
  EXPECT_FALSE(projects(block, {"al(yb)", "al(xb)"}));
  EXPECT_FALSE(projects(block, {"al(xb)", "al(by)"}));
  EXPECT_FALSE(projects(block, {"al(xb)", "al(y)"}));
  EXPECT_FALSE(projects(block, {"al(xb)", "al(yb)c"}));
  EXPECT_FALSE(projects(block, {"al(x)b", "al(yb)"}));
}

std::string random_body(std::mt19937& random, int depth) {
  std::string body;
  for (std::uint32_t count = random() % 6; count > 0; --count) {
    body += static_cast<char>('a' + (random() % 5));
    if (depth > 0 && random() % 3 == 0) body += "(" + random_body(random, depth - 1) + ")";
  }
  return body;
}

TEST_F(Weave, EveryVariantMeetsItsOwnBodyWhateverTheOthersHold) {
  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    std::vector<std::string> bodies(2 + (random() % 4));
    std::ranges::generate(bodies, [&] { return random_body(random, 2); });
    const ir::Block block = woven(bodies);
    for (std::size_t i = 0; i < bodies.size(); ++i) {
      ASSERT_EQ(show(block, {static_cast<char>('A' + i)}), bodies[i]) << show(block);
    }
  }
}

}  // namespace
}  // namespace polyc::middle::merge
