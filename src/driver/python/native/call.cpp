#include "driver/python/native/call.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <exception>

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

poly::Space read_space(nb::handle space) {
  std::array<std::int64_t, 3> extents{};
  const bool is_shape = nb::isinstance<nb::tuple>(space) || nb::isinstance<nb::list>(space);
  const std::size_t rank = is_shape ? nb::len(space) : 1;
  bool is_valid = rank <= extents.size();
  for (std::size_t axis = 0; is_valid && axis < rank; ++axis) {
    const nb::object extent = is_shape ? nb::object(space[axis]) : nb::borrow(space);
    is_valid = PyIndex_Check(extent.ptr()) != 0 && !PyBool_Check(extent.ptr()) &&
               nb::try_cast(nb::int_(extent), extents[axis]) && extents[axis] >= 0;
  }
  if (is_valid) return space_of(Shape(extents).first(rank));
  throw ArgumentError(fmt::format("`space` is {}, but must be a number of cells, or a shape of up to three axes",
                                  nb::repr(space).c_str()));
}

Shape without_leading_ones(Shape shape) {
  while (!shape.empty() && shape.front() == 1) shape = shape.subspan(1);
  return shape;
}

std::size_t rank_of(const poly::Space& space) { return space.depth() != 1 ? 3 : space.height() != 1 ? 2 : 1; }

/// Whether the first axes are the space and the rest are a row, or else the rows lie end to end along the last.
/// Equal counts are not enough, since a transposed array has one too, unless either of the two is flat.
bool has_rows_for(Shape shape, const poly::Space& space) {
  const auto has_same_lines = [&](const poly::Space& own) {
    return own.height() == space.height() && own.depth() == space.depth();
  };
  for (std::size_t axes = 0; axes <= shape.size(); ++axes) {
    const poly::Space own = space_of(shape.first(axes));
    if (own.size() == space.size() && (has_same_lines(own) || rank_of(own) == 1 || rank_of(space) == 1)) return true;
  }
  return shape.size() <= 1 || has_same_lines(space_of(shape));
}

/// Python and C each buffer what they print.
void flush_python_output() {
  const nb::handle output = PySys_GetObject("stdout");
  if (output && !output.is_none()) output.attr("flush")();
}

}  // namespace

template <class Action>
void Call::for_each_array(Action action) {
  for (std::size_t i = 0; i < given_.size(); ++i) {
    const jit::Parameter& param = signature_.params()[i];
    if (param.kind == ParamKind::Value) continue;
    try {
      action(i, param, given_[i].array);
    } catch (const Refusal& refusal) {
      const std::string message = fmt::format("kernel `{}`: `{}` {}", signature_.name(), param.name, refusal.reason);
      if (refusal.is_of_type) throw ArgumentError(message);
      throw poly::Error(message);
    } catch (nb::python_error& error) {
      if (!error.matches(PyExc_Exception)) throw;
      const nb::object type = nb::module_::import_("polyc._errors").attr("Error");
      nb::raise_from(error, type, "kernel `%s`: `%s` can't be shared: %S", signature_.name().c_str(),
                     param.name.c_str(), error.value().ptr());
    }
  }
}

Call::Call(Signature& signature, const nb::tuple& args, const nb::dict& kwargs)
    : signature_(signature), given_(signature.params().size()), options_(signature.match(args, kwargs, given_)) {
  refuse_if_traced(signature.name());
  for_each_array([&](std::size_t i, const jit::Parameter& param, Array& array) {
    array.open(given_[i].object, param.is_written());
  });
  choose_device();
  if (device_.is_cuda()) choose_stream();
  for_each_array([&](std::size_t, const jit::Parameter& param, Array& array) {
    if (array.is_exported_late()) order_ ? order_->export_array(array) : array.export_for(nb::none());
    // The driver doesn't know the memory that a graph under capture allocates.
    if (array.framework == Framework::Dlpack && !(order_ && order_->is_in_graph())) array.require_memory();
    if (array.is_read_only && param.is_written()) throw Refusal{"is read-only, but the kernel writes it"};
  });
  choice_ = signature.choose(given_);
  choose_space();
  bind_arguments();
}

void Call::choose_device() {
  std::optional<int> ordinal;
  const jit::Parameter* first = nullptr;
  if (options_.device) ordinal = ordinal_of(options_.device);
  for_each_array([&](std::size_t, const jit::Parameter& param, const Array& array) {
    if (!ordinal) {
      ordinal = array.device;
      first = &param;
    }
    if (array.device == *ordinal) return;
    throw Refusal{fmt::format("is on the device {}, but {} is on {}", device_name(array.device),
                              first == nullptr ? "the launch" : "`" + first->name + "`", device_name(*ordinal))};
  });
  device_ = device_at(ordinal ? *ordinal : ordinal_of(nb::none()));
  if (options_.stream && !device_.is_cuda()) {
    throw poly::Error(fmt::format("kernel `{}` got a `stream`, but runs on the CPU", signature_.name()));
  }
}

void Call::choose_stream() {
  order_.emplace(device_.ordinal(), options_.stream);
  for_each_array(
      [&](std::size_t, const jit::Parameter& param, const Array& array) { order_->add(array, param.is_written()); });
  order_->choose_stream();
}

Elements Call::elements(std::size_t index) const {
  const jit::DataType& type = signature_.source().overloads()[overload()].params[index].type;
  const Array& array = given_[index].array;
  // Bytes can do without the last axis where each is an enum's whole tag.
  const bool is_tag =
      type.kind == jit::DataType::Kind::Enum && type.size == 1 && (array.rank == 0 || array.shape().back() != 1);
  return {array, is_tag ? Shape() : choice_->element_shapes[index], std::max<std::size_t>(type.size, 1)};
}

void Call::choose_space() {
  if (options_.space) {
    space_ = read_space(options_.space);
    return;
  }
  std::optional<poly::Space> of_rows;
  for_each_array([&](std::size_t i, const jit::Parameter& param, const Array&) {
    if (shaper_ || !(param.is_per_cell() || param.is_row())) return;
    const Shape shape = elements(i).shape();
    if (param.is_per_cell()) {
      shaper_ = i;
      space_ = space_of(shape);
    } else if (!of_rows && shape.size() > 1) {
      of_rows = space_of(shape.first(shape.size() - 1));
    }
  });
  if (shaper_) return;
  if (!of_rows) {
    throw ArgumentError(
        fmt::format("kernel `{}` needs `space=`, as no per-cell argument gives it one", signature_.name()));
  }
  space_ = *of_rows;
}

void Call::bind_arguments() {
  const std::vector<jit::Parameter>& params = signature_.source().overloads()[overload()].params;
  std::size_t room = 0;
  for (const jit::Parameter& param : params) {
    if (param.kind == ParamKind::Value) room += param.type.size + param.type.align;
  }
  values_.resize(room);
  void* next = values_.data();
  arguments_.resize(params.size(), poly::Argument::value(nullptr));
  for (std::size_t i = 0; i < params.size(); ++i) {
    if (params[i].kind != ParamKind::Value) continue;
    const jit::DataType& type = params[i].type;
    std::align(type.align, type.size, next, room);
    if (!pack_quickly(type, given_[i].object, next)) {
      const nb::bytes bytes = signature_.pack(overload(), i, given_[i].object);
      std::memcpy(next, bytes.data(), std::min<std::size_t>(bytes.size(), type.size));
    }
    arguments_[i] = poly::Argument::value(next);
    next = static_cast<std::byte*>(next) + type.size;
    room -= type.size;
  }
  for_each_array([&](std::size_t i, const jit::Parameter&, const Array&) { arguments_[i] = bind_array(i); });
}

poly::Argument Call::bind_array(std::size_t index) const {
  const jit::Parameter& param = signature_.params()[index];
  const Elements all = elements(index);
  if (param.is_row() && !has_rows_for(all.shape(), space_)) {
    throw Refusal{fmt::format("has the shape {}, whose first axes don't make the space's {} cells",
                              shape_text(all.shape()), space_.size())};
  }
  if (!param.is_per_cell()) return all.as_run();

  if (shaper_) {
    const Shape wanted = elements(*shaper_).shape();
    if (!std::ranges::equal(without_leading_ones(all.shape()), without_leading_ones(wanted))) {
      throw Refusal{fmt::format("has the shape {}, but `{}` has {}", shape_text(all.shape()),
                                signature_.params()[*shaper_].name, shape_text(wanted))};
    }
  }
  // In a space that is given, a flat array may fill any shape, and any array a flat one.
  const bool may_reshape = shaper_ || all.shape().size() <= 1 || rank_of(space_) == 1;
  return may_reshape && all.is_contiguous() ? all.as_run() : all.as_view();
}

void Call::wait_for_arrays() const {
  if (order_) order_->wait_for_arrays();
}

void Call::launch() {
  const poly::Kernel& kernel = signature_.source().program_for(device_).kernel(overload());
  const poly::Stream chosen = stream();
  std::vector<void*> slots(poly::slots_for(arguments_.size()));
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
  for_each_array([&](std::size_t, const jit::Parameter& param, const Array& array) {
    if (param.is_written()) array.note_write();
    if (!order_) return;
    array.note_stream(order_->stream());
    if (!order_->must_keep(array)) return;
    if (!owners) owners = nb::list();
    nb::borrow<nb::list>(owners).append(array.owner);
  });
  if (order_) order_->hand_back(std::move(owners));
}

}  // namespace polyc::python
