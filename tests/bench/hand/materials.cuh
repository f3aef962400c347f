// materials.poly and noise.poly of examples/path_tracer, in plain CUDA.
#pragma once

#include <cstdint>

struct Vec3 {
  float x, y, z;
};

inline __device__ Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline __device__ Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline __device__ Vec3 operator*(Vec3 a, Vec3 b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
inline __device__ Vec3 operator*(Vec3 a, float s) { return {a.x * s, a.y * s, a.z * s}; }
inline __device__ float dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline __device__ Vec3 normalize(Vec3 a) { return a * rsqrtf(dot(a, a)); }
inline __device__ Vec3 reflect(Vec3 a, Vec3 normal) { return a - normal * (2 * dot(a, normal)); }

template <class T>
__device__ T blend(T a, T b, float share) {
  return a + (b - a) * share;
}

inline __device__ float corner(unsigned x, unsigned y, unsigned z) {
  unsigned bits = (x * 0x8da6b343U) ^ (y * 0xd8163841U) ^ (z * 0xcb1ab31fU);
  bits = (bits ^ (bits >> 15)) * 0x2c1b3c6dU;
  bits = (bits ^ (bits >> 12)) * 0x297a2d39U;
  return (bits >> 8) * (1.0F / 8388608) - 1;
}

inline __device__ float noise(Vec3 point) {
  const Vec3 low{floorf(point.x), floorf(point.y), floorf(point.z)};
  const Vec3 t = point - low;
  const Vec3 share = t * t * (Vec3{3, 3, 3} - t * 2);
  const int x = low.x, y = low.y, z = low.z;
  const auto edge = [&](int y, int z) { return blend(corner(x, y, z), corner(x + 1, y, z), share.x); };
  const auto face = [&](int z) { return blend(edge(y, z), edge(y + 1, z), share.y); };
  return blend(face(z), face(z + 1), share.z);
}

inline __device__ float turbulence(Vec3 point, int octaves) {
  float total = 0;
  float strength = 1;
  for (int octave = 0; octave < octaves; ++octave) {
    total += strength * noise(point);
    point = point * 2;
    strength *= 0.5F;
  }
  return total;
}

/// Laid out as Poly's enum is.
struct Material {
  enum Kind : std::uint8_t { Matte, Lamp, Metal, Glass, Lacquer, Pearl, Marble, Wood, Cloth };

  Kind kind;
  union {
    Vec3 colour;
    float thickness;
  };
  union {
    float roughness;
    float index;
    float gloss;
    Vec3 figure;
  };
  float scale;
};

struct Scatter {
  Vec3 direction;
  Vec3 colour;
};

inline __device__ float fresnel(float gloss, float cosine) {
  const float grazing = 1 - cosine;
  const float squared = grazing * grazing;
  return gloss + (1 - gloss) * squared * squared * grazing;
}

struct Surface {
  Vec3 point;
  Vec3 normal;
  Vec3 direction;
  float4 dice;

  __device__ float cosine() const { return fabsf(dot(direction, normal)); }
  __device__ Scatter mirrored() const { return {reflect(direction, normal), {1, 1, 1}}; }

  __device__ Vec3 on_unit_sphere() const {
    const float z = 1 - 2 * dice.x;
    const float radius = sqrtf(1 - z * z);
    float sin, cos;
    sincospif(2 * dice.y, &sin, &cos);
    return {radius * cos, radius * sin, z};
  }

  __device__ Scatter matte(Vec3 colour) const { return {normal * 1.0001F + on_unit_sphere(), colour}; }

  __device__ Scatter coated(Vec3 paint, float gloss) const {
    return dice.z < fresnel(gloss, cosine()) ? mirrored() : matte(paint);
  }

  __device__ Scatter rough(Vec3 colour, float roughness) const {
    const Vec3 out = reflect(direction, normal) + on_unit_sphere() * roughness;
    return {dot(out, normal) < 0 ? reflect(out, normal) : out, colour};
  }

  __device__ Scatter refracted(Vec3 tint, float index) const {
    const bool is_leaving = dot(direction, normal) > 0;
    const float ratio = is_leaving ? index : 1 / index;
    const float cos = cosine();
    const float beyond_squared = 1 - ratio * ratio * (1 - cos * cos);
    const float contrast = (index - 1) / (index + 1);
    if (beyond_squared < 0 || dice.z < fresnel(contrast * contrast, cos)) return mirrored();
    return {direction * ratio + normal * ((is_leaving ? -1 : 1) * (ratio * cos - sqrtf(beyond_squared))), tint};
  }
};

/// For all but a lamp.
inline __device__ Scatter scatter(const Material& m, const Surface& at) {
  switch (m.kind) {
    case Material::Metal: return at.rough(m.colour, m.roughness);
    case Material::Glass: return at.refracted(m.colour, m.index);
    case Material::Lacquer: return at.coated(m.colour, m.gloss);
    case Material::Pearl: {
      const float detour = 2 * m.thickness * (1 + 0.3F * turbulence(at.point * 3, 2)) * (0.5F + 0.5F * at.cosine());
      const auto channel = [&](float wave) { return 0.72F + 0.22F * cospif(detour * (2 / wave)); };
      return at.rough({channel(0.65F), channel(0.55F), channel(0.45F)}, 0.08F);
    }
    case Material::Marble: {
      const Vec3 point = at.point * m.scale;
      const float vein = sinpif(0.5F * (point.x + point.y) + 1.1F * turbulence(point, 6));
      return at.coated(blend(m.colour, m.figure, expf(-4 * fabsf(vein))), 0.04F);
    }
    case Material::Wood: {
      const Vec3 point = at.point * m.scale;
      const float age = hypotf(point.y, 0.4F * point.x + point.z) + 0.8F * turbulence(point * 0.3F, 3);
      return at.coated(blend(m.colour, m.figure, powf(age - floorf(age), 2.5F)), 0.02F);
    }
    case Material::Cloth: {
      const float warp = sinpif(m.scale * atan2f(at.normal.z, at.normal.x));
      const float weft = sinpif(m.scale * acosf(fminf(fmaxf(at.normal.y, -1), 1)));
      const float sheen = powf(fmaxf(1 - at.cosine(), 0), 3);
      return at.matte(blend(m.colour, m.figure, fmaxf(0.5F + 0.5F * warp * weft, sheen)));
    }
    default: return at.matte(m.colour);
  }
}
