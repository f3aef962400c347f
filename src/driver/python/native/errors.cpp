#include "driver/python/native/errors.h"

#include <exception>
#include <string_view>

#include "base/system/error.h"
#include "driver/jit/program.h"
#include "driver/python/native/text.h"

namespace polyc::python {
namespace {

template <class... Details>
void set_error(const char* type_name, const std::exception& error, const Details&... details) {
  const nb::object type = nb::module_::import_("polyc._errors").attr(type_name);
  PyErr_SetObject(type.ptr(), type(to_text(error.what()), details...).ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const poly::Fault& fault) {
    set_error("Fault", fault, to_text(fault.file()), fault.line(), to_text(fault.message()), fault.cell(),
              to_text(fault.variant()));
  } catch (const jit::CompileError& error) {
    nb::list messages;
    for (const jit::Message& message : error.messages()) messages.append(to_text(message.json));
    set_error("CompileError", error, messages);
  } catch (const ArgumentError& error) {
    set_error("ArgumentError", error);
  } catch (const poly::Error& error) {
    set_error("Error", error);
  } catch (const Interrupted&) {
    PyErr_SetNone(PyExc_KeyboardInterrupt);
  }
}

}  // namespace

void translate_errors() { nb::register_exception_translator(translate); }

}  // namespace polyc::python
