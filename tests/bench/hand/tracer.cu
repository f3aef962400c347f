// examples/path_tracer in plain CUDA, with no regrouping and no checks.
// Way 0 has a thread for each pixel. Way 1 has one for each path, and adds up a pixel's within their warp.
#include "../tracer_call.h"
#include "materials.cuh"

constexpr float kNearest = 1e-3F;
constexpr unsigned kBounces = 8;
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
__device__ int trace(const Scene& scene, Path& path) {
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
  if (nearest == INFINITY) return kEnded;
  path.point = path.point + path.direction * nearest;
  return body;
}

__device__ Path start_path(const Scene& scene, int pixel, unsigned sample) {
  const Camera& camera = scene.camera;
  const float4 random = dice(pixel, sample, 0);
  const float x = pixel % scene.width + random.x - 0.5F * scene.width;
  const float y = pixel / scene.width + random.y - 0.5F * scene.height;
  float sin, cos;
  sincospif(2 * random.w, &sin, &cos);
  const Vec3 point = camera.eye + (camera.right * cos + camera.down * sin) * (camera.aperture * sqrtf(random.z));
  return {point, normalize(camera.focus + camera.right * x + camera.down * y - point), {1, 1, 1}};
}

/// The light that one path brings to its pixel.
__device__ Vec3 follow_path(const Scene& scene, int pixel, unsigned sample) {
  Path path = start_path(scene, pixel, sample);
  for (unsigned depth = 1; depth <= kBounces; ++depth) {
    const int body = trace(scene, path);
    if (body == kEnded) return path.weight * blend(scene.sky.horizon, scene.sky.zenith, sqrtf(fabsf(path.direction.y)));
    const Material& material = scene.materials[body];
    if (material.kind == Material::Lamp) return path.weight * material.colour;
    const Vec3 normal = body < scene.sphere_count ? normalize(path.point - scene.spheres[body].centre) : Vec3{0, 1, 0};
    const Scatter next = scatter(material, {path.point, normal, path.direction, dice(pixel, sample, depth)});
    path.direction = normalize(next.direction);
    path.weight = path.weight * next.colour;
  }
  return {0, 0, 0};
}

__global__ void by_pixel(Scene scene, unsigned samples, Vec3* __restrict__ light) {
  const int pixel = blockIdx.x * blockDim.x + threadIdx.x;
  if (pixel >= scene.width * scene.height) return;
  Vec3 total{0, 0, 0};
  for (unsigned sample = 0; sample < samples; ++sample) total = total + follow_path(scene, pixel, sample);
  light[pixel] = total * (1.0F / samples);
}

/// `samples` is a power of two, and at most 32.
__global__ void by_path(Scene scene, unsigned samples, Vec3* __restrict__ light) {
  const unsigned path = blockIdx.x * blockDim.x + threadIdx.x;
  const int pixel = path / samples;
  const bool is_inside = pixel < scene.width * scene.height;
  Vec3 total = is_inside ? follow_path(scene, pixel, path % samples) : Vec3{0, 0, 0};
  for (unsigned step = 1; step < samples; step *= 2) {
    const auto beside = [&](float value) { return __shfl_xor_sync(~0U, value, step); };
    total = total + Vec3{beside(total.x), beside(total.y), beside(total.z)};
  }
  if (is_inside && path % samples == 0) light[pixel] = total * (1.0F / samples);
}

ENTRY(render) {
  const Scene scene{call.data<Sphere>(kSpheres),
                    call.data<Material>(kMaterials),
                    static_cast<int>(call.length<Sphere>(kSpheres)),
                    *call.data<Sky>(kSky),
                    *call.data<Camera>(kCamera),
                    call.width,
                    call.height};
  const unsigned samples = *call.data<unsigned>(kSamples);
  Vec3* const light = call.data<Vec3>(kLight);
  if (call.way == 0) {
    by_pixel<<<blocks_for(call.cells(), 128), 128>>>(scene, samples, light);
  } else {
    by_path<<<blocks_for(call.cells() * samples, 128), 128>>>(scene, samples, light);
  }
  return launch_failure();
}
