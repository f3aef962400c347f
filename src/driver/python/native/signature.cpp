#include "driver/python/native/signature.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "driver/python/native/errors.h"

namespace polyc::python {
namespace {

nb::handle* option_named(LaunchOptions& options, nb::handle name) {
  if (PyUnicode_CompareWithASCIIString(name.ptr(), "space") == 0) return &options.space;
  if (PyUnicode_CompareWithASCIIString(name.ptr(), "limit") == 0) return &options.limit;
  if (PyUnicode_CompareWithASCIIString(name.ptr(), "stream") == 0) return &options.stream;
  if (PyUnicode_CompareWithASCIIString(name.ptr(), "device") == 0) return &options.device;
  return nullptr;
}

}  // namespace

Signature::Signature(Source& source, nb::list overloads)
    : source_(&source),
      described_(std::move(overloads)),
      first_(nb::cast<std::size_t>(described_[0].attr("number"))),
      overloads_(std::span(source.overloads()).subspan(first_, described_.size())),
      positions_(nb::cast<nb::dict>(described_[0].attr("positions"))) {}

LaunchOptions Signature::match(const nb::tuple& args, const nb::dict& kwargs, std::span<Given> given) const {
  const auto refuse = [&](const std::string& reason) {
    std::vector<std::string> names;
    for (const jit::Parameter& param : params()) names.push_back(param.name);
    throw ArgumentError(fmt::format("kernel `{}` {}; it takes ({})", name(), reason, fmt::join(names, ", ")));
  };
  if (args.size() > given.size()) refuse(fmt::format("got {} arguments", args.size()));
  for (std::size_t i = 0; i < args.size(); ++i) given[i].object = args[i];

  LaunchOptions options;
  for (const auto [keyword, value] : kwargs) {
    const nb::handle position = PyDict_GetItem(positions_.ptr(), keyword.ptr());
    // A parameter may have an option's name. The keyword is the option once the parameter has its argument.
    if (position && !given[nb::cast<std::size_t>(position)].object) {
      given[nb::cast<std::size_t>(position)].object = value;
    } else if (nb::handle* option = option_named(options, keyword)) {
      if (!value.is_none()) *option = value;
    } else {
      refuse(fmt::format("{} `{}`", position ? "got two arguments for" : "has no parameter", nb::str(keyword).c_str()));
    }
  }
  for (std::size_t i = 0; i < given.size(); ++i) {
    if (!given[i].object) refuse(fmt::format("got no argument for `{}`", params()[i].name));
  }
  return options;
}

std::size_t Signature::choose(std::span<const Given> given, bind::Arrays arrays) const {
  const std::vector<std::size_t> suited = overloads_.choose(
      arrays, [&](std::size_t overload, std::size_t param) { return judge(overload, param, given[param].object); });
  if (suited.size() == 1) return suited.front();
  std::vector<std::string> indices;
  for (const std::size_t overload : suited) {
    indices.push_back(fmt::format("['{}']", fmt::join(overloads_[overload].type_args, "', '")));
  }
  throw Refusal{fmt::format("the arguments suit several overloads; index it with {}", fmt::join(indices, " or ")),
                true};
}

bind::ValueFit Signature::judge(std::size_t overload, std::size_t param, nb::handle value) const {
  const nb::object judged = described_[overload].attr("judge")(param, value);
  const nb::object refusal = judged[0];
  if (!refusal.is_none()) return {nb::str(refusal).c_str()};
  const nb::object dtype = judged[1];
  if (dtype.is_none()) return {};
  return {.dtype = *read_dtype(dtype)};
}

nb::bytes Signature::pack(std::size_t overload, std::size_t param, nb::handle value) const {
  return nb::cast<nb::bytes>(described_[overload].attr("pack")(param, value));
}

}  // namespace polyc::python
