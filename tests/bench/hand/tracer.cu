// examples/path_tracer in plain CUDA, with no regrouping and no checks.
// Way 0 launches once for each bounce, as the example does. Way 1 follows a whole path in one launch, in registers.
#include "../tracer_call.h"
#include "materials.cuh"

constexpr float kNearest = 1e-3F;
constexpr int kEnded = -1;

struct alignas(16) Sphere {
  Vec3 centre;
  float radius;
};

struct Sky {
  Vec3 horizon, zenith;
};

struct Camera {
  Vec3 eye, focus, right, down;
  float aperture;
};

struct Path {
  Vec3 point, direction, weight;
};

struct Scene {
  const Sphere* __restrict__ spheres;
  const Material* __restrict__ materials;
  int sphere_count;
  Sky sky;
  Camera camera;
  int width, height;
};

/// Philox4x32-10.
__device__ float4 dice(unsigned pixel, unsigned sample, unsigned depth) {
  uint4 words{pixel, sample, depth, 0};
  for (unsigned round = 0; round < 10; ++round) {
    words = {__umulhi(0xcd9e8d57U, words.z) ^ words.y ^ round * 0x9e3779b9U, 0xcd9e8d57U * words.z,
             __umulhi(0xd2511f53U, words.x) ^ words.w ^ round * 0xbb67ae85U, 0xd2511f53U * words.x};
  }
  const auto unit = [](unsigned word) { return (word >> 8) * (1.0F / 16777216); };
  return {unit(words.x), unit(words.y), unit(words.z), unit(words.w)};
}

/// Moves the path to its next hit, and returns the body there.
__device__ int trace(const Scene& scene, Path& path, Vec3& light) {
  float nearest = INFINITY;
  int body = scene.sphere_count;
  const float to_floor = -path.point.y / path.direction.y;
  if (to_floor > kNearest && path.direction.y < 0) nearest = to_floor;
  for (int number = 0; number < scene.sphere_count; ++number) {
    const Sphere sphere = scene.spheres[number];
    const Vec3 offset = sphere.centre - path.point;
    const float middle = dot(offset, path.direction);
    const float half_chord_squared = middle * middle - dot(offset, offset) + sphere.radius * sphere.radius;
    if (half_chord_squared > 0) {
      const float half_chord = sqrtf(half_chord_squared);
      const float distance = middle - half_chord > kNearest ? middle - half_chord : middle + half_chord;
      if (distance > kNearest && distance < nearest) {
        nearest = distance;
        body = number;
      }
    }
  }
  if (nearest == INFINITY) {
    light = light + path.weight * blend(scene.sky.horizon, scene.sky.zenith, sqrtf(fabsf(path.direction.y)));
    return kEnded;
  }
  path.point = path.point + path.direction * nearest;
  return body;
}

__device__ int start_path(const Scene& scene, int pixel, unsigned sample, Path& path, Vec3& light) {
  const Camera& camera = scene.camera;
  const float4 random = dice(pixel, sample, 0);
  const float x = pixel % scene.width + random.x - 0.5F * scene.width;
  const float y = pixel / scene.width + random.y - 0.5F * scene.height;
  float sin, cos;
  sincospif(2 * random.w, &sin, &cos);
  const Vec3 point = camera.eye + (camera.right * cos + camera.down * sin) * (camera.aperture * sqrtf(random.z));
  path = {point, normalize(camera.focus + camera.right * x + camera.down * y - point), {1, 1, 1}};
  return trace(scene, path, light);
}

__device__ int bounce_path(const Scene& scene, int pixel, unsigned sample, unsigned depth, int body, Path& path,
                           Vec3& light) {
  const Material& material = scene.materials[body];
  if (material.kind == Material::Lamp) {
    light = light + path.weight * material.colour;
    return kEnded;
  }
  const Vec3 normal = body < scene.sphere_count ? normalize(path.point - scene.spheres[body].centre) : Vec3{0, 1, 0};
  const Scatter next = scatter(material, {path.point, normal, path.direction, dice(pixel, sample, depth)});
  path.direction = normalize(next.direction);
  path.weight = path.weight * next.colour;
  return trace(scene, path, light);
}

__global__ void start(Scene scene, unsigned sample, Path* __restrict__ paths, int* __restrict__ hits,
                      Vec3* __restrict__ light) {
  const int pixel = blockIdx.x * blockDim.x + threadIdx.x;
  if (pixel >= scene.width * scene.height) return;
  Path path;
  const int body = hits[pixel] = start_path(scene, pixel, sample, path, light[pixel]);
  if (body != kEnded) paths[pixel] = path;
}

__global__ void bounce(Scene scene, unsigned sample, unsigned depth, Path* __restrict__ paths, int* __restrict__ hits,
                       Vec3* __restrict__ light) {
  const int pixel = blockIdx.x * blockDim.x + threadIdx.x;
  if (pixel >= scene.width * scene.height || hits[pixel] == kEnded) return;
  Path path = paths[pixel];
  const int body = hits[pixel] = bounce_path(scene, pixel, sample, depth, hits[pixel], path, light[pixel]);
  if (body != kEnded) paths[pixel] = path;
}

__global__ void whole_path(Scene scene, unsigned sample, Vec3* __restrict__ light) {
  const int pixel = blockIdx.x * blockDim.x + threadIdx.x;
  if (pixel >= scene.width * scene.height) return;
  Path path;
  Vec3 gathered = light[pixel];
  int body = start_path(scene, pixel, sample, path, gathered);
  for (unsigned depth = 1; depth <= kBounces && body != kEnded; ++depth) {
    body = bounce_path(scene, pixel, sample, depth, body, path, gathered);
  }
  light[pixel] = gathered;
}

ENTRY(render) {
  const Scene scene{call.data<Sphere>(kSpheres),
                    call.data<Material>(kMaterials),
                    static_cast<int>(call.length<Sphere>(kSpheres)),
                    *call.data<Sky>(kSky),
                    *call.data<Camera>(kCamera),
                    call.width,
                    call.height};
  const int blocks = blocks_for(call.cells(), 256);
  Path* const paths = call.data<Path>(kPaths);
  int* const hits = call.data<int>(kHits);
  Vec3* const light = call.data<Vec3>(kLight);
  if (call.way == 0) {
    start<<<blocks, 256>>>(scene, 0, paths, hits, light);
    for (unsigned depth = 1; depth <= kBounces; ++depth) bounce<<<blocks, 256>>>(scene, 0, depth, paths, hits, light);
  } else {
    whole_path<<<blocks, 256>>>(scene, 0, light);
  }
  return launch_failure();
}
