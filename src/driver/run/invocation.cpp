#include "driver/run/invocation.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "driver/bind/strides.h"
#include "poly/host/launch.h"

namespace polyc::run {

Invocation::Invocation(const jit::Overload& overload, Binding binding, poly::Device device)
    : overload_(&overload), binding_(std::move(binding)), device_(device) {
  for (std::size_t i = 0; i < overload.params.size(); ++i) {
    const jit::Parameter& param = overload.params[i];
    const std::uint64_t size = npy::count_of(binding_.arguments[i].shape) * std::max<std::uint64_t>(param.type.size, 1);
    try {
      buffers_.emplace_back(device, param.properties().is_value() ? 0 : size);
    } catch (const poly::Error& failure) {
      throw poly::Error(fmt::format("`{}`: {}", param.name, failure.what()));
    }
    std::string& bytes = binding_.arguments[i].bytes;
    if (param.properties().is_value() || bytes.empty()) continue;
    device.backend().upload(buffers_[i].data(), bytes.data(), bytes.size());
    std::string().swap(bytes);
  }
  for (auto& [param, second] : binding_.seconds) {
    second.integers.memory.backend = &device.backend();
    second.integers.memory.data = second_buffers_.emplace_back(device, second.bytes).data();
  }
}

std::vector<poly::Argument> Invocation::arguments() {
  std::vector<poly::Argument> arguments;
  arguments.reserve(buffers_.size());
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    const Elements& elements = binding_.arguments[i];
    if (overload_->params[i].properties().is_value()) {
      arguments.push_back(poly::Argument::value(elements.bytes.data()));
    } else if (overload_->params[i].axes != 0) {
      const npy::Dtype dtype = {.size = std::max<std::uint64_t>(overload_->params[i].type.size, 1)};
      const auto strides = poly::detail::packed_strides<std::int64_t>(elements.shape, dtype.size);
      arguments.push_back(bind::to_view(overload_->params[i], {&dtype, elements.shape, strides}, elements.shape,
                                        {&device_.backend(), buffers_[i].data()}));
    } else {
      arguments.emplace_back(
          poly::detail::Memory{&device_.backend(), buffers_[i].data(), npy::count_of(elements.shape)});
    }
  }
  for (const auto& [param, second] : binding_.seconds) arguments[param].set_second(second.integers);
  return arguments;
}

void Invocation::launch(const poly::Kernel& kernel) {
  std::vector<poly::Argument> all = arguments();
  std::vector<void*> slots(poly::slots_for(all.size()));
  poly::launch(device_, space(), kernel, all.data(), slots.data());
}

Elements Invocation::result(std::size_t param) const {
  device_.synchronize();
  npy::Shape shape = binding_.arguments[param].shape;
  if (overload_->params[param].second() == poly::Second::Count) {
    shape = {0};
    device_.backend().download(shape.data(), binding_.seconds.at(param).integers.memory.data, sizeof(std::uint64_t));
  }
  Elements elements = zeros(overload_->params[param].type, std::move(shape));
  std::string& bytes = elements.bytes;
  if (!bytes.empty()) device_.backend().download(bytes.data(), buffers_[param].data(), bytes.size());
  return elements;
}

}  // namespace polyc::run
