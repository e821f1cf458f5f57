//! Seeded solids and chords.

use orni_world::{Point, Prism, Rod};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::oracle::{Chord, Solid};

pub struct Random {
    rng: ChaCha8Rng,
    /// Whether numbers are whole, so that corners repeat, edges align and lengths vanish.
    pub degenerate: bool,
}

impl Random {
    pub fn new(seed: u64, degenerate: bool) -> Self {
        Self { rng: ChaCha8Rng::seed_from_u64(seed), degenerate }
    }

    pub fn number(&mut self, low: f64, high: f64) -> f64 {
        let number = self.rng.random_range(low..high);
        if self.degenerate { number.round() } else { number }
    }

    pub fn point(&mut self, size: f64) -> Point {
        [(); 3].map(|()| self.number(-size, size))
    }

    pub fn chord(&mut self, spread: f64) -> Chord {
        let size = [0.7, 2.0, 8.0][self.rng.random_range(0..3)];
        let (a, step) = (self.point(spread), self.point(size));
        [a, [0, 1, 2].map(|i| a[i] + step[i])]
    }

    /// A star, which is concave more often than not.
    fn polygon(&mut self, spread: f64) -> Vec<[f64; 2]> {
        let ([x, y, _], count) = (self.point(spread), [3, 4, 7, 40][self.rng.random_range(0..4)]);
        let (turn, degenerate) = (self.rng.random_range(0.0..7.0), self.degenerate);
        let corner = |i| {
            let angle = turn + std::f64::consts::TAU * f64::from(i) / f64::from(count);
            let radius = self.rng.random_range(1.0..4.0);
            let corner = [x + radius * angle.cos(), y + radius * angle.sin()];
            if degenerate { corner.map(f64::round) } else { corner }
        };
        (0..count).map(corner).collect()
    }

    /// Kinds 0 and 1 are the ground and the ceiling.
    pub fn solid(&mut self, kind: u64, spread: f64) -> Solid {
        let clearance = self.rng.random_bool(0.5).then(|| self.number(0.0, 2.0));
        match kind {
            0 => {
                let count = [1, 2, 6, 60][self.rng.random_range(0..4)];
                let point = |_| [self.number(-5.0, 5.0), self.number(-2.0, 2.0) - spread];
                let mut points: Vec<_> = (0..count).map(point).collect();
                points.sort_by(|a, b| a[0].total_cmp(&b[0]));
                // A step may not double back: that would be a surface with no solid behind it.
                points.chunk_by_mut(|a, b| a[0] == b[0]).for_each(|step| {
                    step.sort_by(|a, b| a[1].total_cmp(&b[1]));
                });
                Solid::Ground(points)
            }
            1 => Solid::Ceiling(self.number(0.0, 2.0) + spread),
            2 => Solid::Obstacle(self.polygon(spread)),
            3 => {
                let low = self.number(-spread - 2.0, spread);
                let heights = [low, low + self.number(0.0, 5.0)];
                Solid::Prism(Prism { footprint: self.polygon(spread), heights, clearance })
            }
            _ => Solid::Rod(Rod {
                ends: self.chord(spread),
                radius: self.number(0.0, 2.0),
                clearance,
            }),
        }
    }

    pub fn clutter(&mut self) -> Vec<Solid> {
        let count = self.rng.random_range(1..70);
        (0..count).map(|i| self.solid(if i < 2 { i } else { 2 + i % 3 }, 20.0)).collect()
    }
}
