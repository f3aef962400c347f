//! Heat conduction at one point. An ordinary library, which `cargo test` can test.
#![no_std]

#[repr(C)]
pub struct Material {
    pub conductivity: [[f64; 2]; 2],
    /// How much better it conducts as it warms.
    pub warming: f64,
}

#[repr(C)]
pub struct Flux {
    pub x: f64,
    pub y: f64,
}

/// `(1 + warming T²) K ∇T`
#[no_mangle]
pub extern "C" fn heat_flux(material: &Material, temperature: f64, gradient: &[f64; 2]) -> Flux {
    assert!(temperature >= 0.0, "a temperature is below absolute zero");
    let factor = 1.0 + material.warming * temperature * temperature;
    let [x, y] = tensor::apply(&material.conductivity, gradient);
    Flux { x: factor * x, y: factor * y }
}
