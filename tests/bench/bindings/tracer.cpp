#include <algorithm>
#include <cstddef>

#include "../../../examples/path_tracer/scene.h"
#include "../tracer_call.h"
#include "binding.h"
#include "tracer.poly.h"

namespace {

const char* follow_paths(const Call& call, unsigned bounces) {
  return failure_in([&] {
    const poly::Device device = device_of(call);
    const poly::Space pixels = space_of(call);
    const tracer::Sky sky = *call.data<tracer::Sky>(kSky);
    const auto spheres = span_of<tracer::Sphere>(call, kSpheres);
    const auto materials = span_of<tracer::Material>(call, kMaterials);
    const auto paths = span_of<tracer_poly::Path>(call, kPaths);
    const auto hits = span_of<tracer_poly::Option_u16>(call, kHits);
    const auto light = span_of<tracer::Vec3>(call, kLight);
    tracer_poly::start.run(device, pixels, *call.data<tracer::Camera>(kCamera), 0, spheres, sky, paths, hits, light);
    for (unsigned depth = 1; depth <= bounces; ++depth) {
      tracer_poly::bounce.run(device, pixels, 0, depth, spheres, materials, sky, paths, hits, light);
    }
  });
}

}  // namespace

ENTRY(render) { return follow_paths(call, kBounces); }

/// Leaves the paths as a typical bounce finds them, to tune on.
ENTRY(render_halfway) { return follow_paths(call, 2); }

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
