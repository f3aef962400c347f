// What the path tracer in Poly and the one in CUDA agree on.
#pragma once

#include "call.h"

constexpr unsigned kBounces = 8;

/// The arguments of a call. The first two are on the host.
enum TracerArgument : unsigned char { kCamera, kSky, kSpheres, kMaterials, kPaths, kHits, kLight };
