#include "driver/tuner/standings.h"

#include <algorithm>
#include <cstddef>
#include <tuple>
#include <utility>

#include "driver/tuner/candidates.h"

namespace polyc::jit {

void Standings::add(Contender contender) { contenders_.push_back(std::move(contender)); }

/// The sound ones, the fastest first.
std::vector<Contender*> Standings::ranking() {
  std::vector<Contender*> ranked;
  for (Contender& contender : contenders_) {
    if (contender.is_sound()) ranked.push_back(&contender);
  }
  std::ranges::sort(ranked, {}, &Contender::milliseconds);
  return ranked;
}

const Contender* Standings::fastest() { return is_empty() ? nullptr : ranking().front(); }

std::vector<Plan> Standings::leaders(double margin) {
  const double limit = margin * fastest()->milliseconds;
  std::vector<Plan> best;
  for (const Contender* contender : ranking()) {
    const Plan& plan = contender->plan;
    const auto is_kin = [&](const Plan& other) { return are_kin(plan, other); };
    if (contender->milliseconds < limit && std::ranges::none_of(best, is_kin)) best.push_back(plan);
  }
  return best;
}

std::vector<Contender*> Standings::finalists(double margin) {
  constexpr std::size_t kMostByTime = 6;
  std::vector<Contender*> chosen = ranking();
  Contender* const likeliest = favourite(chosen);
  const double limit = margin * chosen.front()->milliseconds;
  std::erase_if(chosen, [&](const Contender* contender) { return contender->milliseconds > limit; });
  chosen.resize(std::min(chosen.size(), kMostByTime));
  for (Contender* always : {likeliest, &contenders_.front()}) {
    if (std::ranges::find(chosen, always) == chosen.end()) chosen.push_back(always);
  }
  return chosen;
}

Contender* Standings::favourite(const std::vector<Contender*>& among) const {
  // What is within the noise of the device is a tie.
  constexpr double kGpuNoise = 1.01;
  constexpr double kCpuNoise = 1.05;
  constexpr double kEventResolution = 0.0003;
  const double best = std::ranges::min(among, {}, &Contender::milliseconds)->milliseconds;
  const double tie = is_on_gpu_ ? (best * kGpuNoise) + kEventResolution : best * kCpuNoise;
  const double limit = std::min(tie, untuned().milliseconds);
  return std::ranges::min(among, {}, [&](const Contender* contender) {
    return std::tuple(contender->milliseconds > limit, complexity_of(contender->plan), contender->milliseconds);
  });
}

std::vector<Contender*> Standings::landmarks(Contender& winner) {
  std::vector<Contender*> chosen = {&winner};
  const auto add = [&](Contender* contender) {
    if (std::ranges::find(chosen, contender) == chosen.end()) chosen.push_back(contender);
  };
  add(&contenders_.front());
  const std::vector<Contender*> ranked = ranking();
  const auto in_order = std::ranges::find_if(ranked, [](const Contender* each) { return are_kin(each->plan, {}); });
  if (in_order != ranked.end()) add(*in_order);
  return chosen;
}

std::vector<Trial> Standings::trials() {
  std::vector<Trial> all;
  for (const Trial* trial : ranking()) all.push_back(*trial);
  for (const Trial& trial : contenders_) {
    if (!trial.is_sound()) all.push_back(trial);
  }
  return all;
}

}  // namespace polyc::jit
