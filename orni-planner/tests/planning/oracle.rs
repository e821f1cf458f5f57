//! An independent judge of plans. It has the equations in the body axes in which they were published,
//! true Bessel functions, a fixed-step integrator and point-by-point geometry, and uses the libraries
//! only for their data types.

use std::f64::consts::{PI, TAU};

use orni_dynamics::{AveragedModel, AveragedState, AveragedVehicle, FlightModel, State, Vehicle};
use orni_planner::{Goal, Ornithopter, Plan, Problem, Site};

type Point = [f64; 3];
/// x, y, z, u, w, pitch, pitch rate, roll, heading, tail, frequency and energy.
type Body = [f64; 12];

/// A model as the oracle flies it.
pub trait Judged: Ornithopter {
    fn body(state: Self::State) -> Body;
    /// Tail, frequency, roll and duration, which must be within the vehicle's limits.
    fn commands(&self, maneuver: Self::Maneuver, last: bool) -> [f64; 4];
    /// The rates, and whether the limits hold.
    fn body_rates(&self, body: &Body, commands: [f64; 4], time: f64, site: &Site) -> (Body, bool);
}

impl Judged for FlightModel {
    fn body(state: State) -> Body {
        AveragedModel::body(state.into())
    }

    fn commands(&self, maneuver: Self::Maneuver, last: bool) -> [f64; 4] {
        let limits = self.vehicle().limits;
        assert!((limits.min_tail..=limits.max_tail).contains(&maneuver.tail));
        assert!(
            maneuver.frequency == 0.0
                || (limits.min_frequency..=limits.max_frequency).contains(&maneuver.frequency)
        );
        assert!(last || maneuver.duration >= limits.min_duration);
        [maneuver.tail, maneuver.frequency, 0.0, maneuver.duration]
    }

    fn body_rates(
        &self,
        body: &Body,
        [deflection, f, ..]: [f64; 4],
        time: f64,
        site: &Site,
    ) -> (Body, bool) {
        let (v @ Vehicle { wing, tail, .. }, [_, _, _, u, w, pitch, q, ..]) =
            (self.vehicle(), *body);
        let (speed, alpha) = (u.hypot(w), w.atan2(u));
        let [aspect, tail_aspect] = [wing, tail].map(|surface| surface.span.powi(2) / surface.area);
        let (slope, tail_slope, half_chord) =
            (TAU * aspect / (aspect + 2.0), PI * tail_aspect / 2.0, wing.area / wing.span / 2.0);
        let (lift, steady, thrust, downwash) = if f == 0.0 {
            let steady = slope * alpha.min(wing.stall_angle);
            let damping =
                if alpha < wing.stall_angle { slope * wing.forward_arm * q / speed } else { 0.0 };
            (steady - damping, steady, 0.0, v.downwash * steady / slope)
        } else {
            let (k, (sin, cos)) = (TAU * f * half_chord / speed, (TAU * f * time).sin_cos());
            let (kh, re, im) = (
                k * v.heave_amplitude / half_chord,
                libm::j1(k) + libm::y0(k),
                libm::j0(k) - libm::y1(k),
            );
            let over = |a: f64, b: f64| {
                [a * re + b * im, b * re - a * im].map(|part| part / (re * re + im * im))
            };
            let ([f0, g0], [f1, g1]) =
                (over(libm::j1(k), -libm::y1(k)), over(k.cos() / k, -k.sin() / k));
            let lift = slope * (alpha + kh * (g0 * cos + f0 * sin))
                + PI * k * kh * cos * aspect / (aspect + 1.0);
            (
                lift,
                lift,
                4.0 * kh * kh * sin * (f1 * cos - g1 * sin) * aspect / (aspect + 2.0)
                    - alpha * lift,
                0.0,
            )
        };
        let angle = alpha + deflection - downwash;
        let tail_steady = tail_slope * angle.min(tail.stall_angle);
        let tail_lift = tail_steady
            - if angle < tail.stall_angle {
                tail_slope * tail.forward_arm * q / speed
            } else {
                0.0
            };
        let force = |area: f64, lift: f64, drag: f64| {
            [lift * w - drag * u, -lift * u - drag * w]
                .map(|part| 0.5 * v.air_density * speed * area * part)
        };
        let [xw, zw] = force(wing.area, lift, steady * steady / (PI * aspect) + wing.drag - thrust);
        let [xt, zt] =
            force(tail.area, tail_lift, tail_steady.powi(2) / (PI * tail_aspect) + tail.drag);
        let ([xb, zb], (sin, cos)) = (force(wing.area, 0.0, v.body_drag), pitch.sin_cos());
        let mut rates = [0.0; 12];
        (rates[0], rates[2]) =
            (u * cos + w * sin + site.wind()[0], u * sin - w * cos + site.wind()[1]);
        rates[3] = (xw + xt + xb) / v.mass - q * w - v.gravity * sin;
        rates[4] = (zw + zt + zb) / v.mass + q * u + v.gravity * cos;
        rates[6] = -(wing.forward_arm * zw
            + tail.forward_arm * zt
            + wing.upward_arm * xw
            + tail.upward_arm * xt)
            / v.pitch_inertia;
        (rates[5], rates[11]) = (q, v.power.idle + v.power.flapping * f.powi(3));
        (
            rates,
            u >= 0.0
                && pitch.abs() <= v.limits.max_pitch
                && (f == 0.0 || speed >= v.limits.min_flapping_speed),
        )
    }
}

impl Judged for AveragedModel {
    fn body(s: AveragedState) -> Body {
        [
            s.x,
            s.y,
            s.z,
            s.u,
            s.w,
            s.pitch,
            s.pitch_rate,
            s.roll,
            s.heading,
            s.tail,
            s.frequency,
            0.0,
        ]
    }

    fn commands(&self, maneuver: Self::Maneuver, last: bool) -> [f64; 4] {
        let limits = self.vehicle().limits;
        assert!((limits.min_tail..=limits.max_tail).contains(&maneuver.tail));
        assert!(
            (0.0..=limits.max_frequency).contains(&maneuver.frequency)
                && maneuver.roll.abs() <= limits.max_roll
        );
        assert!(last || maneuver.duration >= limits.min_duration);
        [maneuver.tail, maneuver.frequency, maneuver.roll, maneuver.duration]
    }

    fn body_rates(&self, body: &Body, commands: [f64; 4], _: f64, site: &Site) -> (Body, bool) {
        let v @ AveragedVehicle { flapping, actuators, limits, .. } = self.vehicle();
        let [_, _, z, u, w, pitch, q, roll, heading, deflection, f, _] = *body;
        let (speed, alpha) = (u.hypot(w), w.atan2(u));
        let pressure = 0.5 * v.air_density * speed * speed;
        let (mut lift, mut drag, mut moment) =
            (0.0, pressure * v.body_drag * v.wing.area, flapping.moment * f * f);
        let mut offset = 0.0;
        for (s, pressure) in [
            (v.wing, pressure + 0.5 * v.air_density * (flapping.wash * f).powi(2)),
            (v.tail, pressure),
        ] {
            let beta = alpha + s.incidence - s.forward_arm * q / speed + offset;
            let (p, linear) = (1.0 / (1.0 + (beta / s.stall_angle).powi(8)), s.lift_slope * beta);
            let l = pressure * s.area * (p * linear + (1.0 - p) * (2.0 * beta).sin());
            let d = pressure
                * s.area
                * (s.drag
                    + p * linear * linear * s.area / (PI * s.span * s.span)
                    + (1.0 - p) * 2.0 * beta.sin().powi(2));
            moment += ((s.forward_arm * l + s.upward_arm * d) * u
                + (s.forward_arm * d - s.upward_arm * l) * w)
                / speed;
            (lift, drag, offset) = (lift + l, drag + d, deflection - v.downwash * p * beta);
        }
        let (ahead, below) = (
            flapping.thrust * f * (f - speed / flapping.advance) + (lift * w - drag * u) / speed,
            -(lift * u + drag * w) / speed,
        );
        let [(sp, cp), (sr, cr), (sh, ch)] = [pitch, roll, heading].map(f64::sin_cos);
        let (forward, level_right, level_down) =
            ([cp * ch, cp * sh, sp], [sh, -ch, 0.0], [sp * ch, sp * sh, -cp]);
        let [right, down] = [(cr, sr), (-sr, cr)]
            .map(|(a, b)| [0, 1, 2].map(|i| a * level_right[i] + b * level_down[i]));
        let velocity = [0, 1, 2].map(|i| u * forward[i] + w * down[i] + wind(site, z)[i]);
        let shear = [0, 1, 2].map(|i| (wind(site, z + 1e-4)[i] - wind(site, z - 1e-4)[i]) / 2e-4);
        let [gx, gy, gz] = [forward, right, down]
            .map(|axis| -v.gravity * axis[2] - velocity[2] * dot(axis, shear));
        let roll_rate = (commands[2] - roll) / actuators.roll_lag;
        let r = (gy + w * (roll_rate - q * sr * sp / cp)) / (u + w * cr * sp / cp);
        let tail_rate = ((commands[0] - deflection) / actuators.tail_lag)
            .clamp(-actuators.tail_rate, actuators.tail_rate);
        let rates = [
            velocity[0],
            velocity[1],
            velocity[2],
            ahead / v.mass + gx - q * w,
            below / v.mass + gz + q * u,
            q * cr - r * sr,
            moment / v.pitch_inertia,
            roll_rate,
            -(q * sr + r * cr) / cp,
            tail_rate,
            (commands[1] - f) / actuators.motor_lag,
            v.power.idle + v.power.flapping * f.powi(3),
        ];
        let within = u * cp + w * cr * sp >= limits.min_airspeed
            && speed <= limits.max_airspeed
            && alpha.abs() <= limits.max_attack;
        (
            rates,
            within
                && pitch.abs() <= limits.max_pitch
                && below.abs() <= limits.max_load * v.mass * v.gravity,
        )
    }
}

fn wind(site: &Site, z: f64) -> Point {
    let rows = site.wind_by_height();
    let first = rows.first().map_or(site.wind_vector(), |row| [row[1], row[2], row[3]]);
    rows.windows(2).fold(first, |wind, pair| {
        let share = ((z - pair[0][0]) / (pair[1][0] - pair[0][0])).clamp(0.0, 1.0);
        [0, 1, 2].map(|i| wind[i] + share * (pair[1][i + 1] - pair[0][i + 1]))
    })
}

fn dot(a: Point, b: Point) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn to_segment(point: Point, from: Point, to: Point) -> f64 {
    let [along, offset] = [to, point].map(|end| [0, 1, 2].map(|i| end[i] - from[i]));
    let share = (dot(along, offset) / dot(along, along).max(1e-30)).clamp(0.0, 1.0);
    let away = [0, 1, 2].map(|i| offset[i] - share * along[i]);
    dot(away, away).sqrt()
}

/// Negative inside.
fn to_polygon([a, b]: [f64; 2], corners: &[[f64; 2]]) -> f64 {
    let (mut nearest, mut inside) = (f64::INFINITY, false);
    for (p, q) in corners.iter().zip(corners.iter().cycle().skip(1)) {
        nearest = nearest.min(to_segment([a, b, 0.0], [p[0], p[1], 0.0], [q[0], q[1], 0.0]));
        inside ^= (p[1] > b) != (q[1] > b) && a < p[0] + (q[0] - p[0]) * (b - p[1]) / (q[1] - p[1]);
    }
    if inside { -nearest } else { nearest }
}

fn is_clear(site: &Site, ground: &[[f64; 2]], point @ [x, y, z]: Point) -> bool {
    let sections = site.obstacles().iter().map(Vec::as_slice).chain([ground]);
    let flat = sections
        .map(|corners| to_polygon([x, z], corners))
        .chain(site.ceiling().map(|top| top - z));
    let prisms = site.prisms().iter().map(|prism| {
        let (aside, off) = (
            to_polygon([x, y], &prism.footprint),
            (prism.heights[0] - z).max(z - prism.heights[1]),
        );
        (if aside > 0.0 && off > 0.0 { aside.hypot(off) } else { aside.max(off) }, prism.clearance)
    });
    let rods = site
        .rods()
        .iter()
        .map(|rod| (to_segment(point, rod.ends[0], rod.ends[1]) - rod.radius, rod.clearance));
    let mut all = flat.map(|distance| (distance, None)).chain(prisms).chain(rods);
    all.all(|(distance, own)| distance > own.unwrap_or(site.clearance()))
}

fn arrives(goal: &Goal, end: &Body, velocity: Point) -> bool {
    let (speed, [low, high]) = (dot(velocity, velocity).sqrt(), goal.pitch.unwrap_or([-PI, PI]));
    to_segment([end[0], end[1], end[2]], goal.position(), goal.position()) <= goal.tolerance
        && (goal.min_speed.unwrap_or(0.0)..=goal.max_speed.unwrap_or(f64::MAX)).contains(&speed)
        && (low..=high).contains(&end[5])
        && goal.heading.is_none_or(|[first, last]| {
            (end[8] - first).rem_euclid(TAU) <= (last - first).rem_euclid(TAU)
        })
}

/// The first promise of `plan` that a flight of `rate` steps a second breaks.
fn broken<M: Judged>(
    model: &M,
    problem: &Problem<M::State>,
    plan: &Plan<M>,
    rate: f64,
) -> Option<String> {
    let (site, mut body, mut waypoints) =
        (&problem.site, M::body(problem.start), &problem.waypoints[..]);
    let ground =
        site.ground().first().zip(site.ground().last()).map_or(Vec::new(), |(first, last)| {
            [&[[-1e9, -1e9], [-1e9, first[1]]], site.ground(), &[[1e9, last[1]], [1e9, -1e9]]]
                .concat()
        });
    let mut velocity = model.body_rates(&body, [0.0; 4], 0.0, site).0;
    for (index, &maneuver) in plan.maneuvers.iter().enumerate() {
        let commands = model.commands(maneuver, index + 1 == plan.maneuvers.len());
        let steps = (commands[3] * rate).ceil();
        let h = commands[3] / steps;
        for step in 0..steps as usize {
            let rates = |slope: &Body, share: f64| {
                model.body_rates(
                    &std::array::from_fn(|i| body[i] + share * h * slope[i]),
                    commands,
                    (step as f64 + share) * h,
                    site,
                )
            };
            let (k1, allowed) = rates(&body, 0.0);
            let k2 = rates(&k1, 0.5).0;
            let k3 = rates(&k2, 0.5).0;
            velocity = rates(&k3, 1.0).0;
            body = std::array::from_fn(|i| {
                body[i] + h / 6.0 * (k1[i] + 2.0 * (k2[i] + k3[i]) + velocity[i])
            });
            let point = [body[0], body[1], body[2]];
            if !allowed || !is_clear(site, &ground, point) {
                return Some(format!(
                    "maneuver {index} breaks a limit or the clearance at {body:?}"
                ));
            }
            let passed = waypoints.iter().take_while(|next| {
                to_segment(point, next.position(), next.position()) <= next.tolerance
            });
            waypoints = &waypoints[passed.count()..];
        }
    }
    let honest = (body[11] - plan.energy).abs() <= 1e-4 * plan.energy
        && body[11] <= problem.goal.max_energy.unwrap_or(f64::MAX);
    let kept = waypoints.is_empty()
        && honest
        && arrives(&problem.goal, &body, [velocity[0], velocity[1], velocity[2]]);
    (!kept).then(|| format!("it ends at {body:?}, with {} waypoints to go", waypoints.len()))
}

/// Checks all that a reached plan promises. The steps are a few millimetres, less than any test's wall
/// is thick. A jump in lift makes them first order, so a failure must stand with far finer ones.
pub fn assert_flies<M: Judged>(model: &M, problem: &Problem<M::State>, plan: &Plan<M>) {
    if [2e3, 5e4].into_iter().all(|rate| broken(model, problem, plan, rate).is_some()) {
        assert_eq!(broken(model, problem, plan, 5e5), None, "{problem:?}");
    }
}
