#include <gtest/gtest.h>

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "driver/compile/compile.h"
#include "middle/tuning/file.h"

namespace polyc::tuning {
namespace {

const Entry kEntry = {"a \"b\".poly", "add<f32>", "Card", "0123", {Schedule::Split, 1024, 128, 1}, 99, 0.25, 1.5};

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

KernelReport report_on(const std::string& source) {
  const auto no_modules = [](const std::string& /*path*/) { return std::optional<std::string>(); };
  return compile("a.poly", source, no_modules, {.goal = Goal::Explanation}).kernels.at(0);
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
