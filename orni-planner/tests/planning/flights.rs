//! Seeded problems for averaged vehicles, each built around a random flight that solves it.
#![allow(dead_code, reason = "each test uses only some kinds")]

use std::f64::consts::PI;

use orni_dynamics::averaged::Trim;
use orni_dynamics::{
    AveragedManeuver, AveragedModel, AveragedState, AveragedVehicle, Flight, Wind,
};
use orni_planner::{Goal, Prism, Problem, Rod, Site, Waypoint};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// A problem, and the energy of the flight that it was built around (J).
pub type Case = (Problem<AveragedState>, f64);

pub struct Draw<'a> {
    model: &'a AveragedModel,
    cruise: Trim,
    random: ChaCha8Rng,
}

impl<'a> Draw<'a> {
    pub fn new(model: &'a AveragedModel, seed: u64) -> Self {
        Self {
            model,
            cruise: model.performance().cruise.unwrap(),
            random: ChaCha8Rng::seed_from_u64(seed),
        }
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        self.random.random_range(low..high)
    }

    /// The path of a flight that keeps the limits, and its energy. `frequencies` are shares of the
    /// greatest, and one in five of the maneuvers glides.
    fn flight(
        &mut self,
        planar: bool,
        seconds: f64,
        frequencies: [f64; 2],
        wind: Wind<'_>,
    ) -> (Vec<AveragedState>, f64) {
        let (Trim { speed, tail, frequency, .. }, limits) =
            (self.cruise, self.model.vehicle().limits);
        loop {
            let (speed, attack) = (speed * self.between(0.9, 1.6), self.between(0.03, 0.17));
            let start = AveragedState {
                u: speed * attack.cos(),
                w: speed * attack.sin(),
                pitch: self.between(-0.1, 0.3),
                heading: if planar { 0.0 } else { self.between(-PI, PI) },
                tail,
                frequency: if self.random.random_bool(0.4) { 0.0 } else { frequency },
                ..AveragedState::default()
            };
            let (mut flight, mut path, mut energy) =
                (Flight::new(self.model, start).with_wind(wind), vec![start], 0.0);
            let mut flown = Ok(());
            while flown.is_ok() && flight.time() < seconds {
                let share = if self.random.random_bool(0.2) {
                    0.0
                } else {
                    self.between(frequencies[0], frequencies[1])
                };
                let maneuver = AveragedManeuver::new(
                    tail + self.between(-0.03, 0.05),
                    share * limits.max_frequency,
                    self.between(0.6, 2.0),
                );
                let roll = if planar || self.random.random_bool(0.3) {
                    0.0
                } else {
                    limits.max_roll * self.between(-0.8, 0.8)
                };
                flown = flight.fly(maneuver.with_roll(roll), |step| {
                    path.push(step.state());
                    energy += step.duration
                        * self.model.vehicle().power.at(step.motion_at(0.5).frequency);
                    step.check_limits()
                });
            }
            if flown.is_ok() {
                return (path, energy);
            }
        }
    }

    /// 3 to 9 s in empty, still air, for the bird; less for a slower vehicle.
    pub fn short(&mut self, planar: bool) -> Case {
        let seconds = self.between(2.5, 7.5) * self.cruise.speed / 4.65;
        let frequencies = if self.random.random_bool(0.35) { [0.0, 1e-9] } else { [0.5, 0.95] };
        let (path, energy) = self.flight(planar, seconds, frequencies, Wind::default());
        let end = path[path.len() - 1];
        let goal = Goal::at(end.x, end.z);
        (Problem::new(path[0], if planar { goal } else { goal.with_y(end.y) }), energy)
    }

    /// Three waypoints and an arrival heading, among 20 buildings and 4 wires, in wind shear.
    pub fn mission(&mut self) -> Case {
        let (x, y) = (self.between(-1.2, 1.2), self.between(-1.2, 1.2));
        let rows =
            vec![[-10.0, 0.3 * x, 0.3 * y, 0.0], [0.0, 0.8 * x, 0.8 * y, 0.0], [30.0, x, y, 0.0]];
        let seconds = self.between(35.0, 60.0);
        let (path, energy) =
            self.flight(false, seconds, [0.6, 0.85], Wind::default().by_height(&rows));
        let ground = path.iter().map(|state| state.z).fold(f64::MAX, f64::min) - 3.0;
        let is_clear = |site: Site| {
            path.iter().all(|at| site.nearest([at.x, at.y, at.z], 1.5, &mut ()).is_none())
        };
        let (mut prisms, mut rods) = (Vec::new(), Vec::new());
        while prisms.len() < 20 || rods.len() < 4 {
            let near = path[self.random.random_range(0..path.len())];
            let (centre, (sin, cos)) = (
                [near.x + self.between(-20.0, 20.0), near.y + self.between(-20.0, 20.0)],
                self.between(0.0, PI).sin_cos(),
            );
            let at = |along: f64, across: f64| {
                [centre[0] + along * cos - across * sin, centre[1] + along * sin + across * cos]
            };
            let (long, wide, height) =
                (self.between(1.5, 8.0), self.between(1.5, 8.0), near.z + self.between(-3.0, 15.0));
            if prisms.len() < 20 {
                let prism = Prism::new(
                    vec![at(long, wide), at(-long, wide), at(-long, -wide), at(long, -wide)],
                    [ground, height.max(ground + 1.0)],
                );
                prisms.extend(
                    is_clear(Site::default().with_prisms(vec![prism.clone()]).unwrap())
                        .then_some(prism),
                );
            } else {
                let rod = Rod::new(
                    [-20.0, 20.0].map(|end| {
                        [at(end, 0.0)[0], at(end, 0.0)[1], near.z + 0.2 * (height - near.z)]
                    }),
                    0.02,
                );
                rods.extend(is_clear(Site::default().with_rods(vec![rod]).unwrap()).then_some(rod));
            }
        }
        let site = Site::new(vec![[0.0, ground]], vec![], 1.0)
            .and_then(|site| site.with_prisms(prisms)?.with_rods(rods)?.with_wind_by_height(rows));
        let waypoints = [1, 2, 3]
            .map(|quarter| path[quarter * path.len() / 4])
            .map(|at| Waypoint::new([at.x, at.y, at.z], 1.0));
        let end = path[path.len() - 1];
        let goal =
            Goal::at(end.x, end.z).with_y(end.y).with_heading(end.heading - 0.3, end.heading + 0.3);
        (
            Problem::new(path[0], goal).with_site(site.unwrap()).with_waypoints(waypoints.to_vec()),
            energy,
        )
    }
}

/// A 1.1 kg relative of the bird, with a stiffer wing and slower actuators.
pub fn eagle() -> AveragedVehicle {
    let mut eagle = AveragedVehicle::bird();
    (eagle.mass, eagle.pitch_inertia, eagle.wing.area, eagle.wing.span) = (1.1, 0.06, 0.48, 1.8);
    (eagle.wing.lift_slope, eagle.wing.stall_angle, eagle.tail.area, eagle.tail.forward_arm) =
        (4.8, 0.31, 0.12, -0.62);
    (eagle.flapping.thrust, eagle.flapping.advance, eagle.power.flapping) = (0.22, 3.1, 1.3);
    (eagle.actuators.tail_lag, eagle.actuators.motor_lag, eagle.actuators.roll_lag) =
        (0.05, 0.22, 0.35);
    (eagle.limits.max_frequency, eagle.limits.max_airspeed) = (5.0, 15.0);
    eagle
}
