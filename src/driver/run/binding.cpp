#include "driver/run/binding.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "base/support/suggest.h"
#include "base/system/files.h"
#include "driver/bind/integers.h"
#include "driver/bind/overloads.h"
#include "driver/bind/space.h"
#include "driver/run/literals.h"
#include "poly/host/error.h"

namespace polyc::run {
namespace {

/// What the request has for one parameter.
struct Given {
  std::string text;  ///< Empty if it has nothing.
  std::optional<npy::Array> file;

  bool is_literal() const { return !text.empty() && !file; }
};

std::string without_spaces(std::string text) {
  std::erase(text, ' ');
  return text;
}

std::span<const jit::Overload> overloads_named(std::span<const jit::Overload> overloads, const std::string& name) {
  std::vector<std::string> names;
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < overloads.size(); ++i) {
    const jit::Overload& each = overloads[i];
    const std::string spelled = name.ends_with('>') ? each.overload_name : each.name;
    if (names.empty() || names.back() != spelled) names.push_back(spelled);
    if (name.empty() || without_spaces(name) == without_spaces(spelled)) found.push_back(i);
  }
  if (names.empty()) throw poly::Error("the file has no `#[kernel]`");
  if (found.empty())
    throw poly::Error(fmt::format("there is no kernel `{}`; the file has {}", name, quoted_list(names)));
  if (name.empty() && names.size() > 1) throw poly::Error("name one of the file's kernels: " + quoted_list(names));
  return overloads.subspan(found.front(), found.size());
}

/// Has an error of `make` give that name.
template <class Make>
Elements elements_for(const std::string& name, const Make& make) try {
  return make();
} catch (const poly::Error& failure) {
  throw poly::Error(fmt::format("`{}`: {}", name, failure.what()));
}

/// No literal has a slash, or ends so.
npy::Array read_array(const Assignment& value) try {
  std::optional<std::string> bytes = read_file(value.text);
  if (!bytes) throw poly::Error(fmt::format("`{}`: there is no file `{}`", value.name, value.text));
  return npy::read(std::move(*bytes));
} catch (const npy::FormatError& failure) {
  throw poly::Error(fmt::format("`{}`: `{}` {}", value.name, value.text, failure.what()));
} catch (const SystemError& failure) {
  throw poly::Error(fmt::format("`{}`: {}", value.name, failure.what()));
}

constexpr std::string_view kOffsetsSuffix = ".offsets";

/// A struct's field may have that name too.
bool gives_offsets(const jit::Overload& overload, const Assignment& value) {
  return value.name.ends_with(kOffsetsSuffix) &&
         std::ranges::count(overload.params, value.name, &jit::Parameter::name) == 0;
}

SecondArgument to_second(npy::Array array, bind::IntegerUse use) {
  return {bind::to_integers({.dtype = &array.dtype, .shape = array.shape, .is_copied = true}, use, {}),
          std::move(array.bytes)};
}

SecondArgument read_offsets(const Assignment& value) try {
  const auto parse = [&] { return parse_literal(value.text, jit::usize_type()); };
  return to_second(
      names_file(value.text) ? read_array(value) : to_array(elements_for(value.name, parse), jit::usize_type()),
      bind::IntegerUse::Offsets);
} catch (const bind::Refusal& refusal) {
  throw poly::Error(fmt::format("`{}` {}", value.name, refusal.reason));
}

/// The offsets that `values` give, and a count for each parameter that needs one.
std::map<std::size_t, SecondArgument> read_seconds(const jit::Overload& overload,
                                                   const std::vector<Assignment>& values) {
  std::map<std::size_t, SecondArgument> seconds;
  for (const Assignment& value : values) {
    if (!gives_offsets(overload, value)) continue;
    const std::string name = value.name.substr(0, value.name.size() - kOffsetsSuffix.size());
    const std::size_t param = find_parameter(overload, name);
    if (!overload.params[param].is_row()) {
      throw poly::Error(fmt::format("`{}` takes no offsets, as it is no `#[row]`", name));
    }
    seconds[param] = read_offsets(value);
  }
  for (std::size_t i = 0; i < overload.params.size(); ++i) {
    if (overload.params[i].second() != poly::Second::Count) continue;
    seconds[i] = to_second(to_array(zeros(jit::usize_type(), {}), jit::usize_type()), bind::IntegerUse::Count);
  }
  return seconds;
}

/// In the order of the parameters, which all overloads of a kernel name alike.
std::vector<Given> read_values(const jit::Overload& overload, std::vector<Assignment> values) {
  std::erase_if(values, [&](const Assignment& value) { return gives_offsets(overload, value); });
  std::vector<Given> all(overload.params.size());
  for (const Assignment& value : values) all[find_parameter(overload, value.name)].text = value.text;

  std::vector<std::string> missing;
  for (const jit::Parameter& param : overload.params) {
    const bool is_given = std::ranges::find(values, param.name, &Assignment::name) != values.end();
    if (!is_given && !param.is_written() && param.type.size != 0) missing.push_back(param.name);
  }
  if (!missing.empty()) {
    throw poly::Error(fmt::format("kernel `{}` is missing a value for {}; add {}=FILE.npy or a literal", overload.name,
                                  quoted_list(missing), missing.front()));
  }

  for (const Assignment& value : values) {
    if (names_file(value.text)) all[find_parameter(overload, value.name)].file = read_array(value);
  }
  return all;
}

Elements literal_for(const jit::Parameter& param, const Given& given) {
  return elements_for(param.name, [&] { return parse_literal(given.text, param.type); });
}

std::optional<bind::Array> array_of(const Given& given) {
  if (!given.file) return std::nullopt;
  return bind::Array{.dtype = &given.file->dtype, .shape = given.file->shape, .is_copied = true};
}

std::size_t pick_overload(const bind::Overloads& overloads, const std::vector<Given>& given) {
  std::vector<std::optional<bind::Array>> arrays;
  for (const Given& each : given) arrays.push_back(array_of(each));
  const auto judge = [&](std::size_t overload, std::size_t param) -> bind::ValueFit {
    try {
      if (given[param].is_literal()) literal_for(overloads[overload].params[param], given[param]);
      return {};
    } catch (const poly::Error& failure) {
      return {failure.what()};
    }
  };
  const std::vector<std::size_t> suited = overloads.choose(arrays, judge);
  if (suited.size() == 1) return suited.front();
  std::vector<std::string> names;
  for (const std::size_t overload : suited) names.push_back(overloads[overload].overload_name);
  throw poly::Error(fmt::format("these values suit {}; name one as the kernel", quoted_list(names)));
}

/// Rows that the request leaves out are like the first that it gives, so they get that one's offsets too.
void share_offsets(Binding& binding, const jit::Overload& overload, const std::vector<Given>& given, std::size_t made) {
  std::size_t like = 0;
  while (!overload.params[like].is_row() || given[like].text.empty()) ++like;
  if (binding.seconds.contains(like)) binding.seconds.try_emplace(made, binding.seconds.at(like));
}

/// Finds the space, and makes the elements that the request leaves out, or gives only once for all cells.
void fill_in(Binding& binding, const jit::Overload& overload, const std::vector<Given>& given,
             const npy::Shape& asked) {
  std::vector<std::optional<bind::Shape>> shapes(given.size());
  bool has_repeated_literal = false;
  for (std::size_t i = 0; i < given.size(); ++i) {
    const npy::Shape& shape = binding.arguments[i].shape;
    const bool is_repeated = overload.params[i].is_per_cell() && given[i].is_literal() && shape.empty();
    if (!given[i].text.empty() && !is_repeated) shapes[i] = shape;
    has_repeated_literal |= is_repeated;
  }
  std::vector<bind::Ragged> ragged;
  for (const auto& [param, second] : binding.seconds) {
    if (overload.params[param].is_row()) ragged.push_back({param, second.integers.memory.length - 1});
  }
  auto space =
      bind::find_space(overload, shapes, ragged, asked.empty() ? std::nullopt : std::optional<bind::Shape>(asked));
  if (!space && has_repeated_literal) space = bind::find_space(overload, shapes, ragged, bind::Shape());  // One cell.
  if (!space) throw poly::Error("no per-cell input gives the space; add --space W[xH[xD]]");
  binding.space = bind::space_of(*space);

  for (std::size_t i = 0; i < given.size(); ++i) {
    if (shapes[i]) continue;
    const jit::Parameter& param = overload.params[i];
    const std::optional<bind::Shape> found = bind::shape_to_make(overload, i, shapes, *space);
    if (!found && param.axes != 0) {
      throw poly::Error(
          fmt::format("nothing gives the shape of the grid `{0}`; add {0}=FILE.npy or a literal", param.name));
    }
    if (!found) {
      throw poly::Error(
          fmt::format("nothing gives the length of the rows of `{0}`; add {0}=FILE.npy, or '{0}=[[0; LENGTH]; {1}]'",
                      param.name, npy::count_of(*space)));
    }
    if (param.is_row()) share_offsets(binding, overload, given, i);
    const bool is_appended = param.properties().is_appended();
    const npy::Shape shape =
        is_appended ? npy::Shape{npy::count_of(*space) * param.most_items} : npy::Shape(found->begin(), found->end());
    Elements& elements = binding.arguments[i];
    elements = elements_for(param.name, [&] {
      return given[i].is_literal() ? repeated(elements, param.type, shape) : zeros(param.type, shape);
    });
    if (param.is_row() || param.properties().is_table()) {
      binding.notes.push_back(fmt::format("`{0}` starts as zeros of the shape {1}; for another, add '{0}=[0; LENGTH]'",
                                          param.name, npy::to_string(shape)));
    }
  }
}

[[noreturn]] void refuse_values(const bind::Refusal& refusal, const jit::Overload& overload,
                                const std::vector<Given>& given) {
  if (!refusal.param) throw poly::Error(fmt::format("kernel `{}`: {}", overload.name, refusal.reason));
  const std::string file = refusal.is_of_type ? ": `" + given[*refusal.param].text + "`" : "";
  throw poly::Error(fmt::format("`{}`{} {}", overload.params[*refusal.param].name, file, refusal.reason));
}

}  // namespace

std::size_t find_parameter(const jit::Overload& overload, const std::string& name) {
  std::vector<std::string> names;
  for (const jit::Parameter& param : overload.params) {
    if (param.name == name) return names.size();
    names.push_back(param.name);
  }
  throw poly::Error(fmt::format("kernel `{}` has no parameter `{}`; it has {}", overload.name, name,
                                names.empty() ? "none" : quoted_list(names)));
}

Binding bind_request(std::span<const jit::Overload> all, const Request& request) {
  const bind::Overloads overloads(overloads_named(all, request.kernel));
  std::vector<Given> given = read_values(overloads[0], request.values);
  try {
    const std::size_t picked = pick_overload(overloads, given);
    const jit::Overload& overload = overloads[picked];
    Binding binding = {.overload = static_cast<std::size_t>(&overload - all.data())};
    for (std::size_t i = 0; i < given.size(); ++i) {
      Elements& elements = binding.arguments.emplace_back();
      if (given[i].is_literal()) elements = literal_for(overload.params[i], given[i]);
      if (!given[i].file) continue;
      const bind::Reading reading = overloads.read(picked, i, *array_of(given[i]));
      elements = from_array(*given[i].file, reading, overload.params[i].type);
    }
    binding.seconds = read_seconds(overload, request.values);
    fill_in(binding, overload, given, request.space);
    return binding;
  } catch (const bind::Refusal& refusal) {
    refuse_values(refusal, overloads[0], given);
  }
}

}  // namespace polyc::run
