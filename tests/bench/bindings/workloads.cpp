#include "binding.h"
#include "workloads.poly.h"

ENTRY(rolling) { return run<float, float, float>(workloads_poly::rolling, call); }
ENTRY(ecosystem) { return run<workloads_poly::Tile, float>(workloads_poly::ecosystem, call); }
ENTRY(payoffs) { return run<workloads_poly::Contract, float>(workloads_poly::payoffs, call); }
ENTRY(maps) { return run<workloads_poly::Map, float, float>(workloads_poly::maps, call); }
