// How a kernel's form is chosen, on made-up times.
#include "poly/host/trials.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <utility>
#include <vector>

namespace {

using poly::detail::Form;
using poly::detail::LaunchTime;
using poly::detail::Trials;

/// What a launch takes in each form, in microseconds.
struct Data {
  double planned;
  double in_order;
  std::size_t cells = 1000;
  double of_host = 0;
};

constexpr Data kMixed = {1100, 4000};
constexpr Data kPresorted = {950, 850};

class MadeUpGpu {
 public:
  explicit MadeUpGpu(Form first = Form::Planned) : trials(first) {}

  /// Gives a letter for the form of each launch.
  std::string queue(Data data, int count = 1) {
    std::string forms;
    for (int i = 0; i < count; ++i) {
      trials.note_inputs(inputs);
      const bool is_quiet = trials.is_quiet();
      const Trials::Turn turn = trials.next(data.cells, has_both_forms);
      EXPECT_FALSE(is_quiet && turn.is_timed);
      const double time = turn.form == Form::Planned ? data.planned : data.in_order;
      if (turn.is_timed) running_.emplace_back(turn, LaunchTime{time, data.of_host});
      timed += turn.is_timed ? 1 : 0;
      spent_ += time;
      ideal_ += std::min(data.planned, data.in_order);
      forms += turn.form == Form::Planned ? 'P' : 'o';
    }
    return forms;
  }

  void wait() {
    for (; !running_.empty(); running_.pop_back()) trials.report(running_.back().first, running_.back().second);
  }

  /// Waits after each launch.
  std::string run(Data data, int count = 1) {
    std::string forms;
    for (int i = 0; i < count; ++i) {
      forms += queue(data);
      wait();
    }
    return forms;
  }

  double slowdown() const { return spent_ / ideal_; }

  Trials trials;
  bool has_both_forms = true;
  std::uintptr_t inputs = 0;
  int timed = 0;

 private:
  std::vector<std::pair<Trials::Turn, LaunchTime>> running_;
  double spent_ = 0;
  double ideal_ = 0;
};

std::ptrdiff_t count_of(char form, const std::string& forms) { return std::count(forms.begin(), forms.end(), form); }

TEST(Trials, TheSecondLaunchTriesTheTwinAndTheFasterFormStays) {
  EXPECT_EQ(MadeUpGpu().run(kMixed, 8), "PoPPPPPP");
  EXPECT_EQ(MadeUpGpu().run(kPresorted, 8), "PooPoooo");
}

TEST(Trials, QueuedLaunchesTryTheTwinOnceAndThenKeepThePlanUntilTimesAreKnown) {
  MadeUpGpu gpu;
  EXPECT_EQ(gpu.queue(kPresorted, 8), "PoPPPPPP");
  gpu.wait();
  EXPECT_EQ(gpu.trials.best(), Form::InOrder);
  EXPECT_EQ(gpu.queue(kPresorted, 4), "oooo");
}

TEST(Trials, AColdFirstLaunchOfEitherFormDecidesNothing) {
  MadeUpGpu cold_plan;
  cold_plan.run({50000, 0});
  EXPECT_EQ(cold_plan.run(kMixed, 6), "ooPPPP");

  MadeUpGpu cold_twin;
  cold_twin.run({52, 120}, 2);
  EXPECT_EQ(cold_twin.run({52, 45}, 5), "Poooo");
}

TEST(Trials, TimeInWhichTheDeviceWaitedForTheHostDoesNotCount) {
  MadeUpGpu slow_start;
  slow_start.run({346, 0, 1000, 300});
  slow_start.run({46, 86});
  EXPECT_EQ(slow_start.trials.best(), Form::Planned);

  MadeUpGpu small(Form::InOrder);
  small.run({0, 308, 1000, 300});
  EXPECT_EQ(small.queue({9.5, 7.6}, 4), "oooo");

  // As where each launch blocks until its kernel has ended.
  MadeUpGpu blocking;
  for (int i = 0; i < 6; ++i) blocking.run({1100, 4000, 1000, 4000});
  EXPECT_EQ(blocking.trials.best(), Form::Planned);
}

TEST(Trials, ALaunchThatCouldNotBeTimedIsMadeUpFor) {
  MadeUpGpu gpu;
  gpu.run({0, 0}, 2);
  EXPECT_EQ(gpu.run(kPresorted, 5), "Poooo");
}

TEST(Trials, ASmallLaunchTriesThePlanOnlyIfItTakesLong) {
  MadeUpGpu brief(Form::InOrder);
  EXPECT_EQ(count_of('P', brief.run({9.5, 7.6}, 10000)), 0);
  EXPECT_LT(brief.timed, 50);
  EXPECT_EQ(MadeUpGpu(Form::InOrder).run({100, 300}, 7), "oPPoPPP");
}

TEST(Trials, AFormWithNoCodeIsTriedOnceItHasSome) {
  MadeUpGpu gpu;
  gpu.has_both_forms = false;
  EXPECT_EQ(gpu.run(kPresorted, 3), "PPP");
  gpu.has_both_forms = true;
  EXPECT_EQ(gpu.run(kPresorted, 6), "PooPoo");
}

TEST(Trials, OnlyLaunchesOfLikeSizeAreCompared) {
  MadeUpGpu gpu;
  gpu.run(kPresorted);
  EXPECT_EQ(gpu.run({1400, 1200, 1400}, 5), "PPPPP");
  EXPECT_EQ(gpu.run({1000, 900, 1050}, 5), "ooPoo");

  MadeUpGpu gone;
  gone.run(kPresorted);
  gone.run({1400, 1200, 1400}, 25);
  EXPECT_EQ(gone.trials.best(), Form::InOrder);
}

TEST(Trials, TheMedianOfFiveLaunchesAfterTwoSeesTheBetterFormForNewData) {
  for (const bool waits_for_each : {true, false}) {
    MadeUpGpu gpu;
    const auto timed_launches = [&](Data data) {
      gpu.run(data, 2);
      const std::string forms = waits_for_each ? gpu.run(data, 5) : gpu.queue(data, 5);
      gpu.wait();
      return forms;
    };
    EXPECT_GE(count_of('o', timed_launches(kPresorted)), 3);
    EXPECT_GE(count_of('P', timed_launches(kMixed)), 3);
    if (waits_for_each) {
      EXPECT_GE(count_of('o', timed_launches(kPresorted)), 3);
    }
  }
}

TEST(Trials, NewInputsAreTriedAtOnceThoughTheWinnersTimeStaysTheSame) {
  MadeUpGpu gpu;
  for (int row = 0; row < 6; ++row) {
    const Data data = {46, row % 2 == 0 ? 86.0 : 36.0};
    ++gpu.inputs;
    gpu.run(data, 2);
    EXPECT_GE(count_of(row % 2 == 0 ? 'P' : 'o', gpu.run(data, 5)), 3) << row;
  }
}

TEST(Trials, InputsThatKeepMovingDoNotKeepAFarLoserOnTrial) {
  for (const int stay : {1, 10}) {
    MadeUpGpu gpu;
    std::string forms;
    for (; gpu.inputs < 5000; ++gpu.inputs) forms += gpu.run(kMixed, stay);
    EXPECT_LE(count_of('o', forms), stay == 1 ? 2 : 5);
  }
}

TEST(Trials, AFormThatLostByFarGetsOneMoreChanceAndNoneForAHiccup) {
  MadeUpGpu gpu;
  gpu.run(kMixed, 10);
  std::string forms;
  for (int i = 0; i < 1000; ++i) forms += gpu.run(kMixed, 99) + gpu.run({9000, 12000});
  EXPECT_EQ(count_of('o', forms), 1);
}

TEST(Trials, AContestThatOtherWorkDecidedIsHeldAgain) {
  MadeUpGpu gpu;
  gpu.run({950, 3000}, 4);
  gpu.run(kPresorted, 400);
  EXPECT_EQ(gpu.trials.best(), Form::InOrder);
}

TEST(Trials, LightLaunchesBetweenHeavyOnesDoNotDecide) {
  for (const bool starts_light : {true, false}) {
    MadeUpGpu gpu;
    for (int i = 0; i < 10000; ++i) gpu.run((i % 2 == 0) == starts_light ? kPresorted : kMixed);
    EXPECT_LT(gpu.slowdown(), 1.1);
  }
}

TEST(Trials, TrialsTakeLittleOfALongRunWhoseTimesNeverSettle) {
  std::mt19937 random(1);
  for (const Data data : {kMixed, Data{2000, 1000}}) {
    MadeUpGpu gpu;
    for (int phase = 0; phase < 10000; ++phase) {
      const double scale = 1 + static_cast<double>(random() % 1000) / 2500;
      gpu.run({scale * data.planned, scale * data.in_order}, 3);
    }
    EXPECT_LT(gpu.slowdown(), 1.02);
  }
}

}  // namespace
