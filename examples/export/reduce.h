#pragma once

#include <array>

#include "loss.poly.h"

using Model = std::array<float, 4>;

/// The sum of the samples' losses, from a hand-written kernel. Throws `poly::Fault` if a sample's model is missing.
double total_loss(poly::Device gpu, const poly::Buffer<loss_poly::Sample>& samples, const poly::Buffer<Model>& models);
