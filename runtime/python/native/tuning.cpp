#include "tuning.h"

#include <algorithm>

#include "errors.h"
#include "text.h"

namespace polyc::python {
namespace {

void allow_interrupt(const jit::TuneProgress& /*progress*/) {
  const nb::gil_scoped_acquire locked;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

}  // namespace

jit::TuneResult tune_call(Source& source, const Call& call) {
  if (!source.is_current()) throw poly::Error("`" + source.path() + "` or a module of it has changed; load it again");
  const jit::TuneRequest request{source.path(), source.text(), source.options(), call.overload(),
                                 call.stream(), call.space(),  call.arguments()};
  call.wait_for_arrays();
  jit::TuneResult result;
  {
    const nb::gil_scoped_release unlocked;
    result = jit::tune(request, allow_interrupt);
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
