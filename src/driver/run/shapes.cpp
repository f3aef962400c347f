#include "driver/run/shapes.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "poly/host/error.h"

namespace polyc::run {
namespace {

/// One literal, which every cell gets.
bool is_for_each_cell(const Operand& operand) {
  return operand.param->is_per_cell() && operand.is_literal && operand.elements->shape.empty();
}

npy::Shape without_leading_ones(npy::Shape shape) {
  shape.erase(shape.begin(), std::ranges::find_if(shape, [](std::uint64_t extent) { return extent != 1; }));
  return shape;
}

class Fitter {
 public:
  Fitter(std::vector<Operand> operands, const npy::Shape& asked)
      : operands_(std::move(operands)), is_asked_(!asked.empty()), space_(asked) {}

  Binding fit() {
    if (!is_asked_) find_space();
    for (const Operand& operand : operands_) {
      if (operand.elements && !is_for_each_cell(operand)) check(operand);
    }
    for (Operand& operand : operands_) {
      if (!operand.elements) operand.elements = zeros_for(*operand.param, default_shape(*operand.param));
      if (is_for_each_cell(operand)) spread(operand);
    }
    Binding binding = {.space = space_, .notes = std::move(notes_)};
    for (Operand& operand : operands_) binding.arguments.push_back(std::move(*operand.elements));
    return binding;
  }

 private:
  [[noreturn]] static void refuse(const Operand& operand, const std::string& reason) {
    throw poly::Error(fmt::format("`{}` has the shape {}, but {}", operand.param->name,
                                  npy::to_string(operand.elements->shape), reason));
  }

  static Elements zeros_for(const jit::Parameter& param, npy::Shape shape) try {
    return zeros(param.type, std::move(shape));
  } catch (const poly::Error& failure) {
    throw poly::Error(fmt::format("`{}`: {}", param.name, failure.what()));
  }

  void find_space() {
    auto source = std::ranges::find_if(operands_, [](const Operand& each) {
      return each.param->is_per_cell() && each.elements && !is_for_each_cell(each);
    });
    if (source == operands_.end()) {
      source = std::ranges::find_if(operands_, [](const Operand& each) {
        return each.param->is_row() && each.elements && each.elements->shape.size() > 1;
      });
    }
    if (source == operands_.end()) {
      const auto is_spread = [](const Operand& each) { return each.elements && is_for_each_cell(each); };
      if (std::ranges::any_of(operands_, is_spread)) return;  // One cell.
      throw poly::Error("no per-cell input gives the space; add --space W[xH[xD]]");
    }
    space_ = source->elements->shape;
    if (source->param->is_row()) space_.pop_back();
    if (space_.size() > 3) refuse(*source, "a space has at most 3 axes; add --space with the number of cells");
    source_ = fmt::format(", from `{}`", source->param->name);
  }

  std::string about_space() const {
    return fmt::format("the space has the shape {}{}", npy::to_string(space_), source_);
  }

  /// Equal counts are not enough, since a transposed array has one too. A flat array has no such other reading.
  bool is_space(const npy::Shape& shape) const {
    const bool is_reshaped = is_asked_ && (shape.size() == 1 || space_.size() == 1);
    return without_leading_ones(shape) == without_leading_ones(space_) ||
           (is_reshaped && npy::count_of(shape) == npy::count_of(space_));
  }

  bool is_rows(npy::Shape shape) const {
    const std::uint64_t cells = npy::count_of(space_);
    if (shape.size() == 1) return (cells == 0 ? shape[0] : shape[0] % cells) == 0;
    while (!shape.empty() && !is_space(shape)) shape.pop_back();
    return is_space(shape);
  }

  void check(const Operand& operand) const {
    const jit::Parameter& param = *operand.param;
    const npy::Shape& shape = operand.elements->shape;
    if (param.is_per_cell()) {
      if (!is_space(shape)) refuse(operand, about_space());
    } else if (param.kind == ParamKind::Value || param.kind == ParamKind::Scalar) {
      if (npy::count_of(shape) != 1) refuse(operand, "it takes one value");
    } else if (param.is_row() && !is_rows(shape)) {
      refuse(operand, "it needs a row for each cell, and " + about_space());
    }
  }

  npy::Shape default_shape(const jit::Parameter& param) {
    if (param.is_per_cell()) return space_;
    if (param.kind == ParamKind::Value || param.kind == ParamKind::Scalar) return {};

    // Nothing says how long a slice should be.
    npy::Shape shape = space_;
    if (param.is_row()) {
      const auto like =
          std::ranges::find_if(operands_, [](const Operand& each) { return each.param->is_row() && each.elements; });
      if (like == operands_.end()) {
        throw poly::Error(
            fmt::format("nothing gives the length of the rows of `{0}`; add {0}=FILE.npy, or '{0}=[[0; "
                        "LENGTH]; {1}]'",
                        param.name, npy::count_of(space_)));
      }
      shape = like->elements->shape;
    }
    notes_.push_back(fmt::format("`{0}` starts as zeros of the shape {1}; for another, add '{0}=[0; LENGTH]'",
                                 param.name, npy::to_string(shape)));
    return shape;
  }

  void spread(Operand& operand) const {
    const std::string one = std::exchange(*operand.elements, zeros_for(*operand.param, space_)).bytes;
    std::string& all = operand.elements->bytes;
    for (std::size_t at = 0; at < all.size(); at += one.size()) one.copy(&all[at], one.size());
  }

  std::vector<Operand> operands_;
  bool is_asked_;
  npy::Shape space_;
  std::string source_;
  std::vector<std::string> notes_;
};

}  // namespace

Binding fit_to_space(std::vector<Operand> operands, const npy::Shape& asked) {
  return Fitter(std::move(operands), asked).fit();
}

}  // namespace polyc::run
