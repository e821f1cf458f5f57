//! Storage that starts on a cache line, since a vector that straddles two costs two loads.

use alloc::vec::Vec;
use core::ops::{Deref, DerefMut};

use orni_math::LANES;

/// The spare values needed to reach a line. A microcontroller has no cache to align to, and no
/// memory to move its weights through.
const SLACK: usize = if cfg!(target_os = "none") { 0 } else { LANES - 1 };

#[derive(Debug, Default)]
pub(crate) struct Buffer {
    storage: Vec<f32>,
    offset: usize,
}

impl Buffer {
    pub fn zeros(len: usize) -> Self {
        Self::extending(Vec::new(), len)
    }

    /// `values` followed by zeros up to `len`, in the same allocation if that is large enough.
    pub fn extending(mut values: Vec<f32>, len: usize) -> Self {
        let given = values.len();
        values.reserve_exact(len + SLACK - given);
        let offset = values.as_ptr().align_offset(LANES * size_of::<f32>()).min(SLACK);
        values.resize(offset + len, 0.0);
        values.copy_within(..given, offset);
        Self { storage: values, offset }
    }
}

impl Clone for Buffer {
    fn clone(&self) -> Self {
        let mut copy = Self::zeros(self.len());
        copy.copy_from_slice(self);
        copy
    }
}

impl PartialEq for Buffer {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl Deref for Buffer {
    type Target = [f32];

    #[inline(always)]
    fn deref(&self) -> &[f32] {
        &self.storage[self.offset..]
    }
}

impl DerefMut for Buffer {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f32] {
        &mut self.storage[self.offset..]
    }
}
