#include <gtest/gtest.h>

#include <cstddef>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

#include "base/model/settings.h"
#include "driver/compile/compile.h"
#include "middle/tuning/apply.h"
#include "middle/tuning/file.h"

namespace polyc::tuning {
namespace {

const Entry kEntry = {"a \"b\".poly", "add<f32>", "Card", "0123", {Schedule::Split, 1024, 128, 1}, 99, 0.25, 1.5};
const Plan kPool = {.block = 128, .cells = 4, .phases = Phases::Pool, .grain = 64, .slots = 320};

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

std::string error_of(const std::string& text) {
  try {
    parse(text);
  } catch (const FormatError& error) {
    return error.what();
  }
  return "";
}

TEST(TuningFile, KeepsAnEntryForEachCard) {
  Entry other_card = kEntry;
  other_card.card = "cpu";
  Entry again = kEntry;
  again.plan = {};
  File file;
  for (const Entry& entry : {kEntry, other_card, again}) file.record(entry);
  EXPECT_EQ(parse(to_text(file)).entries, (std::vector{again, other_card}));
}

TEST(TuningFile, HasTheKeysOfPhasesOnlyWhereThePlanDoes) {
  EXPECT_NE(to_text({{kEntry}}).find(R"({"bodies": "split", "tile": 1024, "block": 128, "cells": 1})"),
            std::string::npos);
  Entry pooled = kEntry;
  pooled.plan = kPool;
  const std::string text = to_text({{pooled}});
  EXPECT_EQ(parse(text).entries, std::vector{pooled});
  EXPECT_EQ(error_of(replaced(text, "pool", "pond")), "in entry 1, `plan`: `phases` is `none`, `refill` or `pool`");
  EXPECT_EQ(error_of(replaced(text, "pool", "refill")), "in entry 1, `plan`: `slots` is 0 where there is no pool");
  EXPECT_EQ(error_of(replaced(text, "\"block\": 128, ", "")), "in entry 1, `plan`: `block` is missing");
}

TEST(TuningFile, KeepsAPlanThatIsUpToDateOverOneThatWasNotTimed) {
  Entry untimed = {kEntry.source, kEntry.kernel, kEntry.card, kEntry.fingerprint};
  File file = {{kEntry}};
  file.record(untimed);
  EXPECT_EQ(file.entries, std::vector{kEntry});
  untimed.fingerprint = "4567";
  file.record(untimed);
  EXPECT_EQ(file.entries, std::vector{untimed});
}

TEST(TuningFile, SaysWhatIsWrong) {
  const std::string good = to_text({{kEntry}});
  const auto after = [&](const std::string& from, const std::string& to) { return error_of(replaced(good, from, to)); };
  EXPECT_EQ(after(": 1,", ": 2,"), "it has version 2, from a newer polyc; this one reads version 1");
  EXPECT_EQ(after(": 1,", ": \"1\","), "its version is unknown; this polyc reads version 1");
  EXPECT_EQ(after("1024", "1000"), "in entry 1, `plan`: `tile` is 1 to 32 times `block`");
  EXPECT_EQ(after("128", "4294967424"), "in entry 1, `plan`: `block` is too large");
  EXPECT_EQ(after("128", "-128"), "in entry 1, `plan`: `block` is not a whole number from 0 up");
  EXPECT_EQ(after("split", "regroup"), "in entry 1, `plan`: `bodies` is `merged` or `split`");
  EXPECT_EQ(after("\"card\"", "\"cart\""), "in entry 1: \"cart\" is no key here");
  EXPECT_EQ(after("\"Card\",", "\"Card\""), "line 8 is not valid JSON");
  EXPECT_EQ(error_of(good.substr(0, 60)), "it is cut short");
  EXPECT_EQ(error_of(good + '\0' + "more"), "line 14 is not valid JSON");
  EXPECT_EQ(error_of(std::string(100'000, '[')), "it is nested too deeply to be a tuning file");
  EXPECT_EQ(error_of(to_text({{kEntry, kEntry}})), "in entry 2: an earlier entry has the same source, kernel and card");
}

TEST(TuningFile, GivesOnlyValidPlansWhateverByteIsDamaged) {
  const std::string good = to_text({{kEntry}});
  std::size_t accepted = 0;
  for (std::size_t i = 0; i < good.size(); ++i) {
    for (const char byte : std::string("07\"}-e\xFF")) {
      std::string text = good;
      text[i] = byte;
      if (!error_of(text).empty()) continue;
      ++accepted;
      const File file = parse(text);
      EXPECT_EQ(flaw_of(file.entries.at(0).plan), std::nullopt) << text;
      EXPECT_EQ(parse(to_text(file)).entries, file.entries) << text;
    }
  }
  EXPECT_GT(accepted, 0U);
}

TEST(Respects, HoldsAPlanToThePartsThatItHas) {
  using enum Schedule;
  for (const KernelOptions& asked : {KernelOptions{}, {.schedule = Pool, .block = 100}, {.cells = 1, .grain = 64}}) {
    EXPECT_TRUE(respects(kPool, asked));
  }
  for (const Schedule schedule : {Merged, Split, Regroup, Refill}) EXPECT_FALSE(respects(kPool, {schedule}));
  for (const KernelOptions& asked :
       {KernelOptions{.bodies = Split}, {.tile = 512}, {.block = 256}, {.cells = 8}, {.grain = 32}, {.slots = 512}}) {
    EXPECT_FALSE(respects(kPool, asked));
  }
  EXPECT_TRUE(respects({}, {.grain = 32, .slots = 512}));
  EXPECT_FALSE(respects({}, {Pool}));
}

Compilation compiled(const std::string& source, const CompileOptions& options) {
  const auto no_modules = [](const std::string& /*path*/) { return std::optional<std::string>(); };
  return compile("a.poly", source, no_modules, options);
}

KernelReport report_on(const std::string& source, const KernelOptions& defaults = {}) {
  return compiled(source, {.goal = Goal::Explanation, .defaults = defaults}).kernels.at(0);
}

const char* const kWalk = R"(
    poly fn turn[Left, Right](x: f32) -> f32 { polymatch { Left => x.sin().powf(1.5), Right => x.tan().cos().exp() } }
    #[kernel] fn walk(x: &mut f32) {
        let mut bits = x.to_bits();
        *x = turn::[if bits % 2 == 0 { Left } else { Right }](*x);
        while bits % 11 != 0 {
            bits = (bits ^ bits >> 7).wrapping_mul(747796405);
            *x = turn::[if bits % 2 == 0 { Left } else { Right }](*x);
        }
    })";

/// The first line of `part` that `whole` lacks, taking them in order. Under `auto`, a kernel's twin adds lines.
std::string first_missing(const std::string& part, const std::string& whole) {
  std::istringstream wanted(part);
  std::istringstream found(whole);
  for (std::string line, other; std::getline(wanted, line);) {
    do {
      if (!std::getline(found, other)) return "`" + line + "`";
    } while (other != line);
  }
  return part.empty() ? "everything" : "";
}

TEST(ReportedPlan, GivesTheSameCodeWhenItIsForcedOrAskedFor) {
  using enum Schedule;
  for (const KernelOptions& asked : {KernelOptions{},
                                     {Split},
                                     {.schedule = Regroup, .tile = 1000},
                                     {.schedule = Refill, .block = 100, .cells = 1},
                                     {.schedule = Pool, .block = 1024, .slots = 2048},
                                     {.cells = 4},
                                     {.grain = 8, .slots = 288}}) {
    const Plan plan = report_on(kWalk, asked).plan;
    const std::string code = compiled(kWalk, {.goal = Goal::Ir, .defaults = asked}).dump;
    const std::string forced = compiled(kWalk, {.goal = Goal::Ir, .plans = {{"walk", plan}}}).dump;
    EXPECT_EQ(first_missing(forced, code), "") << to_string(plan);
    EXPECT_EQ(compiled(kWalk, {.goal = Goal::Ir, .defaults = options_for(plan)}).dump, forced) << to_string(plan);
  }
}

TEST(ReportedPlan, KeepsThePartsThatAutoIsGiven) {
  const Plan plan = report_on(kWalk, {.grain = 24, .slots = 288}).plan;
  EXPECT_EQ(plan, (Plan{plan.bodies, 0, 256, plan.cells, Phases::Pool, 24, 288})) << to_string(plan);
}

TEST(Fingerprint, FollowsWhatTheKernelReaches) {
  const std::string source = R"(
      const K: u32 = 3;
      static TABLE: [u32; 2] = [5, 6];
      fn scale(x: u32) -> u32 { let y = [x].iter().map(|v| v * K).sum::<u32>(); y + TABLE[x as usize] }
      #[kernel] fn run(x: &mut u32) { *x = scale(*x); })";
  const std::string first = report_on(source).fingerprint;
  const auto after = [&](const std::string& from, const std::string& to) {
    return report_on(replaced(source, from, to)).fingerprint;
  };
  EXPECT_EQ(after("fn scale", "// More.\npub fn other(x: (u8, f32)) -> f32 { x.1 }\nfn scale"), first);
  EXPECT_EQ(after("#[kernel]", "#[kernel(block = 64)]"), first);
  EXPECT_NE(after("#[kernel]", "#[kernel(fp = \"fast\")]"), first);
  EXPECT_NE(after("= 3", "= 4"), first);
  EXPECT_NE(after("6]", "7]"), first);
  EXPECT_NE(after("v * K", "v + K"), first);
  EXPECT_NE(after("sum", "product"), first);
  EXPECT_EQ(after("|v| v * K", "|item| /* Each. */\n item*K,"), first);
}

TEST(Fingerprint, FollowsWhatIsUsedWithoutItsOwnName) {
  const std::string source = R"(
      mod maths { pub fn double(x: u32) -> u32 { x * 2 } }
      use maths::double as twice;
      struct Used(u32);
      struct Other(u32);
      impl Used { fn new(x: u32) -> Self { Self(x + 3) } }
      impl Other { fn new(x: u32) -> Self { Self(x + 4) } }
      impl core::ops::Neg for Used { type Output = u32; fn neg(self) -> u32 { self.0 + 5 } }
      impl core::ops::Neg for Other { type Output = u32; fn neg(self) -> u32 { self.0 + 6 } }
      fn scale() -> u32 { 7 }
      #[kernel] fn run(scale: &mut u32) { *scale = twice(-Used::new(*scale)); })";
  const auto notices = [&](const std::string& number) {
    return report_on(replaced(source, number, " 9 ")).fingerprint != report_on(source).fingerprint;
  };
  for (const char* used : {" 2 ", " 3", " 5 "}) EXPECT_TRUE(notices(used)) << used;
  for (const char* unused : {" 4", " 6 ", " 7 "}) EXPECT_FALSE(notices(unused)) << unused;
}

TEST(Traits, TellWhatTheOrderOfAtomicsCanChange) {
  const auto traits = [](const std::string& type, const std::string& body) {
    const Traits found = report_on("use core::sync::atomic::Ordering::Relaxed;\n#[kernel] fn run(all: &[" + type +
                                   "], out: &mut u32) { " + body + " }")
                             .traits;
    return std::pair(found.atomics_vary, found.all_varies);
  };
  EXPECT_EQ(traits("AtomicU32", "all[0].fetch_add(*out, Relaxed);"), std::pair(false, false));
  EXPECT_EQ(traits("AtomicU32", "all[0].fetch_add(*out, Relaxed); all[0].fetch_max(9, Relaxed);"),
            std::pair(true, false));
  EXPECT_EQ(traits("AtomicU32", "all[0].store(*out, Relaxed);"), std::pair(true, false));
  EXPECT_EQ(traits("AtomicF32", "all[0].fetch_add(*out as f32, Relaxed);"), std::pair(true, false));
  EXPECT_EQ(traits("AtomicU32", "*out = all[0].fetch_add(1, Relaxed);"), std::pair(true, true));
}

}  // namespace
}  // namespace polyc::tuning
