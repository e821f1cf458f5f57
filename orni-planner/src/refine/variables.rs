//! A plan's controls as a vector of similar-sized numbers, and the cost to minimise over them.

use alloc::vec::Vec;

use orni_dynamics::{MAX_DURATION, Maneuver};

use super::shooting::Context;

/// The shortest last maneuver, which must still have room for a finite difference (s).
pub(super) const SHORTEST: f64 = 0.004;

/// Preferences besides energy, in metres of height or their equivalent.
#[derive(Clone, Copy, Default)]
pub(crate) struct Shaping {
    /// For neighbouring glides to be alike. It picks one plan among the many of nearly equal
    /// energy, which a network then finds easier to learn.
    pub evenness: f64,
    /// For the tail to stay near the middle of its range, so that feedback has room to act.
    pub reserve: f64,
}

/// Each maneuver has a tail and a duration, and a frequency if it flaps.
#[derive(Clone)]
pub(super) struct Variables {
    /// Each maneuver's first variable.
    offsets: Vec<usize>,
    /// The size of a unit step in each variable.
    units: Vec<f64>,
    /// The joules that count as 1, about those of a metre of height.
    price: f64,
    shaping: Shaping,
}

fn fields(maneuver: &Maneuver) -> usize {
    2 + usize::from(maneuver.is_flapping())
}

impl Variables {
    pub(super) fn with_capacity(maneuvers: usize) -> Self {
        let (offsets, units) = (Vec::with_capacity(maneuvers), Vec::with_capacity(3 * maneuvers));
        Self { offsets, units, price: 1.0, shaping: Shaping::default() }
    }

    /// Sizes the variables for `maneuvers`, and returns their number.
    pub(super) fn measure(
        &mut self,
        context: &Context<'_>,
        shaping: Shaping,
        maneuvers: &[Maneuver],
    ) -> usize {
        let (scales, limits) = (context.scales, context.task.limits);
        self.offsets.clear();
        self.units.clear();
        for maneuver in maneuvers {
            let length = maneuver.duration / scales.time;
            // A long maneuver's tail moves the end further, and a long flap's frequency its phase.
            let tail = (scales.tails[1] - scales.tails[0]).max(1e-3)
                / 6.0
                / orni_math::Real::sqrt(length.max(0.5));
            let mut duration = 0.1 * scales.time * length.max(0.5);
            let mut frequency = 0.1 * limits.min_frequency / orni_math::Real::sqrt(length.max(0.5));
            if maneuver.is_flapping() && !context.averaged {
                duration = 0.08 / maneuver.frequency;
                frequency = frequency.min(0.08 / maneuver.duration);
            }
            self.offsets.push(self.units.len());
            self.units.extend(&[tail, duration, frequency][..fields(maneuver)]);
        }
        let flaps = maneuvers.iter().any(|maneuver| maneuver.is_flapping());
        let gliding = scales.idle_power * scales.time;
        self.price = if flaps {
            (scales.height_price / 3.0).clamp(gliding, 40.0 * gliding)
        } else {
            gliding
        };
        self.shaping = shaping;
        self.units.len()
    }

    /// Adds the slopes against one maneuver's tail, duration and frequency to a gradient.
    pub(super) fn add_slopes(&self, gradient: &mut [f64], index: usize, slopes: [f64; 3]) {
        let end = self.offsets.get(index + 1).copied().unwrap_or(self.units.len());
        for (at, slope) in (self.offsets[index]..end).zip(slopes) {
            gradient[at] += slope * self.units[at];
        }
    }

    /// How far each variable may step down and up.
    pub(super) fn bounds(
        &self,
        context: &Context<'_>,
        maneuvers: &[Maneuver],
        bounds: &mut [[f64; 2]],
    ) {
        let limits = context.task.limits;
        for (index, (maneuver, &offset)) in maneuvers.iter().zip(&self.offsets).enumerate() {
            let shortest =
                if index + 1 == maneuvers.len() { SHORTEST } else { limits.min_duration };
            let ranges = [
                (maneuver.tail, [limits.min_tail, limits.max_tail]),
                (maneuver.duration, [shortest, MAX_DURATION]),
                (maneuver.frequency, [limits.min_frequency, limits.max_frequency]),
            ];
            for (at, (value, range)) in (offset..offset + fields(maneuver)).zip(ranges) {
                bounds[at] = range.map(|limit| (limit - value) / self.units[at]);
            }
            if has_fixed_strokes(context, maneuvers, index) {
                bounds[offset + 1..offset + 3].fill([0.0; 2]);
            }
        }
    }

    /// Moves `maneuvers` by `share` times `step`.
    pub(super) fn apply(
        &self,
        context: &Context<'_>,
        maneuvers: &mut [Maneuver],
        share: f64,
        step: &[f64],
    ) {
        for (maneuver, &offset) in maneuvers.iter_mut().zip(&self.offsets) {
            let range = offset..offset + fields(maneuver);
            let Maneuver { tail, duration, frequency } = maneuver;
            for (at, value) in range.zip([tail, duration, frequency]) {
                *value += share * step[at] * self.units[at];
            }
        }
        confine(context, maneuvers);
    }

    /// The cost of `maneuvers`. Its gradient is written to `gradient`.
    pub(super) fn cost(
        &self,
        context: &Context<'_>,
        maneuvers: &[Maneuver],
        gradient: &mut [f64],
    ) -> f64 {
        let (power, scales) = (context.model.vehicle().power, context.scales);
        let width = (scales.tails[1] - scales.tails[0]).max(1e-3);
        let mut cost = 0.0;
        gradient.fill(0.0);
        for (index, &Maneuver { tail, frequency, duration }) in maneuvers.iter().enumerate() {
            let off_centre = (tail - scales.tail_at(0.5)) / width;
            // It counts for a long maneuver's first seconds only. Over a long flight the reserve that
            // matters is height, which an even glide keeps best.
            let fading = 1.0 / (1.0 + duration / (2.0 * scales.time));
            let reserve = self.shaping.reserve * off_centre * fading / scales.time;
            let energy_rate = power.at(frequency) / self.price;
            let per_second = energy_rate + reserve * off_centre * fading;
            let per_hertz = 3.0 * power.flapping * frequency * frequency * duration / self.price;
            cost += (energy_rate + reserve * off_centre) * duration;
            self.add_slopes(
                gradient,
                index,
                [2.0 * reserve * duration / width, per_second, per_hertz],
            );
        }
        for (index, pair) in maneuvers.windows(2).enumerate() {
            let (a, b) = (pair[0], pair[1]);
            if self.shaping.evenness > 0.0 && a.is_flapping() == b.is_flapping() {
                let (kink, growth) =
                    ((b.tail - a.tail) / width, libm::log(b.duration / a.duration));
                cost += self.shaping.evenness * (0.1 * kink * kink + growth * growth);
                let (tail, growth) = (
                    0.2 * self.shaping.evenness * kink / width,
                    2.0 * self.shaping.evenness * growth,
                );
                self.add_slopes(gradient, index, [-tail, -growth / a.duration, 0.0]);
                self.add_slopes(gradient, index + 1, [tail, growth / b.duration, 0.0]);
            }
        }
        cost
    }
}

/// Brings every maneuver within the limits.
pub(super) fn confine(context: &Context<'_>, maneuvers: &mut [Maneuver]) {
    let count = maneuvers.len();
    for index in 0..count {
        let mut maneuver = context.task.limits.clamp(maneuvers[index], index + 1 == count);
        maneuver.duration = maneuver.duration.max(SHORTEST);
        if has_fixed_strokes(context, maneuvers, index) {
            let fewest = libm::ceil(context.task.limits.min_duration * maneuver.frequency + 1e-9);
            maneuver.duration = libm::round(maneuver.duration * maneuver.frequency).max(fewest)
                / maneuver.frequency;
        }
        maneuvers[index] = maneuver;
    }
}

fn has_fixed_strokes(context: &Context<'_>, maneuvers: &[Maneuver], index: usize) -> bool {
    let flaps = |index: usize| maneuvers.get(index).is_some_and(|maneuver| maneuver.is_flapping());
    context.whole_strokes && !context.averaged && flaps(index) && flaps(index + 1)
}
