//! Seeded problems of each kind that the planner is meant for.
#![allow(dead_code, reason = "each test uses only some kinds")]

use std::f64::consts::TAU;

use orni_dynamics::{Flight, FlightModel, Maneuver, State, Vehicle, Violation};
use orni_planner::{Goal, Problem, Site};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub struct Draw<'a> {
    model: &'a FlightModel,
    random: ChaCha8Rng,
}

/// A problem, and the energy of a plan that is known to solve it, if there is one.
pub type Case = (Problem, Option<f64>);

impl<'a> Draw<'a> {
    pub fn new(model: &'a FlightModel, seed: u64) -> Self {
        Self { model, random: ChaCha8Rng::seed_from_u64(seed) }
    }

    fn between(&mut self, low: f64, high: f64) -> f64 {
        self.random.random_range(low..high)
    }

    fn ahead(&mut self, start: State, [near, far]: [f64; 2], [steep, flat]: [f64; 2]) -> Case {
        let x = self.between(near, far);
        (Problem::new(start, Goal::at(x, x * self.between(steep, flat))), None)
    }

    pub fn mid_range(&mut self) -> Case {
        self.ahead(State::level(4.257), [30.0, 100.0], [-0.6, -0.08])
    }

    pub fn long_range(&mut self) -> Case {
        self.ahead(State::level(4.257), [250.0, 320.0], [-0.26, 0.1])
    }

    pub fn landing(&mut self) -> Case {
        let (speed, pitch) = (self.between(1.0, 4.0), self.between(-0.52, 0.52));
        let start =
            State { u: speed * pitch.cos(), w: speed * pitch.sin(), pitch, ..State::default() };
        self.ahead(start, [15.0, 25.0], [-0.55, -0.15])
    }

    /// The path of a random flight that keeps the limits and moves forward, and its energy.
    fn flight(&mut self, flap_share: f64, wind: [f64; 2], seconds: [f64; 2]) -> (Vec<State>, f64) {
        let vehicle = *self.model.vehicle();
        let limits = vehicle.limits;
        loop {
            let (speed, attack) = (self.between(2.0, 12.0), self.between(-0.05, 0.2));
            let start = State {
                x: self.between(-500.0, 500.0),
                z: self.between(20.0, 300.0),
                u: speed * attack.cos(),
                w: speed * attack.sin(),
                pitch: self.between(-0.52, 0.52),
                pitch_rate: self.between(-0.3, 0.3),
            };
            let mut flight = Flight::new(self.model, start).with_wind(wind);
            let (mut path, mut energy, mut flown) = (vec![start], 0.0, Ok(()));
            let length = self.between(seconds[0], seconds[1]);
            while flown.is_ok() && flight.time() < length {
                let frequency = self.between(limits.min_frequency, limits.max_frequency);
                let maneuver = Maneuver {
                    tail: self.between(limits.min_tail.max(-0.2), limits.max_tail.min(0.02)),
                    frequency: if self.random.random_bool(flap_share) { frequency } else { 0.0 },
                    duration: self.between(0.4, 1.8),
                };
                energy += vehicle.energy(maneuver);
                flown = flight.fly(maneuver, |step| {
                    path.push(step.state());
                    if step.to.x > step.from.x {
                        step.check_limits()
                    } else {
                        Err(Violation::Backwards)
                    }
                });
            }
            if flown.is_ok() {
                return (path, energy);
            }
        }
    }

    /// From the start of a random flight to its end.
    pub fn reachable(&mut self, flap_share: f64) -> Case {
        let (path, energy) = self.flight(flap_share, [0.0; 2], [1.5, 13.0]);
        (ends(&path), Some(energy))
    }

    /// Two walls 1 cm thick, each with a `gap` around a random flight.
    pub fn gaps(&mut self, gap: f64) -> Case {
        let flap_share = if self.random.random_bool(0.25) { 0.2 } else { 0.0 };
        let (path, energy) = loop {
            let flight = self.flight(flap_share, [0.0; 2], [6.0, 10.0]);
            let gentle = |share: f64| {
                let [forward, up] =
                    flight.0[(share * flight.0.len() as f64) as usize].ground_velocity([0.0; 2]);
                up.abs() < 0.6 * forward
            };
            if gentle(0.3) && gentle(0.7) {
                break flight;
            }
        };
        let ground = level_ground(&path, 0.8);
        let walls = [0.3, 0.7].into_iter().flat_map(|share| {
            let State { x, z, .. } = path[(share * path.len() as f64) as usize];
            [wall(x, ground[0][1] - 1.0, z - gap / 2.0), wall(x, z + gap / 2.0, z + 60.0)]
        });
        let site = Site::new(ground.clone(), walls.collect(), gap / 7.0).unwrap();
        (ends(&path).with_site(site), Some(energy))
    }

    /// A flight of 200 to 300 m that is never steep. One in five flaps now and then.
    fn long_flight(&mut self) -> (Vec<State>, f64) {
        let flap_share = if self.random.random_bool(0.2) { 0.1 } else { 0.0 };
        loop {
            let flight = self.flight(flap_share, [0.0; 2], [28.0, 45.0]);
            let gentle = |state: &State| {
                let [forward, up] = state.ground_velocity([0.0; 2]);
                up.abs() < forward
            };
            if flight.0.iter().all(gentle) {
                return flight;
            }
        }
    }

    /// A floor and a roof, 1.2 to 2.2 m apart, that follow a random flight.
    pub fn tunnel(&mut self) -> Case {
        let ((path, energy), half) = (self.long_flight(), self.between(0.6, 1.1));
        let side = |up: f64| {
            path.iter().step_by(path.len().div_ceil(250)).map(move |at| [at.x, at.z + up])
        };
        let top = side(half).map(|[_, z]| z).fold(f64::MIN, f64::max) + 50.0;
        let mut roof: Vec<_> = side(half).collect();
        roof.extend([[roof[roof.len() - 1][0], top], [path[0].x, top]]);
        let mut ground: Vec<_> = side(-half).collect();
        ground.extend(path.last().map(|end| [end.x + 0.01, end.z - half]));
        (ends(&path).with_site(Site::new(ground, vec![roof], 0.1).unwrap()), Some(energy))
    }

    /// Seven walls, each with a gap of 1.2 m around a random flight.
    pub fn rows(&mut self) -> Case {
        let (path, energy) = self.long_flight();
        let ground = level_ground(&path, 2.0);
        let walls = (1..8).flat_map(|eighth| {
            let State { x, z, .. } = path[eighth * path.len() / 8];
            [wall(x, ground[0][1] - 1.0, z - 0.6), wall(x, z + 0.6, z + 200.0)]
        });
        let site = Site::new(ground.clone(), walls.collect(), 0.1).unwrap();
        (ends(&path).with_site(site), Some(energy))
    }

    /// Polygons strewn about a random flight: 30 along a short one, or 50 along a long one.
    pub fn clutter(&mut self) -> Case {
        let (count, (path, energy)) = match self.random.random_bool(0.7) {
            true => (30, self.flight(0.0, [0.0; 2], [10.0, 14.0])),
            false => (50, self.long_flight()),
        };
        let mut obstacles = Vec::new();
        while obstacles.len() < count {
            let near = path[self.random.random_range(0..path.len())];
            let (height, size) = (near.z + self.between(-8.0, 8.0), self.between(0.3, 3.5));
            let corners = self.random.random_range(3..8);
            let corner = |index: i32| {
                let angle = TAU * (f64::from(index) + self.between(0.0, 0.8)) / f64::from(corners);
                let radius = size * self.between(0.5, 1.0);
                [near.x + radius * angle.cos(), height + radius * angle.sin()]
            };
            let polygon: Vec<_> = (0..corners).map(corner).collect();
            let alone = Site::new(vec![], vec![polygon.clone()], 0.0).unwrap();
            if path.iter().all(|at| alone.distance([at.x, at.z]) > 0.45) {
                obstacles.push(polygon);
            }
        }
        let site = Site::new(level_ground(&path, 10.0), obstacles, 0.1).unwrap();
        (ends(&path).with_site(site), Some(energy))
    }

    /// The end of a random glide that happens to arrive slowly and nose up.
    pub fn perch(&mut self) -> Case {
        loop {
            let (path, energy) = self.flight(0.0, [0.0; 2], [3.0, 8.0]);
            let end = path[path.len() - 1];
            if end.airspeed() < 2.95 && (0.36..0.69).contains(&end.pitch) {
                let mut problem = ends(&path)
                    .with_site(Site::new(level_ground(&path, 0.8), vec![], 0.2).unwrap());
                problem.goal = problem.goal.with_max_speed(3.0).with_pitch(0.35, 0.7);
                return (problem, Some(energy));
            }
        }
    }

    pub fn windy(&mut self) -> Case {
        let wind = [self.between(-2.5, 2.5), self.between(-0.4, 0.4)];
        let (path, energy) = self.flight(0.0, wind, [5.0, 11.0]);
        let site = Site::new(level_ground(&path, 0.8), vec![], 0.2).unwrap().with_wind(wind);
        (ends(&path).with_site(site), Some(energy))
    }
}

fn ends(path: &[State]) -> Problem {
    let end = path[path.len() - 1];
    Problem::new(path[0], Goal::at(end.x, end.z))
}

fn level_ground(path: &[State], depth: f64) -> Vec<[f64; 2]> {
    let height = path.iter().map(|state| state.z).fold(f64::MAX, f64::min) - depth;
    vec![[path[0].x - 20.0, height], [path[path.len() - 1].x + 20.0, height]]
}

/// A wall 1 cm thick.
pub fn wall(x: f64, bottom: f64, top: f64) -> Vec<[f64; 2]> {
    vec![[x, bottom], [x + 0.01, bottom], [x + 0.01, top], [x, top]]
}

pub fn model() -> FlightModel {
    FlightModel::new(Vehicle::default()).unwrap()
}

/// One 40% heavier with ±20° of tail, and one of half the span and an eighth of the mass.
pub fn other_vehicles() -> [Vehicle; 2] {
    let (mut heavy, mut small) = (Vehicle::default(), Vehicle::default());
    heavy.mass *= 1.4;
    (heavy.limits.min_tail, heavy.limits.max_tail) = (-20f64.to_radians(), 20f64.to_radians());
    (small.mass, small.pitch_inertia, small.heave_amplitude) = (0.046, 0.00025, 0.03);
    for surface in [&mut small.wing, &mut small.tail] {
        surface.area /= 4.0;
        for length in [&mut surface.span, &mut surface.forward_arm, &mut surface.upward_arm] {
            *length /= 2.0;
        }
    }
    (small.power.idle, small.power.flapping) = (1.0, 0.02);
    (small.limits.min_frequency, small.limits.max_frequency) = (7.0, 14.0);
    (small.limits.min_tail, small.limits.min_duration) = (-10f64.to_radians(), 0.1);
    [heavy, small]
}
