#include <gtest/gtest.h>

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "front/syntax/archive.h"
#include "front/syntax/modules.h"
#include "front/syntax/parse.h"
#include "front/syntax/print.h"
#include "front/syntax/walk.h"

namespace polyc {
namespace {

using Files = std::map<std::string, std::string>;
using Strings = std::vector<std::string>;

/// A root file `dir/main.poly`, without the library.
struct Parsed {
  explicit Parsed(std::string text, const Files& files = {}) {
    const FileReader read = [&](const std::string& path) -> std::optional<std::string> {
      const auto found = files.find(path);
      return found == files.end() ? std::nullopt : std::optional(found->second);
    };
    root = syntax::parse_root(sources.add("dir/main.poly", std::move(text)), read, program, sources, diagnostics);
  }

  const ast::Module& module() const { return *root->as<ast::Module>(); }
  const ast::Expr& body(std::size_t item = 0) const { return *module().items.at(item)->as<ast::Function>()->body; }
  const ast::Block& block() const { return *body().as<ast::Block>(); }

  Strings errors() const {
    Strings messages;
    for (const Diagnostic& diagnostic : diagnostics.merged()) messages.push_back(diagnostic.message);
    return messages;
  }

  Sources sources;
  Diagnostics diagnostics;
  ast::Program program;
  const ast::Item* root = nullptr;
};

std::string in_function(std::string_view body) { return "fn f() { " + std::string(body) + " }"; }

/// The expression's text, with brackets around each part that has parts.
std::string bracketed(const ast::Expr& expr, const Sources& sources) {
  std::string text;
  Span rest = expr.span;
  ast::for_each_child(expr, [&](const ast::Expr& child) {
    text += sources.text({rest.file, rest.begin, child.span.begin});
    text += bracketed(child, sources);
    rest.begin = child.span.end;
  });
  const std::string last(sources.text(rest));
  return text.empty() ? last : "‹" + text + last + "›";
}

std::string grouping(std::string_view expr) {
  const Parsed parsed(in_function("let _ = " + std::string(expr) + ";"));
  if (parsed.diagnostics.has_errors()) return parsed.errors().front();
  return bracketed(*parsed.block().stmts.front().value, parsed.sources);
}

std::string repeated(std::string_view text, std::size_t count) {
  std::string result;
  for (std::size_t i = 0; i < count; ++i) result += text;
  return result;
}

/// Whether the text has just one error, and that has `word` in it.
testing::AssertionResult fails_with(const std::string& text, std::string_view word) {
  const Strings errors = Parsed(text).errors();
  if (errors.size() == 1 && errors[0].find(word) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << text.substr(0, 80) << " gave " << testing::PrintToString(errors);
}

TEST(Syntax, OperatorsGroupAsInRust) {
  EXPECT_EQ(grouping("a - b - c * d"), "‹‹a - b› - ‹c * d››");
  EXPECT_EQ(grouping("a || b && c == d | e ^ f & g << h + i"), "‹a || ‹b && ‹c == ‹d | ‹e ^ ‹f & ‹g << ‹h + i››››››››");
  EXPECT_EQ(grouping("a = b += c..d || e"), "‹a = ‹b += ‹c..‹d || e››››");
  EXPECT_EQ(grouping("-a.b()? as u8 * c"), "‹‹‹-‹‹a.b()›?›› as u8› * c›");
  EXPECT_EQ(grouping("a + |x| x + b"), "‹a + ‹|x| ‹x + b›››");
  EXPECT_EQ(grouping("a || return b || c"), "‹a || ‹return ‹b || c›››");
  EXPECT_EQ(grouping("x.f::<T>::[A](b)[c]"), "‹‹x.f::<T>::[A](b)›[c]›");
}

TEST(Syntax, GluedTokensComeApart) {
  EXPECT_EQ(grouping("a &&& b"), "‹a &&‹& b››");
  EXPECT_EQ(grouping("|a||b| a"), "‹|a|‹|b| a››");
  EXPECT_EQ(grouping("a as A<B<C>>>= b"), "‹‹a as A<B<C>>›>= b›");
  EXPECT_EQ(grouping("t.0.1"), "‹‹t.0›.1›");
  EXPECT_EQ(grouping("1..2"), "‹1..2›");
  EXPECT_EQ(grouping("1.max(2.)"), "‹1.max(2.)›");
  EXPECT_EQ(grouping("a > > b"), "expected an expression, found `>`");
}

TEST(Syntax, ABlockEndsItsStatement) {
  const Parsed parsed(in_function("if a {} - 1; {b}; match c {}.d()? + 1; { e }"));
  const ast::Block& block = parsed.block();
  ASSERT_EQ(block.stmts.size(), 4U);
  EXPECT_FALSE(block.stmts[0].has_semicolon);
  EXPECT_TRUE(block.stmts[1].value->is<ast::Unary>());
  EXPECT_TRUE(block.stmts[2].has_semicolon);
  EXPECT_TRUE(block.stmts[3].value->is<ast::Binary>());
  EXPECT_EQ(parsed.sources.text(block.tail->span), "{ e }");
}

TEST(Syntax, LiteralsAreDecoded) {
  const Parsed parsed(in_function(R"(0x1f32; 1_0.5e-1_f32; r#"a"\n"#; "\u{e9}\x41\
      b"; 0xFFFF_FFFF_FFFF_FFFFu64;)"));
  const std::vector<ast::Stmt>& stmts = parsed.block().stmts;
  EXPECT_EQ(stmts.at(0).value->as<ast::IntLiteral>()->value, 0x1f32U);
  EXPECT_EQ(stmts.at(1).value->as<ast::FloatLiteral>()->digits, "10.5e-1");
  EXPECT_EQ(stmts.at(2).value->as<ast::StringLiteral>()->text, "a\"\\n");
  EXPECT_EQ(stmts.at(3).value->as<ast::StringLiteral>()->text, "éAb");
  EXPECT_EQ(stmts.at(4).value->as<ast::IntLiteral>()->value, ~0ULL);
}

TEST(Syntax, FormatsNumberTheirArguments) {
  const Parsed parsed(in_function(R"(println!("{{{x}}} {:.2} {y:?} {x}", a, y = b))"));
  const ast::Format& format = parsed.block().tail->as<ast::Print>()->message;
  ASSERT_EQ(format.args.size(), 3U);
  EXPECT_EQ(parsed.sources.text(format.args[2]->span), "x");
  ASSERT_EQ(format.pieces.size(), 5U);
  EXPECT_EQ(format.pieces[0].text, "{");
  EXPECT_EQ(format.pieces[0].arg, 2U);
  EXPECT_EQ(format.pieces[1].precision, 2U);
  EXPECT_TRUE(format.pieces[2].is_debug);
  EXPECT_EQ(format.pieces[3].arg, 2U);
  EXPECT_EQ(format.pieces[4].text, "\n");
}

TEST(Syntax, DocumentationGoesToItsItem) {
  const Parsed parsed("//! File.\n/// One.\r\n#[test]\n/** Two.*/\n//// No.\nfn f() {}\nmod m { //! Inner.\n}");
  EXPECT_EQ(parsed.root->doc, "File.");
  EXPECT_EQ(parsed.module().items.at(0)->doc, "One.\nTwo.");
  EXPECT_EQ(parsed.module().items.at(1)->doc, "Inner.");
}

TEST(Syntax, RustThatPolyLacksIsRefusedOnceByName) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"fn f(a: &(dyn A + B)) {}", "dyn"},
      {"type F = unsafe fn(a: *const u8) -> u8;", "function pointers"},
      {"async fn f() { g().await }", "async"},
      {"macro_rules! m { ($x:expr) => { 'a' } } fn f() { m!(1); }", "macro_rules"},
      {"union U { a: u8 }", "union"},
      {"extern crate alloc;", "extern crate"},
      {in_function("std::vec![0; 3]"), "vec!"},
      {in_function("match c { 'a'..='z' => {} }"), "char"},
      {in_function("1u128"), "128"},
      {in_function("if let A = a && let B = b {}"), "chains"},
      {in_function("println!(\"{:>4}\", a)"), "alignment"},
  };
  for (const auto& [text, word] : cases) EXPECT_TRUE(fails_with(text, word));
}

TEST(Syntax, ABrokenStatementKeepsWhatIsKnown) {
  const Parsed parsed("fn f(x: u8) { let a: u8 = 1 +; g(a) }\nfn g( {}\nfn h() { let = 1; }");
  EXPECT_EQ(parsed.errors().size(), 3U);
  const ast::Stmt& let = parsed.block().stmts.at(0);
  EXPECT_EQ(let.pattern->as<ast::NamePattern>()->name.text, "a");
  EXPECT_NE(let.type, nullptr);
  EXPECT_TRUE(let.value->is<ast::Error>());
  EXPECT_TRUE(parsed.block().tail->is<ast::Call>());
  EXPECT_EQ(parsed.module().items.at(1)->name.text, "g");
  EXPECT_TRUE(parsed.body(2).is<ast::Error>());
}

constexpr std::string_view kSample = R"(#[derive(Copy)] enumset S = A, B { X(u8) { A } }
poly<T> fn f[A<u8>](x: &mut [T; 2]) -> u8 where T: Fn(u8) {
    use a::{self, b::*};
    let S { a: (b, ..), ref c } = g::[_](|c| c as u8) else { return 1.5 };
    impl<'a> U for V<'a> {
        const N: u8 = b'x';
        fn m(&'a self) {}
    }
    #[unroll]
    for i in 0..=t.0 {
        (p, [q, _]) = if i >= 1 && j { W { i, ..w } } else { [k; 2].l::<u8>()? };
    }
    polymatch x { (A, 1..=2) if b => println!("{b}é"), _ => 'l: loop { break 'l } } /* end */
})";

TEST(Syntax, AHalfTypedProgramIsAnError) {
  EXPECT_EQ(Parsed(std::string(kSample)).errors(), Strings{});
  for (std::size_t size = kSample.find("poly") + 1; size < kSample.size(); ++size) {
    EXPECT_TRUE(Parsed(std::string(kSample.substr(0, size))).diagnostics.has_errors()) << size;
  }
}

TEST(Syntax, AMissingCharacterIsOneError) {
  for (std::size_t at = 0; at < kSample.size(); ++at) {
    const Strings errors = Parsed(std::string(kSample).erase(at, 1)).errors();
    EXPECT_LE(errors.size(), 1U) << kSample.substr(at, 20) << testing::PrintToString(errors);
  }
}

TEST(Syntax, AnUnclosedDelimiterIsFoundWithoutIndentation) {
  EXPECT_EQ(Parsed("fn f() {\nlet b = 1;\nif b {\ng((b + 1);\n}\n}\n").errors(),
            Strings{"unclosed delimiter: this `(` has no `)`"});
}

TEST(Syntax, ARawStringEndsWithAllItsHashes) {
  EXPECT_EQ(Parsed(in_function(R"(r##"a"#"##; br"\";)")).errors(), Strings{});
  EXPECT_EQ(Parsed(in_function(R"(r##"a"#;)")).errors(),
            Strings{"this string is never closed: its ending `\"##` is missing"});
}

TEST(Syntax, NestingIsLimited) {
  const std::vector<std::pair<std::string, std::string>> shapes = {
      {"(", ")"}, {"{", "}"}, {"-", ""}, {"|| ", ""}, {"return ", ""}, {"if a { ", " }"}, {"match ", " {}"}};
  for (const auto& [open, close] : shapes) {
    EXPECT_EQ(Parsed(in_function(repeated(open, 256) + "a" + repeated(close, 256))).errors(), Strings{}) << open;
    EXPECT_TRUE(fails_with(in_function(repeated(open, 300) + "a" + repeated(close, 300)), "256"));
  }
  EXPECT_TRUE(fails_with("type A = " + repeated("B<", 300) + "C" + repeated(">", 300) + ";", "256"));
  EXPECT_TRUE(fails_with(in_function("let " + repeated("& ", 300) + "a;"), "256"));
}

TEST(Syntax, ChainsAreLimited) {
  const auto chain = [](std::string_view link, std::size_t terms) { return "a" + repeated(link, terms - 1); };
  for (const char* link : {" + a", " * -a", " as u8", ".f()"}) {
    EXPECT_EQ(Parsed(in_function(chain(link, 2000))).errors(), Strings{}) << link;
    EXPECT_TRUE(fails_with(in_function(chain(link, 2002)), "2,000"));
  }
  EXPECT_EQ(Parsed(in_function(repeated("if a {} else ", 2000) + "{}")).errors(), Strings{});
  EXPECT_TRUE(fails_with(in_function(repeated("if a {} else ", 2001) + "{}"), "2,000"));
  EXPECT_TRUE(fails_with(in_function("((((a" + repeated(repeated(" + a", 1500) + ")", 4)), "4,096"));
  EXPECT_TRUE(fails_with(std::string((std::size_t{16} << 20U) + 1, ' '), "16 MiB"));
}

TEST(Syntax, ModulesAreFoundByRustsRules) {
  const Parsed parsed("mod a; mod b; mod inline { mod c; }", {{"dir/a.poly", "mod x;"},
                                                              {"dir/a/x.poly", ""},
                                                              {"dir/b/mod.poly", "mod y;"},
                                                              {"dir/b/y.poly", ""},
                                                              {"dir/inline/c.poly", ""}});
  EXPECT_EQ(parsed.errors(), Strings{});
  EXPECT_EQ(parsed.sources.files().size(), 6U);
  EXPECT_EQ(Parsed("mod main;", {{"dir/main.poly", "mod main;"}}).errors(),
            Strings{"circular modules: `dir/main.poly` would contain itself"});
  EXPECT_TRUE(Parsed("mod gone;").module().items.at(0)->as<ast::Module>()->is_incomplete);
}

TEST(Syntax, AnArchiveGivesBackItsTree) {
  const Parsed parsed(
      "mod m; /// Doc.\npub fn f<'a, T: A<B = u8>>(x: &'a T) { let [y, ..] = 300; assert!(y, \"{y:.0}\") }",
      {{"dir/m.poly", "#[repr(u8)] enum E { A = 1 }"}});
  Parsed host("fn g() {}");
  const ast::Item* copy =
      syntax::read_archive(syntax::write_archive(*parsed.root, parsed.sources), host.program, host.sources);
  EXPECT_EQ(ast::dump(*copy), ast::dump(*parsed.root));
  const ast::Item& in_module = *copy->as<ast::Module>()->items.at(0)->as<ast::Module>()->items.at(0);
  EXPECT_EQ(host.sources.text(in_module.name.span), "E");
}

TEST(Syntax, TheLibraryAndTheProgramShareNoIds) {
  Sources sources;
  Diagnostics diagnostics;
  const auto program = parse_program("main.poly", "fn f() -> u8 { 1 }", {}, sources, diagnostics);
  EXPECT_FALSE(program->library->as<ast::Module>()->items.empty());
  EXPECT_TRUE(sources.file(program->library->span.file).is_library);
  std::set<NodeId> ids;
  for (const ast::Expr& expr : program->exprs) EXPECT_TRUE(ids.insert(expr.id).second);
  for (const ast::Item& item : program->items) EXPECT_TRUE(ids.insert(item.id).second);
  EXPECT_LT(*ids.rbegin(), program->next_id);
}

}  // namespace
}  // namespace polyc
