#include "driver/python/native/tuning.h"

#include <algorithm>

#include "base/model/settings.h"
#include "driver/python/native/errors.h"
#include "driver/python/native/text.h"
#include "driver/python/native/unlocked.h"

namespace polyc::python {

nb::dict describe_plan(const Plan& plan) {
  const KernelOptions options = options_for(plan);
  nb::dict described;
  for (const Setting& setting : kernel_options()) {
    const std::optional<std::uint32_t> value = setting.option.get(options);
    if (!value && setting.part.get == nullptr) continue;
    const nb::object name = to_text(setting.name);
    described[name] = nb::none();
    if (value) described[name] = setting.words.empty() ? nb::cast(*value) : nb::object(to_text(setting.words[*value]));
  }
  return described;
}

jit::TuneResult tune_call(Source& source, const Call& call, const jit::TimeLimit& limit) {
  // Before any stream is made to wait, which would leave the capture with a loose end.
  if (call.is_captured()) throw poly::Error(jit::kNoTuningUnderCapture);
  if (!source.is_current()) throw poly::Error("`" + source.path() + "` or a module of it has changed; load it again");
  const jit::TuneRequest request{source.path(), source.text(), source.options(), call.overload(),
                                 call.stream(), call.space(),  call.arguments(), limit};
  call.wait_for_arrays();
  jit::TuneResult result;
  {
    const Unlocked unlocked;
    result = jit::tune(request);
  }
  source.adopt(request.stream.device(), result.winner);
  return result;
}

nb::dict describe_tuning(const jit::TuneResult& result) {
  nb::dict described;
  described["plan"] = to_text(polyc::to_string(result.winner.plan));
  described["milliseconds"] = result.winner.milliseconds;
  described["untuned_milliseconds"] = result.winner.untuned_milliseconds;
  const auto busy_lanes = [&](const Plan& plan) {
    const auto trial = std::ranges::find(result.trials, plan, &jit::Trial::plan);
    return trial != result.trials.end() && trial->busy_lanes ? nb::cast(*trial->busy_lanes) : nb::none();
  };
  described["busy_lanes"] = busy_lanes(result.winner.plan);
  described["untuned_busy_lanes"] = busy_lanes(result.untuned);
  described["is_complete"] = result.is_complete;
  described["table"] = to_text(jit::results_table(result, false));
  described["disagrees"] = std::ranges::count(result.trials, jit::Trial::Verdict::Differs, &jit::Trial::verdict) != 0;
  return described;
}

}  // namespace polyc::python
