// A second file with the same exports.
#include "materials.poly.cuh"

__global__ void shade_elsewhere(float* light) { *light = materials_poly::albedo(materials_poly::Kind::Metal(3), 2); }

void launch_elsewhere(float* light) { shade_elsewhere<<<1, 1>>>(light); }
