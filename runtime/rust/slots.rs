/// Unlike Poly's, it panics if an element is read before it is set.
pub struct Slots<T, const N: usize>([Option<T>; N]);

impl<T: Copy, const N: usize> Slots<T, N> {
    pub fn unset() -> Self { Slots([None; N]) }
    pub fn filled(value: T) -> Self { Slots([Some(value); N]) }
    pub fn get(&self, index: usize) -> T { self.0[index].unwrap() }
    pub fn set(&mut self, index: usize, value: T) { self.0[index] = Some(value); }
}

/// Room for `N` items. `ArrayVec` alone uses it, and reads only those that it has put there.
pub struct Storage<T, const N: usize>([core::mem::MaybeUninit<T>; N]);

impl<T, const N: usize> Storage<T, N> {
    pub const fn new() -> Self { Storage([const { core::mem::MaybeUninit::uninit() }; N]) }
    pub fn first(&self, len: usize) -> &[T] { unsafe { core::slice::from_raw_parts(self.0.as_ptr().cast(), len) } }
    pub fn first_mut(&mut self, len: usize) -> &mut [T] { unsafe { core::slice::from_raw_parts_mut(self.0.as_mut_ptr().cast(), len) } }
    pub fn take(&self, index: usize) -> T { unsafe { self.0[index].assume_init_read() } }
    pub fn put(&mut self, index: usize, item: T) { self.0[index].write(item); }
}

impl<T: core::fmt::Debug, const N: usize> core::fmt::Debug for super::poly::ArrayVec<T, N> {
    fn fmt(&self, out: &mut core::fmt::Formatter) -> core::fmt::Result { self.as_slice().fmt(out) }
}
