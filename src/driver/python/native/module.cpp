// `polyc._native`. Its types are in `polyc/_native.pyi`.
#include <nanobind/nanobind.h>

#include "driver/bind/dtypes.h"
#include "driver/jit/background.h"
#include "driver/jit/program.h"
#include "driver/jit/tuning_files.h"
#include "driver/python/native/call.h"
#include "driver/python/native/description.h"
#include "driver/python/native/device_value.h"
#include "driver/python/native/dtypes.h"
#include "driver/python/native/errors.h"
#include "driver/python/native/signature.h"
#include "driver/python/native/source.h"
#include "driver/python/native/streams.h"
#include "driver/python/native/text.h"
#include "driver/python/native/tuning.h"
#include "driver/python/native/unlocked.h"
#include "poly/host/values.h"

namespace polyc::python {
namespace {

void define_module(nb::module_& module) {
  using namespace nb::literals;
  // Kernels that are global variables outlive the module.
  nb::set_leak_warnings(false);
  translate_errors();

  module.attr("version") = POLYC_VERSION;
  module.attr("SPELLINGS") = describe_spellings();
  module.def("add_package_folder", [](const nb::bytes& folder) { jit::add_package_folder(to_string(folder)); });
  module.def("best_device", jit::best_device);
  module.def("current_gpu", current_gpu);
  module.def("device_named", [](const char* name) { return poly::Device::named(name).ordinal(); });
  module.def("is_laid_out_as", [](nb::handle given, nb::handle wanted) {
    return bind::compare(*read_dtype(given), *read_dtype(wanted)) == bind::Likeness::Same;
  });
  module.def("round_to_bfloat16", [](double number) { return static_cast<float>(poly::bf16(number)); });
  module.def("synchronize", synchronize);
  module.def("wait_for_abandoned_steps", jit::wait_for_abandoned_steps, nb::call_guard<Unlocked>());

  nb::class_<Source>(module, "Source")
      .def(nb::init<const nb::bytes&, nb::handle, const nb::dict&>(), "path"_a, "text"_a.none(), "options"_a)
      .def("describe", [](const Source& source) { return describe(source.overloads()); })
      .def("plan",
           [](Source& source, std::size_t overload, int device) {
             return describe_plan(source.program_for(device_at(device)).overloads().at(overload).plan);
           })
      .def("warnings", &Source::warnings);

  nb::class_<Signature>(module, "Signature")
      .def(nb::init<Source&, nb::list>(), nb::keep_alive<1, 2>())
      .def("launch", [](Signature& signature, const nb::tuple& args,
                        const nb::dict& kwargs) { Call(signature, args, kwargs).launch(); })
      .def(
          "tune",
          [](Signature& signature, const nb::tuple& args, const nb::dict& kwargs, nb::handle seconds) {
            const jit::TimeLimit limit =
                seconds.is_none() ? jit::TimeLimit() : jit::TimeLimit(nb::cast<double>(seconds));
            return tune_call(signature.source(), Call(signature, args, kwargs), limit);
          },
          "args"_a, "kwargs"_a, "time_limit"_a.none());

  nb::class_<jit::TuneResult>(module, "TuneResult")
      .def("describe", describe_tuning)
      .def("save", [](const jit::TuneResult& result, const nb::bytes& path) {
        jit::record_tuning(to_path(path), result.winner);
      });

  nb::class_<DeviceValue>(module, "DeviceValue")
      .def(nb::init<int, const nb::bytes&>())
      .def("write", &DeviceValue::write, "value"_a, "stream"_a.none())
      .def("read", &DeviceValue::read);
}

}  // namespace
}  // namespace polyc::python

NB_MODULE(_native, module) { polyc::python::define_module(module); }
