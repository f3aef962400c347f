// The kernels of loops.poly in CUDA, cut by hand into the steps that loops.cu schedules.
#pragma once

#include <cstdint>

constexpr int kDone = -1;

inline __device__ uint32_t mix(uint32_t x) {
  x ^= x >> 16;
  x *= 0x7feb352dU;
  x ^= x >> 15;
  x *= 0x846ca68bU;
  return x ^ (x >> 16);
}
inline __device__ float uniform(uint32_t& state) {
  state += 0x9e3779b9U;
  return ((mix(state) >> 9) + 0.5F) * (1.0F / 8388608.0F);
}
inline __device__ float turn(float mu, float cosine, uint32_t& rng) {
  const float sines = sqrtf(fmaxf((1 - mu * mu) * (1 - cosine * cosine), 0.0F));
  return fminf(fmaxf(mu * cosine + sines * cospif(2 * uniform(rng)), -1.0F), 1.0F);
}

// A workload is `start`, then `arm(choose())` until `choose` gives kDone, then `result`.

// Light in a thick, bright slab: one kind of round, and a heavy tail of round counts.
struct Photon {
  static constexpr int kArms = 1;
  uint32_t rng;
  float depth, mu, path;
  __device__ void start(uint32_t cell) {
    rng = mix(cell);
    depth = 0;
    mu = 1;
    path = 0;
  }
  __device__ int choose() {
    const float flight = -logf(uniform(rng));
    depth += mu * flight;
    path += flight;
    return depth < 0 || depth > 100 || uniform(rng) > 0.995F ? kDone : 0;
  }
  __device__ void arm(int) {
    const float g = 0.75F, ratio = (1 - g * g) / (1 + g * (2 * uniform(rng) - 1));
    mu = turn(mu, (1 + g * g - ratio * ratio) * (0.5F / g), rng);
  }
  __device__ float result() const { return path; }
};

// Van der Pol's oscillator by Bogacki and Shampine's adaptive method. Stiffer cells take more steps.
struct Oscillator {
  static constexpr int kArms = 1;
  float mu, t, h, x, v;
  __device__ void start(uint32_t cell) {
    uint32_t rng = mix(cell);
    mu = expf(5.3F * uniform(rng));
    t = 0;
    h = 1e-3F;
    x = 2;
    v = 0;
  }
  __device__ int choose() { return t < 4 ? 0 : kDone; }
  __device__ float force(float x, float v) const { return mu * (1 - x * x) * v - x; }
  __device__ void arm(int) {
    const float a1 = force(x, v);
    const float v2 = v + 0.5F * h * a1, a2 = force(x + 0.5F * h * v, v2);
    const float v3 = v + 0.75F * h * a2, a3 = force(x + 0.75F * h * v2, v3);
    const float x4 = x + h * (2.0F / 9 * v + 1.0F / 3 * v2 + 4.0F / 9 * v3),
                v4 = v + h * (2.0F / 9 * a1 + 1.0F / 3 * a2 + 4.0F / 9 * a3);
    const float ex = h * (-5.0F / 72 * v + 1.0F / 12 * v2 + 1.0F / 9 * v3 - 0.125F * v4);
    const float ev = h * (-5.0F / 72 * a1 + 1.0F / 12 * a2 + 1.0F / 9 * a3 - 0.125F * force(x4, v4));
    const float error = fmaxf(fabsf(ex), fabsf(ev)) * 1e4F;
    if (error <= 1) {
      t += h;
      x = x4;
      v = v4;
    }
    h = fminf(h * fminf(fmaxf(0.9F / cbrtf(error + 1e-9F), 0.2F), 4.0F), 4.0001F - t);
  }
  __device__ float result() const { return x; }
};

// Gamma rays in a shield, with made-up cross sections. Energies are in electron masses. Two arms sample by rejection.
struct Gamma {
  static constexpr int kArms = 4;
  uint32_t rng;
  float depth, mu, energy, dose;
  __device__ void start(uint32_t cell) {
    rng = mix(cell);
    depth = 0;
    mu = 1;
    energy = 1 + 19 * uniform(rng);
    dose = 0;
  }
  __device__ int choose() {
    if (energy < 0.02F) return kDone;
    const float compton = 1 / (1 + energy), rayleigh = 0.15F * compton, photo = 0.002F / (energy * energy);
    const float pair = 0.01F * fmaxf(energy - 2, 0.0F), total = compton + rayleigh + photo + pair;
    depth -= mu * logf(uniform(rng)) / total;
    if (depth < 0 || depth > 30) return kDone;
    const float pick = uniform(rng) * total;
    return pick < compton ? 0 : pick < compton + rayleigh ? 1 : pick < compton + rayleigh + photo ? 2 : 3;
  }
  __device__ void arm(int kind) {
    if (kind == 0) {
      const float least = 1 / (1 + 2 * energy);
      float share, cosine;
      do {
        share = powf(least, uniform(rng));
        cosine = 1 - (1 / share - 1) / energy;
      } while (2 * uniform(rng) > 1 + share * share - share * (1 - cosine * cosine));
      dose += energy * (1 - share);
      energy *= share;
      mu = turn(mu, cosine, rng);
    } else if (kind == 1) {
      const float width = 1 + 50 * energy * energy;
      float cosine;
      do {
        cosine = 1 - expm1f(uniform(rng) * log1pf(2 * width)) / width;
      } while (2 * uniform(rng) > 1 + cosine * cosine);
      mu = turn(mu, cosine, rng);
    } else if (kind == 2) {
      const float glow = energy > 0.17F && uniform(rng) < 0.9F ? 0.146F : 0.0F;
      dose += energy - glow;
      energy = glow;
      mu = 2 * uniform(rng) - 1;
    } else {
      const float range = 0.1F * powf(energy - 2, 1.3F) * tanhf(3 * uniform(rng));
      depth += mu * range;
      dose += energy - 1;
      energy = 1;
      mu = 2 * uniform(rng) - 1;
    }
  }
  __device__ float result() const { return dose; }
};

// The shape of a path tracer: each bounce ends the path or meets one of eight costly materials.
struct Bounces {
  static constexpr int kArms = 8;
  uint32_t rng;
  float x, red, green, blue, light;
  __device__ void start(uint32_t cell) {
    rng = mix(cell);
    x = uniform(rng);
    red = green = blue = 1;
    light = 0;
  }
  __device__ int choose() {
    const float u = uniform(rng);
    return u < 0.8F ? int(u * 10) : kDone;
  }
  __device__ void arm(int kind) {
    const auto eight_times = [&](auto map) {
      for (int i = 0; i < 8; ++i) x = map(x);
    };
    switch (kind) {
      case 0: eight_times([](float x) { return 0.3F + 0.5F * sinf(x); }); break;
      case 1: eight_times([](float x) { return expf(-x); }); break;
      case 2: eight_times([](float x) { return logf(1.5F + x); }); break;
      case 3: eight_times([](float x) { return 0.2F + 0.7F * tanhf(x); }); break;
      case 4: eight_times([](float x) { return 0.4F + 0.5F * atanf(x); }); break;
      case 5: eight_times([](float x) { return cbrtf(1 + x); }); break;
      case 6: eight_times([](float x) { return 0.1F + 0.6F * erff(x); }); break;
      case 7: eight_times([](float x) { return 1 / sqrtf(1 + x * x); }); break;
    }
    red *= x;
    green *= 0.5F + 0.5F * x;
    blue *= 1 - 0.5F * x;
    light += red + green + blue;
  }
  __device__ float result() const { return light; }
};
