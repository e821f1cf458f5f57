//! The air that a flight meets.

use orni_math::{Real, Scalar, each};

/// A steady wind, which may change with height. `[forward, up]` and `[x, y, z]` in m/s convert
/// into one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Wind<'a> {
    uniform: [f64; 3],
    by_height: &'a [[f64; 4]],
    /// The height, in the rows' terms, at which a flight's z is 0 (m).
    datum: f64,
}

/// What the rates depend on besides the motion and the controls.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Conditions<R> {
    /// The wind at the vehicle, as `[x, y, z]` (m/s).
    pub wind: [R; 3],
    /// Its change with height (1/s), or `None` in a uniform wind.
    pub shear: Option<[R; 3]>,
    /// The wing's [stroke](crate::Model::stroke_frequency) so far, in cycles within ±½.
    pub phase: R,
}

impl<R: Real> Conditions<R> {
    /// Still air, at a `phase` of the stroke.
    #[inline(always)]
    pub fn still(phase: R) -> Self {
        Self { wind: [phase.constant(0.0); 3], shear: None, phase }
    }
}

impl From<[f64; 3]> for Wind<'_> {
    fn from(uniform: [f64; 3]) -> Self {
        Self { uniform, ..Self::default() }
    }
}

impl From<[f64; 2]> for Wind<'_> {
    fn from([forward, up]: [f64; 2]) -> Self {
        [forward, 0.0, up].into()
    }
}

impl<'a> Wind<'a> {
    /// Adds rows of `[height, x, y, z]` in rising order of height. The wind is linear between them,
    /// and constant past the ends.
    #[must_use]
    pub fn by_height(self, rows: &'a [[f64; 4]]) -> Self {
        Self { by_height: rows, ..self }
    }

    /// The same wind, for a flight whose z is measured from `height` (m).
    #[inline(always)]
    #[must_use]
    pub fn measured_from(self, height: f64) -> Self {
        Self { datum: self.datum + height, ..self }
    }

    /// Whether it changes with height.
    #[inline(always)]
    pub fn has_shear(&self) -> bool {
        !self.by_height.is_empty()
    }

    /// The wind at `z` (m), as `[x, y, z]` (m/s).
    #[inline]
    pub fn at(&self, z: f64) -> [f64; 3] {
        self.conditions(z, 0.0).wind
    }

    /// The wind without the part that changes with height.
    #[inline(always)]
    pub(crate) fn uniform_conditions<R: Real>(&self, phase: R) -> Conditions<R> {
        Conditions { wind: each!(|i| phase.constant(self.uniform[i])), shear: None, phase }
    }

    /// Every lane takes the shear at lane 0's height, so that neighbours differ smoothly.
    #[inline(always)]
    pub(crate) fn conditions<R: Real>(&self, z: R, phase: R) -> Conditions<R> {
        if !self.has_shear() {
            return self.uniform_conditions(phase);
        }
        let first = z.lane(0);
        let (wind, shear) = self.layer(first.to_f64() + self.datum);
        let (above, shear): (R, [R; 3]) = (z - z.splat(first), each!(|i| z.constant(shear[i])));
        let wind = each!(|i| above.mul_add(shear[i], z.constant(wind[i] + self.uniform[i])));
        Conditions { wind, shear: Some(shear), phase }
    }

    /// The rows' wind and shear at `height`.
    #[inline(always)]
    fn layer(&self, height: f64) -> ([f64; 3], [f64; 3]) {
        let above = self.by_height.partition_point(|row| row[0] <= height);
        let low = self.by_height[above.saturating_sub(1)];
        let shear: [f64; 3] = match self.by_height.get(above) {
            Some(high) if above > 0 => each!(|i| (high[i + 1] - low[i + 1]) / (high[0] - low[0])),
            _ => [0.0; 3],
        };
        (each!(|i| low[i + 1] + shear[i] * (height - low[0])), shear)
    }

    /// The distance from `z` to the nearest row's height (m), with a sign that changes at each row,
    /// where the shear jumps.
    #[inline(always)]
    pub(crate) fn switch(&self, z: f64) -> f64 {
        if !self.has_shear() {
            return 1.0;
        }
        let height = z + self.datum;
        let above = self.by_height.partition_point(|row| row[0] <= height);
        let near = &self.by_height[above.saturating_sub(1)..self.by_height.len().min(above + 1)];
        let distance = near.iter().fold(f64::INFINITY, |d, row| d.min((row[0] - height).abs()));
        if above % 2 == 0 { distance } else { -distance }
    }
}
