/// Unlike Poly's, it panics if an element is read before it is set.
pub struct Slots<T, const N: usize>([Option<T>; N]);

impl<T: Copy, const N: usize> Slots<T, N> {
    pub fn unset() -> Self { Slots([None; N]) }
    pub fn filled(value: T) -> Self { Slots([Some(value); N]) }
    pub fn get(&self, index: usize) -> T { self.0[index].unwrap() }
    pub fn set(&mut self, index: usize, value: T) { self.0[index] = Some(value); }
}
