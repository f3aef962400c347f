#include "driver/bind/overloads.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace polyc::bind {
namespace {

/// Keeps those that pass `test`, or all of them if none does. Says whether any did.
template <class Test>
bool narrow(std::vector<std::size_t>& left, const Test& test) {
  std::size_t kept = 0;
  for (const std::size_t overload : left) {
    if (test(overload)) left[kept++] = overload;
  }
  if (kept != 0) left.resize(kept);
  return kept != 0;
}

}  // namespace

Overloads::Overloads(std::span<const jit::Overload> overloads) : overloads_(overloads) {
  for (const jit::Overload& overload : overloads) {
    std::vector<ElementType>& types = types_.emplace_back();
    for (const jit::Parameter& param : overload.params) types.emplace_back(param.type);
  }
}

std::vector<std::size_t> Overloads::choose(Arrays arrays, const JudgeValue& judge) const {
  std::vector<std::size_t> left(overloads_.size());
  std::iota(left.begin(), left.end(), 0);
  for (std::size_t param = 0; param < arrays.size() && left.size() > 1; ++param) {
    const auto holds = [&](std::size_t overload) { return types_[overload][param].read(*arrays[param]).has_value(); };
    if (arrays[param] && !narrow(left, holds)) refuse(left, param, *arrays[param]);
    if (!arrays[param] || overloads_[left[0]].params[param].axes == 0) continue;
    narrow(left, [&](std::size_t overload) {
      return read(overload, param, *arrays[param]).shape.size() == overloads_[overload].params[param].axes;
    });
  }
  if (left.size() == 1) return left;

  keep_takers(left, arrays, judge);
  for (std::size_t param = 0; param < arrays.size(); ++param) {
    narrow(left, [&](std::size_t overload) {
      // A file could have had any dtype, so it means its own. Other bytes may be the only form that a struct can have.
      if (arrays[param]) return arrays[param]->is_copied && !read(overload, param, *arrays[param]).is_bytes;
      const std::optional<npy::Dtype> own = judge(overload, param).dtype;
      return own && types_[overload][param].read({&*own});
    });
  }
  return left;
}

Reading Overloads::read(std::size_t overload, std::size_t param, const Array& array) const {
  if (const std::optional<Reading> reading = types_[overload][param].read(array)) return *reading;
  refuse({&overload, 1}, param, array);
}

void Overloads::refuse(std::span<const std::size_t> left, std::size_t param, const Array& array) const {
  std::vector<const ElementType*> types;
  for (const std::size_t overload : left) types.push_back(&types_[overload][param]);
  const Refusal refusal = ElementType::refuse(array, types);
  const char* const cause = left.size() < overloads_.size() ? ", to suit the arguments before it" : "";
  throw Refusal{refusal.reason + cause, refusal.is_of_type, param};
}

void Overloads::keep_takers(std::vector<std::size_t>& left, Arrays arrays, const JudgeValue& judge) const {
  std::string reasons;
  const auto takes_values = [&](std::size_t overload) {
    for (std::size_t param = 0; param < arrays.size(); ++param) {
      if (arrays[param]) continue;
      if (const std::optional<std::string> refusal = judge(overload, param).refusal) {
        reasons += fmt::format("\n  for {}, {}", overloads_[overload].overload_name, *refusal);
        return false;
      }
    }
    return true;
  };
  if (!narrow(left, takes_values)) throw Refusal{"no overload takes these values" + reasons, true};
}

}  // namespace polyc::bind
