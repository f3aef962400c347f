#include <algorithm>
#include <cstddef>

#include "../../../examples/path_tracer/scene.h"
#include "../tracer_call.h"
#include "binding.h"
#include "tracer.poly.h"

ENTRY(render) {
  return failure_in([&] {
    tracer_poly::render.run(device_of(call), space_of(call), *call.data<tracer::Camera>(kCamera),
                            *call.data<tracer::Sky>(kSky), span_of<tracer::Sphere>(call, kSpheres),
                            span_of<tracer::Material>(call, kMaterials), *call.data<unsigned>(kSamples),
                            span_of<tracer::Vec3>(call, kLight));
  });
}

extern "C" std::size_t count_spheres() { return tracer::still_life().spheres.size(); }

/// Writes the example's scene to the first four arguments, on the host.
ENTRY(describe_scene) {
  const tracer::Scene scene = tracer::still_life();
  *call.data<tracer::Camera>(kCamera) = tracer::still_life_camera(call.width);
  *call.data<tracer::Sky>(kSky) = scene.sky;
  std::copy(scene.spheres.begin(), scene.spheres.end(), call.data<tracer::Sphere>(kSpheres));
  std::copy(scene.materials.begin(), scene.materials.end(), call.data<tracer::Material>(kMaterials));
  return nullptr;
}
