#include "driver/python/native/source.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>

#include "base/model/settings.h"
#include "base/system/files.h"
#include "driver/jit/tuning_files.h"
#include "driver/python/native/errors.h"
#include "driver/python/native/text.h"
#include "driver/python/native/unlocked.h"

namespace polyc::python {
namespace {

std::uint32_t read_setting(const Setting& setting, nb::handle given) {
  if (setting.words.empty()) {
    std::uint64_t size = 0;
    if (PyIndex_Check(given.ptr()) == 0 || nb::isinstance<nb::bool_>(given) || !nb::try_cast(given, size)) size = 0;
    const std::optional<std::string> flaw = setting.flaw_of(size);
    if (flaw) throw poly::Error(fmt::format("{}, not {}", *flaw, nb::repr(given).c_str()));
    return static_cast<std::uint32_t>(size);
  }
  const auto is_given = [&](std::string_view word) { return given.equal(to_text(word)); };
  const auto found = std::ranges::find_if(setting.words, is_given);
  if (found != setting.words.end()) return static_cast<std::uint32_t>(found - setting.words.begin());
  throw poly::Error(fmt::format("`{}` is {}, but must be one of '{}'", setting.name, nb::repr(given).c_str(),
                                fmt::join(setting.words, "', '")));
}

CompileOptions read_options(const nb::dict& given) {
  CompileOptions options;
  for (const Setting& setting : kernel_options()) {
    const nb::object value = given.attr("get")(to_text(setting.name));
    if (!value.is_none()) setting.option.set(options.defaults, read_setting(setting, value));
  }
  options.overflow_checks = nb::cast<bool>(given["overflow_checks"]);
  return options;
}

void warn(const std::string& text) {
  const nb::object category = nb::module_::import_("polyc._errors").attr("CompileWarning");
  // The caller of `run` is two frames up.
  if (PyErr_WarnFormat(category.ptr(), 2, "%U", to_text(text).ptr()) != 0) throw nb::python_error();
}

}  // namespace

Source::Source(const nb::bytes& path, nb::handle text, const nb::dict& options) try
    : path_(to_path(path)), options_(read_options(options)) {
  if (const nb::object file = options["tuning"]; !file.is_none()) {
    file_ = jit::read_tuning(to_path(nb::cast<nb::bytes>(file)));
  }
  const bool is_given = !text.is_none();
  if (is_given) text_ = to_string(nb::cast<nb::bytes>(text));

  const Unlocked unlocked;
  if (!is_given) {
    std::optional<std::string> found = read_source(path_);
    if (!found) throw poly::Error(fmt::format("there is no file `{}`", path_));
    text_ = std::move(*found);
  }
  untuned_ = jit::Program::from_text(path_, text_, options_);
} catch (const SystemError& failure) {
  throw poly::Error(failure.what());
}

nb::list Source::warnings() const {
  nb::list texts;
  for (const jit::Message& message : untuned_->warnings()) texts.append(to_text(message.text));
  return texts;
}

jit::Program Source::program_for(poly::Device device) {
  if (const auto found = tuned_.find(device.ordinal()); found != tuned_.end()) return found->second;
  const auto adopted = adopted_.find(device.ordinal());
  if (adopted == adopted_.end() && !file_) return *untuned_;
  const jit::Program program = compile_tuned(device, adopted == adopted_.end() ? *file_ : adopted->second);
  return tuned_.insert_or_assign(device.ordinal(), program).first->second;
}

jit::Program Source::compile_with(const CompileOptions& options) const {
  const Unlocked unlocked;
  return jit::Program::from_text(path_, text_, options);
}

jit::Program Source::compile_tuned(poly::Device device, const tuning::File& plans) const {
  CompileOptions options = options_;
  options.tuning = plans;
  options.card = jit::card_of(device);
  if (!is_current()) {
    warn(fmt::format("`{}` runs untuned, as a module of it has changed since it was loaded", path_));
    return *untuned_;
  }
  const jit::Program program = compile_with(options);
  for (const jit::Message& message : program.warnings()) {
    if (std::ranges::count(untuned_->warnings(), message.text, &jit::Message::text) == 0) warn(message.text);
  }
  return program;
}

void Source::adopt(poly::Device device, const tuning::Entry& winner) {
  adopted_.try_emplace(device.ordinal(), file_.value_or(tuning::File())).first->second.record(winner);
  tuned_.erase(device.ordinal());
}

bool Source::is_current() const try {
  // The JIT keeps one copy of each program.
  return &compile_with(options_).overloads() == &overloads();
} catch (const jit::CompileError&) {
  return false;
}

}  // namespace polyc::python
