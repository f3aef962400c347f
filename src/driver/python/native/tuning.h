#pragma once

#include <nanobind/nanobind.h>

#include "driver/python/native/call.h"
#include "driver/python/native/source.h"
#include "driver/tuner/tune.h"

namespace polyc::python {

/// Each option that would ask for the plan, by name. It is `None` where the plan has no such part.
nb::dict describe_plan(const Plan& plan);

/// Finds the fastest plan for `call`, and has `source` use it on that device from now on.
jit::TuneResult tune_call(Source& source, const Call& call, const jit::TimeLimit& limit);

/// As the members of `polyc.Tuning`.
nb::dict describe_tuning(const jit::TuneResult& result);

}  // namespace polyc::python
