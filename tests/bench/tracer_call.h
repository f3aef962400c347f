// What the path tracer in Poly and the one in CUDA agree on.
#pragma once

#include "call.h"

/// The arguments of a call. The camera, the sky and the number of samples are on the host.
enum TracerArgument : unsigned char { kCamera, kSky, kSpheres, kMaterials, kSamples, kLight };
