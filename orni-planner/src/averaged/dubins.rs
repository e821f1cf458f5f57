//! Shortest paths in the horizontal plane under a least radius of turn: an arc, a straight, and a
//! second arc if the final heading is given (Dubins, 1957).

use core::f64::consts::TAU;

use orni_math::{Real, sin_cos};

/// A place seen from above (m), and a heading anticlockwise from x (rad).
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Pose {
    pub x: f64,
    pub y: f64,
    pub heading: f64,
}

impl Pose {
    /// The pose after `length` metres of an arc that turns left by `turn` (rad).
    pub(super) fn after(self, length: f64, turn: f64) -> Self {
        let chord =
            if turn.abs() < 1e-6 { length } else { 2.0 * length / turn * sin_cos(0.5 * turn).0 };
        let (sin, cos) = sin_cos(self.heading + 0.5 * turn);
        Self { x: self.x + chord * cos, y: self.y + chord * sin, heading: self.heading + turn }
    }
}

/// Three pieces, each as its length (m) and its turn to the left (rad).
#[derive(Clone, Copy, Debug)]
pub(super) struct Path([(f64, f64); 3]);

impl Path {
    /// Straight ahead.
    pub(super) fn straight(length: f64) -> Self {
        Self([(0.0, 0.0), (length, 0.0), (0.0, 0.0)])
    }

    pub(super) fn shortest(
        from: Pose,
        [x, y]: [f64; 2],
        heading: Option<f64>,
        radius: f64,
    ) -> Self {
        // A circle's signed radius is positive for a left turn, and 0 for a point.
        let centre = |x: f64, y: f64, (sin, cos): (f64, f64), radius: f64| {
            [x - radius * sin, y + radius * cos]
        };
        let (leaving, arriving) = (sin_cos(from.heading), sin_cos(heading.unwrap_or(0.0)));
        let last_radii: &[f64] = if heading.is_some() { &[radius, -radius] } else { &[0.0] };
        let pairs = [radius, -radius]
            .into_iter()
            .flat_map(|first| last_radii.iter().map(move |&last| (first, last)));
        let paths = pairs.filter_map(|(first, last)| {
            let (a, b) = (centre(from.x, from.y, leaving, first), centre(x, y, arriving, last));
            let (dx, dy, offset) = (b[0] - a[0], b[1] - a[1], first - last);
            let square = dx * dx + dy * dy - offset * offset;
            let straight = (square > -1e-6).then(|| Real::sqrt(square.max(0.0)))?;
            let course = libm::atan2(dy * straight + dx * offset, dx * straight - dy * offset);
            let arc = |radius: f64, change: f64| {
                // Rounding must not turn no turn at all into a whole circle.
                let turns = change * radius.signum() / TAU + 1e-4;
                let angle = ((turns - libm::floor(turns) - 1e-4) * TAU).max(0.0);
                (angle * radius.abs(), angle * radius.signum())
            };
            let last = heading.map_or((0.0, 0.0), |heading| arc(last, heading - course));
            Some(Self([arc(first, course - from.heading), (straight, 0.0), last]))
        });
        paths.min_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or(Self::straight(0.0))
    }

    pub(super) fn length(&self) -> f64 {
        self.0.iter().map(|piece| piece.0).sum()
    }

    /// Its first turn, to the left (rad).
    pub(super) fn first_turn(&self) -> f64 {
        self.0[0].1
    }

    /// The pose `way` metres along it, which goes straight on past its end.
    pub(super) fn follow(&self, mut pose: Pose, mut way: f64) -> Pose {
        for (length, turn) in self.0.into_iter().filter(|piece| piece.0 > 0.0) {
            let part = way.min(length);
            (pose, way) = (pose.after(part, turn * part / length), way - part);
        }
        pose.after(way, 0.0)
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn every_path_ends_on_its_target_and_heading() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        for case in 0..500 {
            let [x, y, start, end] = [(); 4].map(|()| random.random_range(-9.0..9.0));
            let (from, heading) =
                (Pose { heading: start, ..Pose::default() }, (case % 2 == 0).then_some(end));
            let path = Path::shortest(from, [x, y], heading, 3.0);
            let reached = path.follow(from, path.length());
            assert_abs_diff_eq!(libm::hypot(reached.x - x, reached.y - y), 0.0, epsilon = 0.02);
            assert!(
                heading.is_none_or(|end| orni_math::wrap_angle(reached.heading - end).abs() < 0.01)
            );
        }
    }
}
