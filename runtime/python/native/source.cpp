#include "source.h"

#include <fmt/format.h>

#include <initializer_list>

#include "errors.h"
#include "system/files.h"
#include "text.h"

namespace polyc::python {
namespace {

template <class Choice>
std::optional<Choice> read_choice(const nb::dict& options, const char* name, std::initializer_list<Choice> choices) {
  const nb::object given = options[name];
  if (given.is_none()) return std::nullopt;
  std::string names;
  for (const Choice choice : choices) {
    if (given.equal(to_text(name_of(choice)))) return choice;
    names += fmt::format("{}'{}'", names.empty() ? "" : ", ", name_of(choice));
  }
  throw poly::Error(fmt::format("`{}` is {}, but must be one of {}", name, nb::repr(given).c_str(), names));
}

CompileOptions read_options(const nb::dict& given) {
  CompileOptions options;
  options.defaults.schedule =
      read_choice(given, "schedule", {Schedule::Merged, Schedule::Split, Schedule::Regroup, Schedule::Auto});
  options.defaults.fp = read_choice(given, "fp", {FloatMode::Strict, FloatMode::Contract, FloatMode::Fast});
  options.overflow_checks = nb::cast<bool>(given["overflow_checks"]);
  return options;
}

}  // namespace

Source::Source(const nb::bytes& path, nb::handle text, const nb::dict& options) try
    : path_(to_string(path)), options_(read_options(options)) {
  if (path_.find('\0') != std::string::npos) throw poly::Error("a path can't have a null byte");
  const bool is_given = !text.is_none();
  if (is_given) text_ = to_string(nb::cast<nb::bytes>(text));

  const nb::gil_scoped_release unlocked;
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

jit::Program Source::program_for(poly::Device /*device*/) { return *untuned_; }

}  // namespace polyc::python
