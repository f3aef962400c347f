#include "driver/python/native/tuning.h"

#include <algorithm>

#include "driver/python/native/errors.h"
#include "driver/python/native/text.h"
#include "driver/python/native/unlocked.h"

namespace polyc::python {

jit::TuneResult tune_call(Source& source, const Call& call) {
  // Before any stream is made to wait, which would leave the capture with a loose end.
  if (call.is_captured()) throw poly::Error(jit::kNoTuningUnderCapture);
  if (!source.is_current()) throw poly::Error("`" + source.path() + "` or a module of it has changed; load it again");
  const jit::TuneRequest request{source.path(), source.text(), source.options(), call.overload(),
                                 call.stream(), call.space(),  call.arguments()};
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
  described["table"] = to_text(jit::results_table(result, false));
  described["disagrees"] = std::ranges::count(result.trials, jit::Trial::Verdict::Differs, &jit::Trial::verdict) != 0;
  return described;
}

}  // namespace polyc::python
