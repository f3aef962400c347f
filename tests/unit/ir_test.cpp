#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <utility>

#include "base/ir/build.h"
#include "base/ir/print.h"
#include "base/ir/verify.h"
#include "base/support/internal_error.h"

namespace polyc::ir {
namespace {

/// Starts from `fn twice(x: u32) -> u32`, with an empty body and one label.
class Ir : public testing::Test {
 protected:
  Ir() {
    function.name = "twice";
    function.param_count = 1;
    add_local(function, {.type = u32});
    add_local(function, {.name = "x", .type = u32});
    add_label(function, {.name = "outer"});
  }

  Expr x() const { return local(function, 1); }
  Expr sum(Expr left) const { return make(Op::Add, u32, {std::move(left), x()}); }
  Stmt assign(Expr value) const {
    return {.kind = StmtKind::Assign, .operands = {local(function, 0), std::move(value)}};
  }
  static Stmt around(StmtKind kind, Stmt inner) { return {.kind = kind, .arms = {{.body = {std::move(inner)}}}}; }

  template <typename Verified>
  static std::string complaint(const Verified& verified, Form form) {
    try {
      verify(verified, form, "a pass");
    } catch (const InternalError& error) {
      return error.what();
    }
    return "";
  }

  testing::AssertionResult breaks(Stmt stmt, Form form, const std::string& rule) {
    function.body = {std::move(stmt)};
    const std::string found = complaint(function, form);
    if (found.find(rule) != std::string::npos) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "the verifier said: " << found;
  }

  Types types;
  Type u32 = types.scalar_named("u32");
  Function function;
};

TEST_F(Ir, Prints) {
  function.body = {around(StmtKind::Loop, assign(sum(sum(constant(u32, 7)))))};
  EXPECT_EQ(print(function), R"(fn twice(x_1: u32) -> _0: u32 {
  'outer_0: loop {
    _0 = (7_u32 + x_1) + x_1
  }
}
)");
}

TEST_F(Ir, ComplaintsNameThePassAndTheStatement) {
  function.body = {assign(constant(types.boolean(), 1))};
  EXPECT_EQ(complaint(function, Form::Generic),
            "the IR is invalid after `a pass`: expected `u32`, found `bool`\n  in `twice`: _0 = true");
}

TEST_F(Ir, OnlyFoldedExpressionsNest) {
  EXPECT_TRUE(breaks(assign(sum(sum(x()))), Form::Concrete, "an operand is"));
  EXPECT_EQ(complaint(function, Form::Folded), "");
}

TEST_F(Ir, EachFormHasItsOwnNodes) {
  EXPECT_TRUE(breaks(assign(make(Op::Move, u32, {x()})), Form::Concrete, "lacks the operation"));
  EXPECT_EQ(complaint(function, Form::Generic), "");
  EXPECT_TRUE(breaks({.kind = StmtKind::Dispatch, .operands = {x()}}, Form::Scheduled, "lacks the statement"));
  add_local(function, {.type = types.tuple({u32})});
  EXPECT_TRUE(breaks(assign(x()), Form::Concrete, "not a machine type"));
}

TEST_F(Ir, JumpsStayInsideTheirLabels) {
  EXPECT_TRUE(breaks({.kind = StmtKind::Break}, Form::Folded, "inside its label"));
  EXPECT_TRUE(breaks(around(StmtKind::Block, {.kind = StmtKind::Continue}), Form::Folded, "only a loop"));
}

TEST_F(Ir, CountedLoopsKeepTheirCounter) {
  Stmt loop = around(StmtKind::For, assign(x()));
  loop.operands = {local(function, 0), constant(u32, 0), x()};
  EXPECT_TRUE(breaks(loop, Form::Concrete, "keeps its counter"));
}

TEST_F(Ir, ConstantsAndArmsAreCanonical) {
  EXPECT_TRUE(breaks(assign(constant(u32, ~0ULL)), Form::Concrete, "bits beyond"));
  const Arm one = {.values = {constant(u32, 1)}};
  EXPECT_TRUE(breaks({.kind = StmtKind::Switch, .operands = {x()}, .arms = {one, one}}, Form::Concrete, "distinct"));
}

TEST_F(Ir, CalleesComeFirst) {
  Module module;
  module.functions.push_back(std::make_unique<Function>(function));
  module.functions.push_back(std::make_unique<Function>(function));
  Expr call = make(Op::Call, u32, {x()});
  call.function = module.functions[0].get();
  module.functions[1]->body = {assign(call)};
  EXPECT_EQ(complaint(module, Form::Concrete), "");

  std::swap(module.functions[0], module.functions[1]);
  EXPECT_NE(complaint(module, Form::Concrete).find("before its caller"), std::string::npos);
}

TEST_F(Ir, AnEntryCarriesOutThePlan) {
  Module module;
  const Function* root = module.functions.emplace_back(std::make_unique<Function>(function)).get();
  Kernel& kernel = module.kernels.emplace_back(Kernel{.path = {"twice"}, .params = {{"x"}}, .function = root});
  kernel.entry = Entry{.shape = EntryShape::Packed, .params = {{}}};
  EXPECT_NE(complaint(module, Form::Concrete).find("as many cells"), std::string::npos);

  kernel.plan.cells = 4;
  EXPECT_EQ(complaint(module, Form::Concrete), "");

  kernel.entry->params[0].is_packed = true;
  EXPECT_NE(complaint(module, Form::Concrete).find("per-cell parameters are packed"), std::string::npos);
}

TEST_F(Ir, AnExportsFaultsReturn) {
  Module module = {.linkage = Linkage::Exported};
  EXPECT_NE(complaint(module, Form::Folded).find("faults return"), std::string::npos);
  module.fault_exit = FaultExit::Return;
  EXPECT_EQ(complaint(module, Form::Folded), "");
}

}  // namespace
}  // namespace polyc::ir
