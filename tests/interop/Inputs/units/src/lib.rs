#![no_std]

pub const AIR_DENSITY: f32 = 1.25;
