pub use core::sync::atomic::{AtomicI32, AtomicI64, AtomicU32, AtomicU64, AtomicUsize};
pub use core::{array, cmp, fmt, mem, ops, slice};

/// An enumset, or a member of one.
pub trait Member: Sized {
    type Set;
    fn of(set: Self::Set) -> Option<Self>;
}
