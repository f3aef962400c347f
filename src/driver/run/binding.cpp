#include "driver/run/binding.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "base/support/suggest.h"
#include "base/system/files.h"
#include "driver/run/literals.h"
#include "driver/run/shapes.h"
#include "poly/host/error.h"

namespace polyc::run {
namespace {

/// What the request has for one parameter.
struct Given {
  std::size_t param = 0;
  std::string text;
  std::optional<npy::Array> file;
  Elements literal;  ///< For the overload that was tried last.
};

std::string without_spaces(std::string text) {
  std::erase(text, ' ');
  return text;
}

std::vector<std::size_t> overloads_named(std::span<const jit::Overload> overloads, const std::string& name) {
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
  return found;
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

/// In the order of the parameters, which all overloads of a kernel name alike.
std::vector<Given> read_values(const jit::Overload& overload, const std::vector<Assignment>& values) {
  std::vector<Given> all;
  for (const Assignment& value : values) all.push_back({find_parameter(overload, value.name), value.text});

  std::vector<std::string> missing;
  for (const jit::Parameter& param : overload.params) {
    const bool is_given = std::ranges::find(values, param.name, &Assignment::name) != values.end();
    if (!is_given && !param.is_written() && param.type.size != 0) missing.push_back(param.name);
  }
  if (!missing.empty()) {
    throw poly::Error(fmt::format("kernel `{}` is missing a value for {}; add {}=FILE.npy or a literal", overload.name,
                                  quoted_list(missing), missing.front()));
  }

  for (std::size_t i = 0; i < values.size(); ++i) {
    if (names_file(values[i].text)) all[i].file = read_array(values[i]);
  }
  std::ranges::sort(all, {}, &Given::param);
  return all;
}

/// Why the values don't suit `overload`, if they don't.
std::optional<std::string> try_overload(const jit::Overload& overload, std::vector<Given>& values) {
  for (Given& value : values) {
    const jit::Parameter& param = overload.params[value.param];
    try {
      if (!value.file) {
        value.literal = parse_literal(value.text, param.type);
      } else if (const std::optional<std::string> reason = mismatch(*value.file, param.type)) {
        return fmt::format("`{}`: `{}` {}", param.name, value.text, *reason);
      }
    } catch (const poly::Error& failure) {
      return fmt::format("`{}`: {}", param.name, failure.what());
    }
  }
  return std::nullopt;
}

std::size_t pick_overload(std::span<const jit::Overload> overloads, const std::vector<std::size_t>& candidates,
                          std::vector<Given>& values) {
  std::vector<std::string> suited;
  std::string reasons;
  std::size_t picked = 0;
  for (const std::size_t i : candidates) {
    if (const std::optional<std::string> reason = try_overload(overloads[i], values)) {
      if (candidates.size() == 1) throw poly::Error(*reason);
      reasons += fmt::format("\n  for {}, {}", overloads[i].overload_name, *reason);
    } else {
      suited.push_back(overloads[i].overload_name);
      picked = i;
    }
  }
  if (suited.empty()) {
    throw poly::Error(fmt::format("no overload of `{}` takes these values{}", overloads[candidates[0]].name, reasons));
  }
  if (suited.size() > 1)
    throw poly::Error(fmt::format("these values suit {}; name one as the kernel", quoted_list(suited)));
  if (picked != candidates.back()) try_overload(overloads[picked], values);
  return picked;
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

Binding bind(std::span<const jit::Overload> overloads, const Request& request) {
  const std::vector<std::size_t> candidates = overloads_named(overloads, request.kernel);
  std::vector<Given> values = read_values(overloads[candidates.front()], request.values);
  const std::size_t picked = pick_overload(overloads, candidates, values);

  std::vector<Operand> operands;
  for (const jit::Parameter& param : overloads[picked].params) operands.push_back({&param});
  for (Given& value : values) {
    Operand& operand = operands[value.param];
    operand.elements = value.file ? from_array(std::move(*value.file), operand.param->type) : std::move(value.literal);
    operand.is_literal = !value.file;
  }
  Binding binding = fit_to_space(std::move(operands), request.space);
  binding.overload = picked;
  return binding;
}

}  // namespace polyc::run
