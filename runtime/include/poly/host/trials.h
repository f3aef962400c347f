// Chooses between a kernel's two forms, for launches of about one size on one device. It knows nothing of CUDA.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace poly::detail {

enum class Form : unsigned char { Planned, InOrder };

constexpr Form other_than(Form form) { return form == Form::Planned ? Form::InOrder : Form::Planned; }

struct LaunchTime {
  double whole = 0;
  double of_host = 0;  ///< At most so much of it, the device stood idle while the host allocated, or lost its core.

  double own() const { return std::max(whole - of_host, 1.0); }
};

/// A *contest* times the form that is in use, the *holder*, before and after its rival. Between contests, a few
/// launches are timed, to see whether the data has changed. Times are in microseconds, and zero if unknown. They may
/// be reported late, and in any order.
class Trials {
 public:
  struct Turn {
    Form form;
    bool is_timed;  ///< Then it must be reported.
    std::size_t cells;
    std::uint32_t period;  ///< Each contest is one, and so is each stretch between two.
  };

  explicit Trials(Form first) : best_(first), holder_(first) {}

  Form best() const { return best_; }

  /// Comes before `next`, with a digest of where the launch's inputs are. A move after a long stay suggests new data.
  void note_inputs(std::uintptr_t inputs) {
    if (std::exchange(inputs_, inputs) != inputs) has_moved_ = std::exchange(stay_, 0) >= kLongStay;
    ++stay_;
  }

  /// Whether `next` is sure to time nothing.
  bool is_quiet() const { return is_settled_ && !has_moved_ && launches_ < patience_ && !is_watch_due(); }

  /// Only a launch that `may_be_timed` is a trial.
  Turn next(std::size_t cells, bool may_be_timed) {
    if (!may_be_timed) return {best_, false, cells, period_};
    if (is_settled_ && calls_for_contest()) begin_contest();
    if (!is_settled_ && of(holder_).timed == 0) cells_ = cells;
    const Turn turn = is_settled_ ? watch(cells) : compete(cells);
    if (!is_settled_) ++of(turn.form).runs;
    if (turn.is_timed) ++unreported_;
    return turn;
  }

  void report(const Turn& turn, LaunchTime time) {
    if (turn.period != period_) return;
    --unreported_;
    if (time.whole <= 0) return;
    if (is_settled_) return note_change(turn.cells, time);
    const double scale = ratio(cells_, turn.cells);
    score(turn.form, {scale * time.whole, scale * time.of_host});
  }

 private:
  /// What timing a launch adds to it, and about as much as the times of a brief one vary.
  static constexpr double kCostOfTiming = 4;
  /// What the first launch of any code may take beyond the others.
  static constexpr double kColdStart = 100;
  /// A launch that takes less in order has too little divergence to repay any plan.
  static constexpr double kBrief = 14;
  static constexpr double kShort = 200;
  static constexpr std::uint64_t kMostRarity = 16;
  /// The share of the time that may go to trying each form, and to watching for changes.
  static constexpr double kShareOfTrials = 0.0075;
  static constexpr double kShareOfWatching = 0.005;
  /// In launches: how much a form may have lost, beyond its share, and still be tried on new data.
  static constexpr double kAllowance = 12;
  static constexpr double kNarrowLoss = 1.15;
  static constexpr double kFarLoss = 1.5;
  /// Noise only ever adds to a time, so a fall says more than a rise.
  static constexpr double kRise = 1.15;
  static constexpr double kFall = 0.92;
  /// Sizes within this ratio can be compared.
  static constexpr double kLikeSize = 1.1;
  static constexpr std::uint32_t kMostStrays = 16;
  static constexpr std::uint32_t kMostUnreported = 2;
  static constexpr std::uint64_t kFirstPatience = 64;
  static constexpr std::uint64_t kLongStay = 3;
  /// After so many far losses in a row, new inputs alone don't bring a form back.
  static constexpr std::uint32_t kMostFarLosses = 5;

  struct Record {
    double least = 0;  ///< Of its times in the last contest, for `cells_`.
    double first = 0;  ///< With the host's part, which is only guessed at while there is no other time.
    double most = 0;
    std::uint32_t timed = 0;
    std::uint64_t runs = 0;
    double debt = 0;       ///< The time that it has lost in contests, less its share of all since.
    bool has_run = false;  ///< In a contest before this one.
  };

  static double ratio(std::size_t a, std::size_t b) { return static_cast<double>(a) / static_cast<double>(b); }

  Record& of(Form form) { return records_[static_cast<std::size_t>(form)]; }
  Record& rival() { return of(other_than(holder_)); }

  bool has_lost_by(Form form, double factor, double slack) {
    const double other = of(other_than(form)).least;
    return other != 0 && of(form).least > factor * other + slack;
  }

  void begin_contest() {
    for (Record& record : records_) record = {0, 0, 0, 0, 0, record.debt, record.has_run || record.runs != 0};
    is_settled_ = false;
    strays_ = 0;
    begin_period();
  }

  void begin_period() {
    ++period_;
    unreported_ = 0;
  }

  Turn compete(std::size_t cells) {
    const bool is_like = std::max(ratio(cells, cells_), ratio(cells_, cells)) <= kLikeSize;
    const bool has_gone = !is_like && ++strays_ > kMostStrays;
    if (has_gone && rival().timed == 0) {
      best_ = holder_;
      begin_contest();
      return {best_, false, cells, period_};
    }
    bool is_complete = true;
    for (const Form form : {best_, other_than(best_)}) {
      if (has_gone || !needs_time(form)) continue;
      is_complete = false;
      if (!is_like) continue;
      ++of(form).timed;
      return {form, true, cells, period_};
    }
    if (is_complete && unreported_ == 0) settle();
    return {best_, false, cells, period_};
  }

  /// A first time may be a cold one, so each form gets a second, unless that is a rival which has clearly lost.
  bool needs_time(Form form) {
    const Record& holder = of(holder_);
    const bool is_brief = holder_ == Form::InOrder && holder.least != 0 && holder.least < kBrief;
    if (is_brief && rival().timed == 0) return false;
    if (form == holder_) return holder.timed == 0 || (holder.timed == 1 && rival().timed != 0);
    if (rival().timed != 1) return rival().timed == 0;
    const double slack = rival().has_run ? 2 * kCostOfTiming : kColdStart;
    return form == best_ || (unreported_ == 0 && !has_lost_by(form, kNarrowLoss, slack));
  }

  void score(Form form, LaunchTime time) {
    Record& record = of(form);
    record.least = record.first == 0 ? time.own() : std::min(record.first, time.whole);
    if (record.first == 0) record.first = time.whole;
    record.most = std::max(record.most, time.own());
    const Record& planned = of(Form::Planned);
    const Record& in_order = of(Form::InOrder);
    if (planned.least == 0 || in_order.least == 0) return;
    // Where light and heavy launches take turns, the light ones mustn't decide.
    const bool loses_when_heavy = in_order.most > kFarLoss * planned.most + kColdStart;
    best_ = planned.least + kCostOfTiming / 4 < in_order.least || loses_when_heavy ? Form::Planned : Form::InOrder;
  }

  void settle() {
    const Form last_holder = std::exchange(holder_, best_);
    latest_ = of(holder_).least;
    const double loss = std::max(0.0, rival().least - latest_) * static_cast<double>(rival().runs);
    rival().debt += loss + kCostOfTiming * (rival().timed + of(holder_).timed);
    far_losses_ = has_lost_by(other_than(holder_), kFarLoss, 2 * kCostOfTiming) ? far_losses_ + 1 : 0;
    is_settled_ = true;
    launches_ = 0;
    unwatched_ = 0;
    if (holder_ != last_holder) watches_ = 0;
    doubt_ = 0;
    begin_period();
  }

  /// Other work on the device may have decided the last contest, and a change of the data may show in one form only.
  bool calls_for_contest() {
    if (std::exchange(has_moved_, false) && far_losses_ < kMostFarLosses && can_afford_trial()) return true;
    if (launches_ < patience_) return false;
    launches_ = 0;
    if (rival().debt != 0 || far_losses_ > 1) return false;
    patience_ *= 4;
    return true;
  }

  bool can_afford_trial() { return rival().debt <= kAllowance * latest_; }
  double time_of_launch() const { return std::max(latest_, kCostOfTiming); }

  /// Short launches are often held up by the host, which timing costs more, so they are watched ever more seldom.
  bool is_watch_due() const {
    const std::uint64_t rarity = latest_ < kShort ? std::min(1 + watches_ / 4, kMostRarity) : 1;
    return (unwatched_ + time_of_launch()) * kShareOfWatching >= kCostOfTiming * static_cast<double>(rarity);
  }

  Turn watch(std::size_t cells) {
    const double time = time_of_launch();
    for (Record& record : records_) record.debt = std::max(0.0, record.debt - kShareOfTrials * time);
    ++launches_;
    const bool is_timed = is_watch_due() && unreported_ < kMostUnreported;
    unwatched_ = is_timed ? 0 : unwatched_ + time;
    if (is_timed) ++watches_;
    return {best_, is_timed, cells, period_};
  }

  void note_change(std::size_t cells, LaunchTime time) {
    latest_ = time.own();
    // Cells add nothing to the time until they fill the card.
    const double scale = ratio(cells, cells_);
    const double usual = of(holder_).least;
    if (latest_ <= kRise * usual * std::max(scale, 1.0) + 2 * kCostOfTiming &&
        time.whole >= kFall * usual * std::min(scale, 1.0) - kCostOfTiming) {
      if (doubt_ != 0) --doubt_;
      return;
    }
    // It takes two odd times, close together, to bring back a form that is costly to try.
    const bool is_sure = far_losses_ == 0 || doubt_ != 0;
    doubt_ = 2;
    if (!is_sure || !can_afford_trial()) return;

    const bool had_less = holder_ == Form::InOrder && far_losses_ == 0 && rival().least != 0 &&
                          kFarLoss * rival().least * scale + 4 * kCostOfTiming < latest_;
    begin_contest();
    cells_ = cells;
    far_losses_ = 0;
    of(holder_).timed = 1;
    score(holder_, time);
    // So that launches which are queued before the contest ends needn't wait for it.
    if (had_less) best_ = Form::Planned;
  }

  std::array<Record, 2> records_{};
  Form best_;
  Form holder_;
  bool is_settled_ = false;
  std::uint32_t period_ = 0;
  std::uint32_t unreported_ = 0;
  std::size_t cells_ = 0;     ///< Of the launches that compete.
  std::uint32_t strays_ = 0;  ///< Launches of other sizes during the contest.

  std::uintptr_t inputs_ = 0;
  std::uint64_t stay_ = 0;  ///< The launches in a row that had those inputs.
  bool has_moved_ = false;
  std::uint64_t watches_ = 0;  ///< Since the holder last changed.

  // Since the last contest.
  std::uint64_t launches_ = 0;
  double latest_ = 0;
  double unwatched_ = 0;
  std::uint32_t doubt_ = 0;       ///< For how many more times the last odd one is remembered.
  std::uint32_t far_losses_ = 0;  ///< In a row, on the same data.
  std::uint64_t patience_ = kFirstPatience;
};

}  // namespace poly::detail
