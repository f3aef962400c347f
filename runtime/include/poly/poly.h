// Poly's host runtime: plain C++17, in headers alone. Every generated STEM.poly.h includes it.
#pragma once

// IWYU pragma: begin_exports
#include "poly/device/status.h"
#include "poly/host/buffer.h"
#include "poly/host/device.h"
#include "poly/host/error.h"
#include "poly/host/grid.h"
#include "poly/host/launch.h"
#include "poly/host/pairs.h"
#include "poly/host/space.h"
#include "poly/host/span.h"
#include "poly/host/values.h"
#include "poly/host/view.h"
// IWYU pragma: end_exports
