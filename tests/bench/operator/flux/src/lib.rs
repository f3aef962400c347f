#![no_std]

#[repr(C)]
pub struct Material {
    pub conductivity: [[f32; 2]; 2],
    pub warming: f32,
}

#[repr(C)]
pub struct Flux {
    pub x: f32,
    pub y: f32,
}

fn flux(material: &Material, temperature: f32, gradient: &[f32; 2]) -> Flux {
    let factor = (1.0 + material.warming * temperature * temperature).recip();
    let [x, y] = material.conductivity.map(|row| row[0] * gradient[0] + row[1] * gradient[1]);
    Flux { x: factor * x, y: factor * y }
}

#[inline(never)]
fn flux_apart(material: &Material, temperature: f32, gradient: &[f32; 2]) -> Flux {
    flux(material, temperature, gradient)
}

#[no_mangle]
pub extern "C" fn heat_flux(material: &Material, temperature: f32, gradient: &[f32; 2]) -> Flux {
    assert!(temperature >= 0.0, "a temperature is below absolute zero");
    flux(material, temperature, gradient)
}

#[no_mangle]
pub extern "C" fn heat_flux_apart(material: &Material, temperature: f32, gradient: &[f32; 2]) -> Flux {
    assert!(temperature >= 0.0, "a temperature is below absolute zero");
    flux_apart(material, temperature, gradient)
}
