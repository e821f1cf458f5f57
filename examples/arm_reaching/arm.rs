//! A two-link arm in a horizontal plane. Pairs are `[shoulder, elbow]`, in SI units and radians.

use std::array::from_fn;

/// The length of every reach, in s.
pub const DURATION: f64 = 0.5;
/// The torque samples of a reach, evenly spaced from its start to its end.
pub const SAMPLES: usize = 50;

const MASS: Pair = [1.93, 1.52];
const LENGTH: Pair = [0.31, 0.34];
/// From each link's joint to its centre of mass.
const CENTRE: Pair = [0.165, 0.19];
/// About each link's centre of mass.
const INERTIA: Pair = [0.0141, 0.0188];
const COUPLING: f64 = MASS[1] * LENGTH[0] * CENTRE[1];

pub type Pair = [f64; 2];
pub type Torques = [Pair; SAMPLES];
/// The two angles and then their rates.
type State = [f64; 4];

/// A movement from rest to rest.
#[derive(Clone, Copy, Debug)]
pub struct Reach {
    pub start: Pair,
    pub end: Pair,
}

impl Reach {
    /// The angles, rates and accelerations of the minimum-jerk path.
    fn at(&self, time: f64) -> [Pair; 3] {
        let s = time / DURATION;
        let done = s.powi(3) * (10.0 - 15.0 * s + 6.0 * s * s);
        let rate = 30.0 * (s * (1.0 - s)).powi(2) / DURATION;
        let acceleration = 60.0 * s * (1.0 - s) * (1.0 - 2.0 * s) / DURATION.powi(2);
        let travel: Pair = from_fn(|joint| self.end[joint] - self.start[joint]);
        let angles = from_fn(|joint| self.start[joint] + done * travel[joint]);
        [angles, travel.map(|travel| rate * travel), travel.map(|travel| acceleration * travel)]
    }

    /// The torques that make the reach, by inverse dynamics.
    pub fn torques(&self) -> Torques {
        from_fn(|sample| {
            let [angles, rates, acceleration] = self.at(sample_time(sample));
            let (inertia, bias) = (inertia(angles[1]), velocity_torques(angles[1], rates));
            from_fn(|j| inertia[j][0] * acceleration[0] + inertia[j][1] * acceleration[1] + bias[j])
        })
    }

    /// How far from its target the hand ends when `torques` drive the arm, in m.
    pub fn miss(&self, torques: &Torques) -> f64 {
        let [shoulder, elbow, ..] = drive(self.start, torques)[SAMPLES - 1];
        let (landed, target) = (hand([shoulder, elbow]), hand(self.end));
        (landed[0] - target[0]).hypot(landed[1] - target[1])
    }
}

pub fn sample_time(sample: usize) -> f64 {
    DURATION * sample as f64 / (SAMPLES - 1) as f64
}

/// The position of the hand, from the shoulder.
pub fn hand([shoulder, elbow]: Pair) -> Pair {
    [f64::cos, f64::sin]
        .map(|along| LENGTH[0] * along(shoulder) + LENGTH[1] * along(shoulder + elbow))
}

/// The state at each sample, from rest at `start`, by forward dynamics. Each interval is one
/// Runge–Kutta step, with the torques linear across it.
pub fn drive(start: Pair, torques: &Torques) -> [State; SAMPLES] {
    let step = sample_time(1);
    let mut states = [[start[0], start[1], 0.0, 0.0]; SAMPLES];
    for sample in 1..SAMPLES {
        let (state, before, after) = (states[sample - 1], torques[sample - 1], torques[sample]);
        let slope = |share: f64, along: State| {
            let torque = from_fn(|joint| before[joint] + share * (after[joint] - before[joint]));
            derivative(from_fn(|i| state[i] + share * step * along[i]), torque)
        };
        let k1 = slope(0.0, [0.0; 4]);
        let k2 = slope(0.5, k1);
        let k3 = slope(0.5, k2);
        let k4 = slope(1.0, k3);
        states[sample] =
            from_fn(|i| state[i] + step / 6.0 * (k1[i] + 2.0 * (k2[i] + k3[i]) + k4[i]));
    }
    states
}

fn derivative([_, elbow, shoulder_rate, elbow_rate]: State, torque: Pair) -> State {
    let bias = velocity_torques(elbow, [shoulder_rate, elbow_rate]);
    let net: Pair = from_fn(|joint| torque[joint] - bias[joint]);
    let [[a, b], [c, d]] = inertia(elbow);
    let determinant = a * d - b * c;
    [
        shoulder_rate,
        elbow_rate,
        (d * net[0] - b * net[1]) / determinant,
        (a * net[1] - c * net[0]) / determinant,
    ]
}

fn inertia(elbow: f64) -> [Pair; 2] {
    let [upper, fore]: Pair = from_fn(|link| INERTIA[link] + MASS[link] * CENTRE[link].powi(2));
    let coupling = COUPLING * elbow.cos();
    let shoulder = upper + fore + MASS[1] * LENGTH[0].powi(2) + 2.0 * coupling;
    [[shoulder, fore + coupling], [fore + coupling, fore]]
}

/// The centripetal and Coriolis terms.
fn velocity_torques(elbow: f64, [shoulder_rate, elbow_rate]: Pair) -> Pair {
    let coupling = COUPLING * elbow.sin();
    [-coupling * elbow_rate * (2.0 * shoulder_rate + elbow_rate), coupling * shoulder_rate.powi(2)]
}

#[cfg(test)]
mod tests {
    use approx::{assert_abs_diff_eq, assert_relative_eq};

    use super::*;

    const WIDE: Reach = Reach { start: [0.3, 2.0], end: [1.6, 0.5] };

    #[test]
    fn a_reach_starts_and_ends_at_rest() {
        for (time, angles) in [(0.0, WIDE.start), (DURATION, WIDE.end)] {
            let expected = [angles, [0.0; 2], [0.0; 2]];
            assert_abs_diff_eq!(
                WIDE.at(time).as_flattened(),
                expected.as_flattened(),
                epsilon = 1e-12
            );
        }
    }

    #[test]
    fn forward_dynamics_retrace_the_reach() {
        for (sample, state) in drive(WIDE.start, &WIDE.torques()).iter().enumerate() {
            let [angles, rates, _] = WIDE.at(sample_time(sample));
            assert_abs_diff_eq!(state[..2], angles[..], epsilon = 5e-3);
            // 1% of the peak rate: the torques are only linear between their samples.
            assert_abs_diff_eq!(state[2..], rates[..], epsilon = 5e-2);
        }
        assert!(WIDE.miss(&WIDE.torques()) < 2e-3);
    }

    /// The energy comes from each link's motion, so this checks the equations themselves.
    #[test]
    fn the_work_of_steady_torques_becomes_kinetic_energy() {
        let torque = [1.5, -0.2];
        let [shoulder, elbow, upper_rate, elbow_rate] =
            drive(WIDE.start, &[torque; SAMPLES])[SAMPLES - 1];
        let work = torque[0] * (shoulder - WIDE.start[0]) + torque[1] * (elbow - WIDE.start[1]);
        let fore_rate = upper_rate + elbow_rate;
        let swing = CENTRE[1] * fore_rate;
        let fore_speed = (LENGTH[0] * upper_rate + swing * elbow.cos()).hypot(swing * elbow.sin());
        let twice_energy = MASS[0] * (CENTRE[0] * upper_rate).powi(2)
            + MASS[1] * fore_speed.powi(2)
            + INERTIA[0] * upper_rate.powi(2)
            + INERTIA[1] * fore_rate.powi(2);
        assert_relative_eq!(work, twice_energy / 2.0, max_relative = 1e-5);
    }
}
