#pragma once

enum class Gear : unsigned char { Low, High };

struct Drive {
  Gear gears[2];
};

__host__ __device__ inline int ratio(Gear gear) { return gear == Gear::High ? 4 : 1; }

__host__ __device__ inline int last_ratio(const Drive& drive) { return ratio(drive.gears[1]); }
