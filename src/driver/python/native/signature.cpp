#include "driver/python/native/signature.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "driver/python/native/errors.h"

namespace polyc::python {
namespace {

nb::handle* option_named(LaunchOptions& options, nb::handle name) {
  if (PyUnicode_CompareWithASCIIString(name.ptr(), "space") == 0) return &options.space;
  if (PyUnicode_CompareWithASCIIString(name.ptr(), "stream") == 0) return &options.stream;
  if (PyUnicode_CompareWithASCIIString(name.ptr(), "device") == 0) return &options.device;
  return nullptr;
}

}  // namespace

Signature::Signature(Source& source, nb::object overloads)
    : source_(&source),
      overloads_(std::move(overloads)),
      first_(&source.overloads().at(nb::cast<std::size_t>(overloads_.attr("first")))),
      positions_(nb::cast<nb::dict>(overloads_.attr("positions"))) {}

LaunchOptions Signature::match(const nb::tuple& args, const nb::dict& kwargs, std::span<Given> given) const {
  const auto refuse = [&](const std::string& reason) {
    throw ArgumentError(
        fmt::format("kernel `{}` {}; it takes ({})", name(), reason, nb::str(overloads_.attr("names")).c_str()));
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

std::shared_ptr<const Choice> Signature::choose(std::span<const Given> given) {
  const auto is_same = [](const nb::object& dtype, const Given& each) { return dtype.is(each.array.dtype); };
  for (const auto& choice : recent_) {
    if (std::ranges::equal(choice->dtypes, given, is_same)) return choice;
  }

  const auto choice = std::make_shared<Choice>();
  nb::list seen;
  for (const Given& each : given) {
    choice->dtypes.push_back(each.array.dtype);
    seen.append(each.array.dtype ? each.array.dtype : each.object);
  }
  const nb::object chosen = overloads_.attr("choose")(seen);
  choice->overload = nb::cast<std::size_t>(chosen.attr("overload"));
  for (const nb::handle shape : chosen.attr("element_shapes")) {
    std::vector<std::int64_t>& extents = choice->element_shapes.emplace_back();
    for (const nb::handle extent : shape) extents.push_back(nb::cast<std::int64_t>(extent));
  }
  if (nb::cast<bool>(chosen.attr("follows_dtypes"))) {
    constexpr std::size_t kMostRecent = 32;
    if (recent_.size() == kMostRecent) recent_.erase(recent_.begin());
    recent_.push_back(choice);
  }
  return choice;
}

nb::bytes Signature::pack(std::size_t overload, std::size_t param, nb::handle value) const {
  return nb::cast<nb::bytes>(overloads_.attr("pack")(overload, param, value));
}

}  // namespace polyc::python
