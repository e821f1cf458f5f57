//! Controls held for a time.

use core::fmt::Debug;

/// The longest maneuver (s).
pub const MAX_DURATION: f64 = 3600.0;

/// A maneuver of any model: the controls `C`, held for a time.
pub trait Segment<C>: Copy + Debug + PartialEq + Send + Sync + 'static {
    /// `control` held for `duration` (s).
    fn new(control: C, duration: f64) -> Self;
    /// The controls.
    fn control(&self) -> C;
    /// How long they are held (s).
    fn duration(&self) -> f64;

    /// The same controls for another `duration` (s).
    #[must_use]
    fn with_duration(self, duration: f64) -> Self {
        Self::new(self.control(), duration)
    }
}

/// The maneuver of a model whose `N` controls are an array.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hold<const N: usize> {
    /// The controls.
    pub control: [f64; N],
    /// How long they are held (s).
    pub duration: f64,
}

impl<const N: usize> Segment<[f64; N]> for Hold<N> {
    fn new(control: [f64; N], duration: f64) -> Self {
        Self { control, duration }
    }

    fn control(&self) -> [f64; N] {
        self.control
    }

    fn duration(&self) -> f64 {
        self.duration
    }
}
