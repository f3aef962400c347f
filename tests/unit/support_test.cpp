#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "base/support/diagnostics.h"
#include "base/support/source.h"
#include "base/support/suggest.h"
#include "base/support/unicode.h"

namespace polyc {
namespace {

constexpr Code kMistake{"E0001"};
constexpr Code kUnused{"W0001", "unused_variables"};

TEST(Sources, ColumnsCountCharacters) {
  Sources sources;
  const SourceFile& file = sources.add("a.poly", "ab\r\n\u00e9\u6f22x\n");
  EXPECT_EQ(file.locate(9).line, 2U);
  EXPECT_EQ(file.locate(9).column, 3U);
  EXPECT_EQ(file.line_text(1), "ab");
  EXPECT_EQ(file.locate(11).line, 3U);
  EXPECT_EQ(file.line_text(3), "");
}

TEST(Unicode, EachInvalidByteIsOneCharacter) {
  EXPECT_EQ(count_characters("\xC0\x80"), 2U);      // Overlong.
  EXPECT_EQ(count_characters("\xED\xA0\x80"), 3U);  // A surrogate.
  EXPECT_EQ(count_characters("\xE6\xBC"), 2U);      // Cut short.
  EXPECT_EQ(count_characters("\xF0\x9F\x98\x80"), 1U);
}

TEST(Suggest, FindsMisspellings) {
  const std::vector<std::string> names = {"length", "height", "x", "Quiet"};
  EXPECT_EQ(closest_name("lenght", names), "length");
  EXPECT_EQ(closest_name("QUIET", names), "Quiet");
  EXPECT_EQ(closest_name("y", names), std::nullopt);
  EXPECT_EQ(closest_name("volume", names), std::nullopt);
}

TEST(Suggest, ListsNames) {
  EXPECT_EQ(quoted_list(std::vector<std::string>{"a"}), "`a`");
  EXPECT_EQ(quoted_list(std::vector<std::string>{"a", "b", "c"}), "`a`, `b` and `c`");
}

TEST(Diagnostics, MergesVariantsAndSorts) {
  Diagnostics diagnostics;
  for (const char* name : {"A", "B", "A"}) {
    const Diagnostics::VariantScope scope(diagnostics, VariantContext{name});
    diagnostics.error(kMistake, {0, 5, 6}, "in {}", name);
  }
  diagnostics.error(kMistake, {0, 1, 2}, "earlier");

  const std::vector<Diagnostic> merged = diagnostics.merged();
  ASSERT_EQ(merged.size(), 2U);
  EXPECT_EQ(merged[0].message, "earlier");
  EXPECT_TRUE(merged[0].variants.empty());
  ASSERT_EQ(merged[1].variants.size(), 2U);
  EXPECT_EQ(merged[1].variants[1].message, "in B");
}

TEST(Diagnostics, AllowSilencesOnlyWarningsInItsSpan) {
  Diagnostics diagnostics;
  diagnostics.set_lint({"unused", LintLevel::Allow}, {0, 0, 10});
  diagnostics.set_lint({"dead_code", LintLevel::Allow}, {0, 10, 20});
  diagnostics.warning(kUnused, {0, 1, 2}, "silenced");
  diagnostics.error(kMistake, {0, 3, 4}, "an error");
  diagnostics.warning(kUnused, {0, 11, 12}, "another lint");
  diagnostics.warning(kUnused, {1, 1, 2}, "another file");

  const std::vector<Diagnostic> merged = diagnostics.merged();
  ASSERT_EQ(merged.size(), 3U);
  EXPECT_EQ(merged[0].message, "an error");
}

}  // namespace
}  // namespace polyc
