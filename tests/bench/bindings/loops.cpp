#include "binding.h"
#include "loops.poly.h"

ENTRY(photon) { return run<float>(loops_poly::photon, call); }
ENTRY(oscillator) { return run<float>(loops_poly::oscillator, call); }
ENTRY(gamma) { return run<float>(loops_poly::gamma, call); }
ENTRY(bounces) { return run<float>(loops_poly::bounces, call); }
