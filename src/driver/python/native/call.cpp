#include "driver/python/native/call.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <exception>
#include <utility>

#include "driver/bind/integers.h"
#include "driver/bind/strides.h"
#include "driver/python/native/errors.h"
#include "driver/python/native/frameworks.h"
#include "driver/python/native/unlocked.h"
#include "driver/python/native/values.h"
#include "poly/host/launch.h"

namespace polyc::python {
namespace {

std::string device_name(int ordinal) { return ordinal < 0 ? "cpu" : fmt::format("cuda:{}", ordinal); }

int ordinal_of(nb::handle device) {
  return nb::cast<int>(nb::module_::import_("polyc._frameworks").attr("device_ordinal")(device));
}

/// The result points into `extents`.
bind::Shape read_space(nb::handle space, std::span<std::uint64_t> extents) {
  const bool is_shape = nb::isinstance<nb::tuple>(space) || nb::isinstance<nb::list>(space);
  const std::size_t rank = is_shape ? nb::len(space) : 1;
  bool is_valid = rank <= extents.size();
  for (std::size_t axis = 0; is_valid && axis < rank; ++axis) {
    const nb::object extent = is_shape ? nb::object(space[axis]) : nb::borrow(space);
    is_valid = PyIndex_Check(extent.ptr()) != 0 && !PyBool_Check(extent.ptr()) &&
               nb::try_cast(nb::int_(extent), extents[axis]) && std::in_range<std::int64_t>(extents[axis]);
  }
  if (is_valid) return extents.first(rank);
  throw ArgumentError(fmt::format("`space` is {}, but must be a number of cells, or a shape of up to three axes",
                                  nb::repr(space).c_str()));
}

poly::detail::Memory start_of(const Array& array) {
  return {&device_at(array.device).backend(), array.data, 0, array.allocation};
}

/// Python and C each buffer what they print.
void flush_python_output() {
  const nb::handle output = PySys_GetObject("stdout");
  if (output && !output.is_none()) output.attr("flush")();
}

}  // namespace

std::string Call::subject(const Role& role) const {
  if (!role.param) return "the limit";
  return fmt::format("{}`{}`", poly::prefix_for(role.part), signature_.params()[*role.param].name);
}

void Call::refuse(const std::string& subject, const Refusal& refusal) const {
  const std::string message =
      fmt::format("kernel `{}`: {}{}{}", signature_.name(), subject, subject.empty() ? "" : " ", refusal.reason);
  if (refusal.is_of_type) throw ArgumentError(message);
  throw poly::Error(message);
}

/// Has an error of `action` name the array.
template <class Action>
void Call::guarded(const Role& role, Action action) const try {
  action();
} catch (const Refusal& refusal) {
  refuse(subject(role), refusal);
} catch (nb::python_error& error) {
  if (!error.matches(PyExc_Exception)) throw;
  const nb::object type = nb::module_::import_("polyc._errors").attr("Error");
  nb::raise_from(error, type, "kernel `%s`: %s can't be shared: %S", signature_.name().c_str(), subject(role).c_str(),
                 error.value().ptr());
}

template <class Action>
void Call::for_each_array(Action action) {
  for (std::size_t i = 0; i < given_.size(); ++i) {
    const jit::Parameter& param = signature_.params()[i];
    if (!param.properties().is_buffer()) continue;
    const Role role = {.param = i, .is_written = param.is_written()};
    guarded(role, [&] { action(role, given_[i].array); });
  }
  for (Integers& each : integers_) guarded(each.role, [&] { action(each.role, each.array); });
}

Call::Call(Signature& signature, const nb::tuple& args, const nb::dict& kwargs)
    : signature_(signature),
      given_(signature.params().size(), &arena_),
      options_(signature.match(args, kwargs, given_)) {
  refuse_if_traced(signature.name());
  find_integers();
  for_each_array([&](const Role& role, Array& array) { array.open(role.is_written); });
  choose_device();
  if (device_.is_cuda()) choose_stream();
  for_each_array([&](const Role& role, Array& array) {
    if (array.is_exported_late()) order_ ? order_->export_array(array) : array.export_for(nb::none());
    // The driver doesn't know the memory that a graph under capture allocates.
    if (array.framework == Framework::Dlpack && !(order_ && order_->is_in_graph())) array.require_memory();
    if (array.is_read_only && role.is_written) throw Refusal{"is read-only, but the kernel writes it"};
  });
  try {
    bind_arguments();
  } catch (const Refusal& refusal) {
    refuse(refusal.param ? subject({refusal.param}) : "", refusal);
  }
}

void Call::find_integers() {
  const auto add = [&](const Role& role, nb::handle object) { integers_.emplace_back(role).array.source = object; };
  for (std::size_t i = 0; i < given_.size(); ++i) {
    const nb::handle object = given_[i].array.source = given_[i].object;
    const poly::Second part = signature_.params()[i].second();
    const bool is_count = part == poly::Second::Count;
    if (part == poly::Second::None || (!is_count && !nb::isinstance<nb::tuple>(object))) continue;
    if (!nb::isinstance<nb::tuple>(object) || PyTuple_Size(object.ptr()) != 2) {
      refuse(
          subject({i}),
          {is_count ? "must be a tuple `(buffer, count)`" : "must be an array, or a tuple `(values, offsets)`", true});
    }
    given_[i].array.source = PyTuple_GetItem(object.ptr(), 0);
    add({i, part, is_count}, PyTuple_GetItem(object.ptr(), 1));
  }
  if (options_.limit) add({}, options_.limit);
}

void Call::choose_device() {
  std::optional<int> ordinal;
  std::optional<Role> first;
  if (options_.device) ordinal = ordinal_of(options_.device);
  for_each_array([&](const Role& role, const Array& array) {
    if (!ordinal) {
      ordinal = array.device;
      first = role;
    }
    if (array.device == *ordinal) return;
    throw Refusal{fmt::format("is on the device {}, but {} is on {}", device_name(array.device),
                              first ? subject(*first) : "the launch", device_name(*ordinal))};
  });
  device_ = device_at(ordinal ? *ordinal : ordinal_of(nb::none()));
  if (options_.stream && !device_.is_cuda()) {
    throw poly::Error(fmt::format("kernel `{}` got a `stream`, but runs on the CPU", signature_.name()));
  }
}

void Call::choose_stream() {
  order_.emplace(device_.ordinal(), options_.stream);
  for_each_array([&](const Role& role, const Array& array) { order_->add(array, role.is_written); });
  order_->choose_stream();
}

poly::detail::IntegerMemory Call::bind_integers(const Integers& integers) const {
  using enum bind::IntegerUse;
  const Role& role = integers.role;
  const bind::IntegerUse use = !role.param ? Limit : role.part == poly::Second::Count ? Count : Offsets;
  poly::detail::IntegerMemory bound;
  guarded(role, [&] { bound = bind::to_integers(integers.array.described(), use, start_of(integers.array)); });
  return bound;
}

void Call::bind_arguments() {
  std::pmr::vector<std::optional<bind::Array>> arrays(given_.size(), &arena_);
  for (std::size_t i = 0; i < given_.size(); ++i) {
    if (signature_.params()[i].properties().is_buffer()) arrays[i] = given_[i].array.described();
  }
  chosen_ = signature_.choose(given_, arrays);
  const bind::Overloads& overloads = signature_.overloads();
  std::pmr::vector<std::optional<bind::Shape>> shapes(given_.size(), &arena_);
  for (std::size_t i = 0; i < given_.size(); ++i) {
    if (arrays[i]) shapes[i] = overloads.read(chosen_, i, *arrays[i]).shape;
  }
  std::pmr::vector<bind::Ragged> ragged(&arena_);
  for (const Integers& each : integers_) {
    if (each.role.part == poly::Second::Offsets)
      ragged.push_back({*each.role.param, bind_integers(each).memory.length - 1});
  }
  space_ = choose_space(shapes, ragged);
  arguments_.resize(given_.size(), poly::Argument::value(nullptr));
  bind_values();
  for (std::size_t i = 0; i < given_.size(); ++i) {
    if (!arrays[i]) continue;
    guarded({i}, [&] {
      arguments_[i] =
          bind::to_argument(overloads[chosen_].params[i], *arrays[i], *shapes[i], start_of(given_[i].array));
    });
  }
  for (const Integers& each : integers_) {
    if (each.role.param) {
      arguments_[*each.role.param].set_second(bind_integers(each));
    } else {
      space_ = {space_.space(), bind_integers(each)};
    }
  }
}

poly::Space Call::choose_space(bind::Shapes shapes, std::span<const bind::Ragged> ragged) const {
  std::array<std::uint64_t, 3> extents{};
  const auto asked = options_.space ? std::optional(read_space(options_.space, extents)) : std::nullopt;
  const std::optional<bind::Shape> found = bind::find_space(signature_.overloads()[chosen_], shapes, ragged, asked);
  if (!found) {
    throw ArgumentError(
        fmt::format("kernel `{}` needs `space=`, as no per-cell argument gives it one", signature_.name()));
  }
  return bind::space_of(*found);
}

void Call::bind_values() {
  const std::vector<jit::Parameter>& params = signature_.overloads()[chosen_].params;
  std::size_t room = 0;
  for (const jit::Parameter& param : params) {
    if (param.properties().is_value()) room += param.type.size + param.type.align;
  }
  values_.resize(room);
  void* next = values_.data();
  for (std::size_t i = 0; i < params.size(); ++i) {
    if (!params[i].properties().is_value()) continue;
    const jit::DataType& type = params[i].type;
    std::align(type.align, type.size, next, room);
    if (!pack_quickly(type, given_[i].object, next)) {
      const nb::bytes bytes = signature_.pack(chosen_, i, given_[i].object);
      std::memcpy(next, bytes.data(), std::min<std::size_t>(bytes.size(), type.size));
    }
    arguments_[i] = poly::Argument::value(next);
    next = static_cast<std::byte*>(next) + type.size;
    room -= type.size;
  }
}

void Call::wait_for_arrays() const {
  if (order_) order_->wait_for_arrays();
}

void Call::launch() {
  const poly::Kernel& kernel = signature_.source().program_for(device_).kernel(overload());
  const poly::Stream chosen = stream();
  std::pmr::vector<void*> slots(poly::slots_for(arguments_.size()), &arena_);
  if (kernel.prints) flush_python_output();
  wait_for_arrays();
  std::exception_ptr cut_short;
  try {
    const Unlocked unlocked;
    poly::launch(chosen, space_, kernel, arguments_.data(), slots.data());
  } catch (const poly::Fault&) {
    cut_short = std::current_exception();
  } catch (const nb::python_error&) {
    cut_short = std::current_exception();
  }
  if (kernel.prints) std::fflush(stdout);
  // On the CPU, some cells may have run all the same.
  if (!cut_short || !order_) hand_arrays_back();
  if (cut_short) std::rethrow_exception(cut_short);
}

void Call::hand_arrays_back() {
  nb::object owners;
  for_each_array([&](const Role& role, const Array& array) {
    if (role.is_written) array.note_write();
    if (!order_) return;
    array.note_stream(order_->stream());
    if (!order_->must_keep(array)) return;
    if (!owners) owners = nb::list();
    nb::borrow<nb::list>(owners).append(array.owner);
  });
  if (order_) order_->hand_back(std::move(owners));
}

}  // namespace polyc::python
