#include "binding.h"
#include "even.poly.h"

constexpr unsigned kMostRounds = 1000;

ENTRY(mandelbrot) { return run<unsigned>(even_poly::mandelbrot, call, kMostRounds); }
ENTRY(mandelbrot_of_arrays) { return run<float, float, unsigned>(even_poly::mandelbrot_of_arrays, call, kMostRounds); }
ENTRY(even_light) { return run<unsigned, float, float>(even_poly::even_light, call); }
ENTRY(even_heavy) { return run<unsigned, float, float>(even_poly::even_heavy, call); }
ENTRY(even_memory) { return run<unsigned, unsigned, float, float, float>(even_poly::even_memory, call); }
