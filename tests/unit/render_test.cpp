#include "base/support/render.h"

#include <gtest/gtest.h>

#include <string>
#include <string_view>

namespace polyc {
namespace {

class Render : public testing::Test {
 protected:
  /// The first place where `part` stands in the newest file.
  Span at(std::string_view part) const {
    const SourceFile& file = sources.files().back();
    const auto begin = static_cast<std::uint32_t>(file.text.find(part));
    return {file.id, begin, begin + static_cast<std::uint32_t>(part.size())};
  }

  Diagnostic& error_at(std::string text, std::string_view part) {
    sources.add("a.poly", std::move(text));
    return diagnostics.error(Code{"E0001"}, at(part), "wrong");
  }

  std::string text() const { return "\n" + render_text(diagnostics.merged().at(0), sources, false); }

  Sources sources;
  Diagnostics diagnostics;
};

TEST_F(Render, LabelsHangFromRightToLeft) {
  Diagnostic& error = error_at("let x: u8 = left + right;\n", "+");
  error.caret("here").label(at("left"), "one").label(at("right"), "two").note("a\nb").help("c");
  EXPECT_EQ(text(), R"(
a.poly:1:18: error[E0001]: wrong
   1 | let x: u8 = left + right;
     |             ---- ^ ----- two
     |             |    |
     |             |    here
     |             one
     = note: a
             b
     = help: c

)");
}

TEST_F(Render, CaretsFollowTabsAndWideCharacters) {
  error_at("\t\u6f22\u5b57 = e\u0301 + \u5b57x;", "\u5b57x");
  EXPECT_EQ(text(),
            "\na.poly:1:12: error[E0001]: wrong\n"
            "   1 |     \u6f22\u5b57 = e\u0301 + \u5b57x;\n"
            "     |                ^^^\n\n");
}

TEST_F(Render, LongSpansGetABarAndLoseTheirMiddle) {
  error_at("x = if a {\n  1;\n  2;\n  3;\n  4;\n};\n", "if a {\n  1;\n  2;\n  3;\n  4;\n}").caret("all this");
  EXPECT_EQ(text(), R"(
a.poly:1:5: error[E0001]: wrong
   1 |   x = if a {
     |  _____^
   2 | |   1;
 ...   |
   5 | |   4;
   6 | | };
     | |_^ all this

)");
}

TEST_F(Render, FixesShowTheMendedLine) {
  Diagnostic& error = error_at("\nlet x = 1;\nx = 2;\n", "x = 2");
  const Span name = at("x");
  error.fix("make it mutable", {name.file, name.begin, name.begin}, "mut ");
  EXPECT_EQ(text(), R"(
a.poly:3:1: error[E0001]: wrong
   3 | x = 2;
     | ^^^^^
     = help: make it mutable
   2 | let mut x = 1;
     |     +++

)");
}

TEST_F(Render, LabelsInOtherFilesNameThem) {
  Diagnostic& error = error_at("f();", "f");
  sources.add("b.poly", "fn f() {}");
  error.label(at("f("), "private");
  EXPECT_NE(text().find("   ::: b.poly:1:4\n   1 | fn f() {}\n"), std::string::npos) << text();
}

TEST_F(Render, VariantsWithOtherMessagesShowThem) {
  sources.add("a.poly", "x");
  const auto raise = [&](const char* name, const char* bindings, const char* message) {
    const Diagnostics::VariantScope scope(diagnostics, VariantContext{name, bindings});
    diagnostics.error(Code{"E0001"}, at("x"), "{}", message);
  };
  raise("A", "`T` = `()`", "unit");
  raise("B", "`T` = `u8`", "byte");
  raise("C", "`T` = `()`", "unit");
  EXPECT_EQ(text(), R"(
a.poly:1:1: error[E0001]: unit
   1 | x
     | ^
     = note: in variants `A` and `C`, where `T` = `()`
     = note: in variant `B`, where `T` = `u8`: byte

)");
}

TEST_F(Render, LongLinesAreCutAroundTheMistake) {
  error_at(std::string(5000, 'a') + "X" + std::string(5000, 'b'), "X");
  EXPECT_EQ(text(), "\na.poly:1:5001: error[E0001]: wrong\n   1 | ..." + std::string(40, 'a') + "X" +
                        std::string(119, 'b') + "...\n     | " + std::string(43, ' ') + "^\n\n");
}

TEST_F(Render, SourceCannotSteerTheTerminal) {
  error_at("\x1b[2J \xFF x", "x").note("\x1b[2J");
  EXPECT_EQ(text().find_first_of("\x1b\xFF"), std::string::npos);
  EXPECT_NE(render_json(diagnostics.merged()[0], sources).find(R"("column":8)"), std::string::npos);
}

TEST_F(Render, TheEndOfTheFileHasACaret) {
  sources.add("a.poly", "fn");
  diagnostics.error(Code{"E0001"}, {0, 2, 2}, "wrong");
  EXPECT_EQ(text(), "\na.poly:1:3: error[E0001]: wrong\n   1 | fn\n     |   ^\n\n");
}

}  // namespace
}  // namespace polyc
