#include <gtest/gtest.h>

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <random>
#include <ranges>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include "base/ir/build.h"
#include "base/ir/queries.h"
#include "driver/compile/compile.h"
#include "middle/analysis/costs.h"
#include "middle/analysis/liveness.h"
#include "middle/analysis/uniformity.h"

namespace polyc::middle {
namespace {

using ir::Stmt;
using ir::StmtKind;

void with_folded(const std::string& source, const ModulePrinter& inspect) {
  const auto no_modules = [](const std::string& /*path*/) { return std::optional<std::string>(); };
  const Compilation result = compile("a.poly", source, no_modules, {}, inspect);
  for (const Diagnostic& diagnostic : result.diagnostics) ADD_FAILURE() << diagnostic.message;
  EXPECT_EQ(result.internal_error, std::nullopt);
}

using WordsByLine = std::map<std::size_t, std::set<std::string>>;

void describe(const ir::Function& function, const Uniformity& uniformity, const Sources& sources, WordsByLine& words) {
  ir::for_each_stmt(function.body, [&](const Stmt& stmt) {
    if (function.source.def->is_library) return;
    std::set<std::string>& on_line = words[sources.locate(stmt.span).line];
    if (ir::is_loop(stmt)) on_line.insert(uniformity.rounds_vary(stmt) ? "uneven" : "even");
    if (stmt.kind == StmtKind::If) on_line.insert(uniformity.condition_varies(stmt) ? "varies" : "uniform");
  });
  ir::for_each_expr_in(function.body, [&](const ir::Expr& expr) {
    if (expr.op == ir::Op::Call) describe(*expr.function, uniformity.in_callee(expr), sources, words);
  });
}

/// A comment in `source` has all that is found of the `if`s on its line, or of the loops.
void expect_uniformity(const std::string& source) {
  WordsByLine words;
  with_folded(source, [&](const ir::Module& module, const Sources& sources) {
    for (const ir::Kernel& kernel : module.kernels) describe(*kernel.function, find_uniformity(kernel), sources, words);
  });
  std::istringstream lines(source);
  std::string line;
  for (std::size_t number = 1; std::getline(lines, line); ++number) {
    const std::size_t comment = line.find("//");
    if (comment == std::string::npos) continue;
    std::string found = "//";
    for (const std::string& word : words[number])
      found += word.ends_with("even") == line.ends_with("even") ? " " + word : "";
    EXPECT_EQ(found, line.substr(comment)) << line;
  }
}

TEST(Uniformity, StartsFromTheParameters) {
  expect_uniformity(R"(
      #[kernel] fn run(space: &Space, n: u32, shared: &[u32], #[row] row: &[u32], tickets: &[AtomicU32], x: &mut u32) {
          if n > 1 { *x += 1; } // uniform
          if *x > 1 { *x += 2; } // varies
          if shared[n as usize] > 1 { *x += 3; } // uniform
          if shared[space.index()] > 1 { *x += 4; } // varies
          if space.width() > 1 { *x += 5; } // uniform
          if row[0] > 1 { *x += 6; } // varies
          for item in row { *x ^= item; } // even
          if tickets[0].fetch_add(1, core::sync::atomic::Ordering::Relaxed) > 1 { *x += 7; } // varies
      })");
}

TEST(Uniformity, FollowsControl) {
  expect_uniformity(R"(
      #[kernel] fn run(n: u32, own: &u32, x: &mut u32) {
          let mut pair = (n, n);
          if *own > 1 {
              pair.0 += 1;
              if pair.0 > 5 { *x += 1; } // uniform
              for i in 0..n { *x ^= i; } // even
          }
          if pair.0 > 6 { *x += 2; } // varies
          if pair.1 > 6 { *x += 3; } // uniform
          if *own == 9 { return; }
          let mut rounds = 0;
          loop { // uneven
              rounds += 1;
              if rounds % 3 == 0 { *x += 4; } // uniform
              if *x % 7 == 0 { break; }
              *x /= 2;
          }
          if rounds > 2 { *x += 5; } // varies
          let (mut early, mut late) = (n, n);
          for _ in 0..n { // even
              if late > 3 { *x += 6; } // varies
              late = early;
              if *x > 8 { continue; }
              early += 1;
          }
          for i in 0..*own { *x ^= i; } // uneven
          for _ in 0..n { // uneven
              for j in 0..n { // uneven
                  if *x == j { return; }
              }
              *x += 7;
          }
      })");
}

TEST(Uniformity, FollowsCallsAndReferences) {
  expect_uniformity(R"(
      struct Walker { steps: u32, place: u32 }
      fn step(walker: &mut Walker, by: u32) { walker.steps += 1; walker.place += by; }
      fn bump(n: u32, x: &mut u32) {
          if n > 1 { *x += 1; } // uniform varies
      }
      #[kernel] fn run(n: u32, items: &[u32], own: &u32, x: &mut u32) {
          bump(n, x);
          bump(*own, x);
          let mut walker = Walker { steps: n, place: n };
          step(&mut walker, *own);
          if walker.steps > 2 { *x += 2; } // uniform
          if walker.place > 2 { *x += 3; } // varies
          items.iter().map(|item| (item + n, item + own)).for_each(|(same, other)| {
              if same > 4 { *x += 4; } // uniform
              if other > 4 { *x += 5; } // varies
          });
          let mut counts = [n; 4];
          for count in counts.iter_mut() { *count += own; }
          if counts[0] > 1 { *x += 6; } // varies
      })");
}

TEST(Costs, CountMixingInFoldedCode) {
  const std::string source = R"(
      poly fn wave[Sine, Cosine](x: &mut f32) { polymatch { Sine => *x = x.sin(), Cosine => *x = x.cos() } }
      #[derive(Clone, Copy)] enum Kind { Sine, Cosine }
      #[kernel] fn run(kind: &Kind, x: &mut f32) { wave::[kind](x); })";
  Cost cost;
  with_folded(source,
              [&](const ir::Module& module, const Sources&) { cost = Costs().of(module.kernels[0].function->body); });
  EXPECT_GT(cost.mixed, 1.5 * cost.alike);
}

TEST(LocalLiveness, KeepsWhatIsBorrowedOrPartlyWritten) {
  const std::string source = R"(
      fn pick<'a>(a: &'a mut u32, b: &'a mut u32) -> &'a mut u32 { if *a > *b { a } else { b } }
      #[kernel] fn run(n: u32, x: &mut u32) {
          let (mut first, mut second, mut parts, mut spent) = (*x, n, [n; 4], *x + 1);
          let lent = pick(&mut first, &mut second);
          *x += spent;
          for i in 0..n {
              spent = i * 3;
              parts[(spent % 4) as usize] = spent;
              *lent += 1;
          }
          *x ^= parts[1];
      })";
  std::map<Point, std::string> names;
  with_folded(source, [&](const ir::Module& module, const Sources&) {
    const ir::Function& function = *module.kernels[0].function;
    const LocalLiveness liveness(function, {});
    const Stmt& loop = *std::ranges::find_if(function.body, ir::is_loop);
    for (const Point point : {Point::Before, Point::LoopHead, Point::After}) {
      std::set<std::string> sorted;
      for (const ir::LocalId id : liveness.live(point, loop)) sorted.insert(function.locals[id].name);
      for (const std::string& name : sorted) names[point] += name.empty() ? "" : name + " ";
    }
  });
  EXPECT_EQ(names[Point::Before], "first lent n parts second x ");
  EXPECT_EQ(names[Point::LoopHead], "first i lent n parts second x ");
  EXPECT_EQ(names[Point::After], "parts x ");
}

/// A random body, with the graph of its control flow.
class RandomBody {
 public:
  static constexpr Variable kVariables = 200;

  explicit RandomBody(unsigned seed) : random_(seed), body_(make_block(4)) { entry_of(body_, nullptr); }

  bool is_read_from(const Stmt* stmt, Variable variable, std::set<const Stmt*>& seen) const {
    if (stmt == nullptr || !seen.insert(stmt).second) return false;
    const Accesses own = accesses_of(*stmt);
    if (own.reads[0] == variable || own.overwrites[0] == variable) return own.reads[0] == variable;
    return std::ranges::any_of(next_.at(stmt), [&](const Stmt* next) { return is_read_from(next, variable, seen); });
  }

  static Accesses accesses_of(const Stmt& stmt) { return {{stmt.origin.node}, {stmt.origin.part}}; }
  const ir::Block& body() const { return body_; }

 private:
  ir::Block make_block(int depth) {
    using enum StmtKind;
    const std::vector<StmtKind> kinds = {Assign, Assign, Assign, Break, Continue, Return, If, If, Loop, Block};
    ir::Block block(1 + (random_() % 4));
    for (Stmt& stmt : block) {
      const auto variable = [&] { return static_cast<Variable>(random_() % 6 * 37); };
      stmt = {kinds[random_() % (depth == 0 ? 6 : kinds.size())], {variable(), variable()}};
      if (stmt.kind == Break || stmt.kind == Continue) {
        const Stmt* target = open_.empty() ? nullptr : open_[random_() % open_.size()];
        if (target == nullptr || (stmt.kind == Continue && target->kind != Loop)) stmt.kind = Assign;
        if (target != nullptr) stmt.label = target->label;
      } else if (stmt.kind == If) {
        stmt.arms = {{.body = make_block(depth - 1)}, {.body = make_block(depth - 1)}};
      } else if (stmt.kind == Loop || stmt.kind == Block) {
        stmt.label = labels_++;
        open_.push_back(&stmt);
        stmt.arms = {{.body = make_block(depth - 1)}};
        open_.pop_back();
      }
    }
    return block;
  }

  const Stmt* entry_of(const ir::Block& block, const Stmt* after) {
    for (const Stmt& stmt : std::views::reverse(block)) {
      std::vector<const Stmt*>& next = next_[&stmt];
      if (stmt.kind == StmtKind::Assign) next = {after};
      if (stmt.kind == StmtKind::Break) next = {ends_.at(stmt.label)};
      if (stmt.kind == StmtKind::Continue) next = {heads_.at(stmt.label)};
      if (stmt.kind == StmtKind::Loop || stmt.kind == StmtKind::Block) {
        ends_[stmt.label] = after;
        heads_[stmt.label] = stmt.body().data();
      }
      for (const ir::Arm& arm : stmt.arms)
        next.push_back(entry_of(arm.body, ir::is_loop(stmt) ? arm.body.data() : after));
      after = &stmt;
    }
    return after;
  }

  std::mt19937 random_;
  ir::LabelId labels_ = 0;
  std::vector<const Stmt*> open_;
  std::map<ir::LabelId, const Stmt*> ends_;
  std::map<ir::LabelId, const Stmt*> heads_;
  std::map<const Stmt*, std::vector<const Stmt*>> next_;
  ir::Block body_;
};

TEST(Liveness, AgreesWithASearchOfAllPaths) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    const RandomBody random(seed);
    const Liveness liveness(random.body(), RandomBody::kVariables, RandomBody::accesses_of, {});
    ir::for_each_stmt(random.body(), [&](const Stmt& stmt) {
      std::vector<Variable> expected;
      for (Variable variable = 0; variable < RandomBody::kVariables; variable += 37) {
        std::set<const Stmt*> seen;
        if (random.is_read_from(&stmt, variable, seen)) expected.push_back(variable);
      }
      EXPECT_EQ(liveness.live(Point::Before, stmt), expected) << "seed " << seed;
    });
  }
}

TEST(Liveness, TakesWhatIsLiveAtTheExits) {
  const ir::Block block = {{.kind = StmtKind::If, .arms = {{.body = {{.kind = StmtKind::Break, .label = 7}}}, {}}}};
  const Liveness liveness(block, 3, [](const Stmt&) { return Accesses(); }, {.end = {0}, .breaks = {{7, {2}}}});
  EXPECT_EQ(liveness.live(Point::Before, block[0]), (std::vector<Variable>{0, 2}));
  EXPECT_EQ(liveness.live(Point::After, block[0]), std::vector<Variable>{0});
}

}  // namespace
}  // namespace polyc::middle
