// Four divergent workloads by hand, with 32-bit indices and no checks, for CUDA and for the CPU.
// A workload gives `select(i)`, and `body(v, i)`, where `v` is a `Fixed` variant or one known only at run time.
#pragma once

#include <cmath>
#include <cstdint>

#include "../call.h"

#ifdef __CUDACC__
#define DEV __device__ __forceinline__
#define COS_PI(x) cospif(x)
#else
#define DEV inline __attribute__((always_inline))
#define COS_PI(x) cosf(3.14159265F * (x))
#endif

DEV uint32_t mix(uint32_t x) {
  x ^= x >> 16;
  x *= 0x7feb352du;
  x ^= x >> 15;
  x *= 0x846ca68bu;
  return x ^ (x >> 16);
}
DEV float unit(uint32_t x) { return ((x >> 8) + 0.5f) * (1.0f / 16777216.0f); }

// A variant known at compile time or at run time, so that one text gives both forms.
template <int V>
struct Fixed {
  DEV operator int() const { return V; }
};

// Rolling mean, with a random power for elements above 5: little shared work, one costly variant.
struct Rolling {
  static constexpr int kVariants = 2;
  const float* __restrict__ in;
  float* __restrict__ out;
  float* __restrict__ rand_out;
  int n;
  DEV int select(int i) const { return in[i] > 5.f; }
  template <class V>
  DEV void body(V v, int i) const {
    const int lo = i < 10 ? 0 : i - 10, hi = i < n - 10 ? i + 10 : n;
    float mean = 0, rand_mean = 0, power = 0;
    if (v == 1) power = 0.5f + unit(mix(i / 3));
    for (int k = lo; k < hi; ++k) {
      const float x = in[k];
      mean += x;
      if (v == 1) rand_mean += powf(x, power);
    }
    out[i] = mean / (hi - lo);
    if (v == 1) rand_out[i] = rand_mean / (hi - lo);
  }
};

// Hawks and mice look along four rays. Variant 0 is a cell with no animal, which does nothing.
struct Ecosystem {
  static constexpr int kVariants = 3;
  enum : uint8_t { Empty, Wall, Human, Mouse, Hawk };
  const uint8_t* __restrict__ grid;
  float* __restrict__ out;
  int side;
  DEV int select(int i) const {
    const int o = grid[i];
    return o == Mouse ? 1 : o == Hawk ? 2 : 0;
  }
  template <class V>
  DEV void body(V v, int i) const {
    float pull = 0;
    if (v != 0) {
      const int x = i % side, y = i / side;
      for (int d = 0; d < 4; ++d) {
        const int dx = (d == 0) - (d == 1), dy = (d == 2) - (d == 3);
        int seen = Empty, step = 1;
        for (; step <= 16; ++step) {
          const int px = x + dx * step, py = y + dy * step;
          if (px < 0 || py < 0 || px >= side || py >= side) break;
          const int o = grid[py * side + px];
          seen = v == 1 ? (o == Hawk ? Empty : o) : (o == Wall ? Empty : o);
          if (seen != Empty) break;
        }
        const float w = seen == Human ? -2.f : seen == Mouse ? (v == 1 ? 1.f : 3.f) : seen == Hawk ? -1.f : 0.f;
        pull += w * (d + 1) / step;
      }
    }
    out[i] = pull;
  }
};

// Eight option payoffs over one simulated price path: nearly all of the work is shared.
struct Payoffs {
  static constexpr int kVariants = 8;
  const uint8_t* __restrict__ kind;
  float* __restrict__ out;
  DEV int select(int i) const { return kind[i]; }
  template <class V>
  DEV void body(V v, int i) const {
    uint32_t state = mix(i + 1);
    float s = 100.f, acc = v == 4 || v == 3 ? 100.f : 0.f;
    bool hit = false;
    for (int t = 0; t < 64; ++t) {
      const float u1 = unit(state = mix(state + 1)), u2 = unit(state = mix(state + 1));
      s *= expf(0.0004f + 0.025f * sqrtf(-2.f * logf(u1)) * COS_PI(2.f * u2));
      if (v == 2)
        acc += s;
      else if (v == 3)
        acc = fmaxf(acc, s);
      else if (v == 4)
        acc = fminf(acc, s);
      else if (v == 5)
        hit |= s > 120.f;
      else if (v == 6)
        hit |= s < 85.f;
      else if (v == 7)
        acc += s > 95.f && s < 105.f ? 1.f : 0.f;
    }
    out[i] = v == 0   ? fmaxf(s - 100.f, 0.f)
             : v == 1 ? fmaxf(100.f - s, 0.f)
             : v == 2 ? fmaxf(acc / 64 - 100.f, 0.f)
             : v == 3 ? acc - s
             : v == 4 ? s - acc
             : v == 5 ? (hit ? 0.f : fmaxf(s - 100.f, 0.f))
             : v == 6 ? (hit ? fmaxf(100.f - s, 0.f) : 0.f)
                      : acc / 64;
  }
};

// Eight maps iterated 32 times: nearly none of the work is shared.
struct Maps {
  static constexpr int kVariants = 8;
  const uint8_t* __restrict__ kind;
  const float* __restrict__ in;
  float* __restrict__ out;
  DEV int select(int i) const { return kind[i]; }
  template <class V>
  DEV void body(V v, int i) const {
    float x = in[i] * 0.1f;
    for (int t = 0; t < 32; ++t) {
      if (v == 0)
        x = 0.3f + 0.5f * sinf(x);
      else if (v == 1)
        x = expf(-x);
      else if (v == 2)
        x = logf(1.5f + x);
      else if (v == 3)
        x = 0.2f + 0.7f * tanhf(x);
      else if (v == 4)
        x = 0.4f + 0.5f * atanf(x);
      else if (v == 5)
        x = cbrtf(1.f + x);
      else if (v == 6)
        x = 0.1f + 0.6f * erff(x);
      else
        x = 1.f / sqrtf(1.f + x * x);
    }
    out[i] = x;
  }
};

template <class W, int V = 0>
DEV void dispatch(const W& w, int v, int i) {
  if constexpr (V == W::kVariants - 1)
    w.body(Fixed<V>{}, i);
  else if (v == V)
    w.body(Fixed<V>{}, i);
  else
    dispatch<W, V + 1>(w, v, i);
}

/// Defines each workload's entry by `run(workload, call)`.
#define WORKLOAD_ENTRIES                                                                                    \
  ENTRY(rolling) {                                                                                          \
    return run(Rolling{call.data<float>(0), call.data<float>(1), call.data<float>(2), call.cells()}, call); \
  }                                                                                                         \
  ENTRY(ecosystem) { return run(Ecosystem{call.data<uint8_t>(0), call.data<float>(1), call.width}, call); } \
  ENTRY(payoffs) { return run(Payoffs{call.data<uint8_t>(0), call.data<float>(1)}, call); }                 \
  ENTRY(maps) { return run(Maps{call.data<uint8_t>(0), call.data<float>(1), call.data<float>(2)}, call); }
