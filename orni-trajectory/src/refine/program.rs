//! A plan as a nonlinear programme, by single shooting.

use orni_dynamics::{Model, Segment};
use orni_optim::Program;

use super::Shaping;
use super::course::{Course, TERMINAL};
use super::variables::Variables;
use crate::Meter;
use crate::shooting::{Shooting, Stage};

/// The multiplications that take as long as one step on lanes.
pub(super) const MULTIPLICATIONS_PER_STEP: usize = 150;

pub(super) struct PlanProgram<'a, 'b, M: Model> {
    pub shooting: &'a Shooting<'a, M>,
    pub course: &'a mut Course<M>,
    pub variables: &'a Variables<M>,
    pub maneuvers: &'a mut [M::Maneuver],
    pub meter: &'a mut Meter<'b>,
    pub shaping: Shaping,
    /// The energy that counts as a cost of 1 (J).
    pub price: f64,
}

/// The energy that counts as a cost of 1 for a `course` (J).
pub(super) fn price<M: Model>(shooting: &Shooting<'_, M>, course: &Course<M>) -> f64 {
    let (scaling, maneuvers) = (shooting.scaling, course.stages.iter().map(|stage| stage.maneuver));
    let strokes = maneuvers
        .clone()
        .any(|maneuver| shooting.task.model.stroke_frequency(&maneuver.control()).is_some());
    let power = course.energy() / maneuvers.map(|maneuver| maneuver.duration()).sum::<f64>();
    scaling.price[usize::from(strokes)].max(power * scaling.price_time)
}

impl<M: Model> Program for PlanProgram<'_, '_, M> {
    fn variables(&self) -> usize {
        self.variables.count
    }

    fn equalities(&self) -> usize {
        if self.shooting.task.planar { 2 } else { 3 }
    }

    fn evaluate(&mut self, point: &mut [f64]) -> bool {
        self.variables.decode(self.shooting, point, self.maneuvers);
        self.course.fly(self.shooting, 0, self.maneuvers, self.meter)
    }

    fn cost(&self) -> f64 {
        let Shooting { task, scaling, .. } = self.shooting;
        self.course.energy() / self.price
            + self.shaping.cost(task.model, scaling, self.maneuvers, |_, _, _| ())
    }

    fn constraints(&self) -> &[f64] {
        &self.course.constraints
    }

    fn lagrangian_gradient(&self, multipliers: &[f64], gradient: &mut [f64]) {
        let Self { shooting, course, variables, .. } = self;
        gradient.fill(0.0);
        let weight = |index: usize| multipliers.get(index).copied().unwrap_or(0.0);
        course.differentiate(course.stages.len(), 1.0 / self.price, weight, |index, part| {
            variables.add(gradient, index, &part.control, part.duration);
        });
        self.shaping.cost(
            shooting.task.model,
            shooting.scaling,
            self.maneuvers,
            |index, control, duration| {
                variables.add(gradient, index, control, duration);
            },
        );
    }

    fn constraint_gradient(&self, index: usize, gradient: &mut [f64]) {
        let stage = index.checked_sub(TERMINAL).map(|along| along / Stage::<M>::CONSTRAINTS);
        let count = stage.map_or(self.course.stages.len(), |stage| stage + 1);
        gradient.fill(0.0);
        self.course.differentiate(
            count,
            0.0,
            |other| f64::from(u8::from(other == index)),
            |index, part| {
                self.variables.add(gradient, index, &part.control, part.duration);
            },
        );
    }

    fn step_bounds(&self, bounds: &mut [[f64; 2]]) {
        self.variables.bounds(self.shooting, self.maneuvers, bounds);
    }

    fn spend(&mut self, multiplications: usize) -> bool {
        self.meter.spend(multiplications / MULTIPLICATIONS_PER_STEP)
    }
}

#[cfg(test)]
mod tests {
    use orni_dynamics::{
        Airframe, AveragedManeuver, AveragedState, AveragedVehicle, Maneuver, State, Vehicle,
    };
    use orni_world::{Rod, Site};

    use super::*;
    use crate::{Budget, Goal, Problem, Scaling, Task};

    /// The worst error of any gradient: of the cost, the goal, each limit and each contact. A limit's
    /// peak has a kink where two instants tie for it, so the flights below keep away from ties. Their
    /// clearances are wide, since only a pass that is near enough to bind is measured exactly.
    fn gradient_error<M: Model>(
        model: &M,
        problem: &Problem<M::State>,
        maneuvers: &mut [M::Maneuver],
        averaged: bool,
    ) -> f64 {
        let scaling = Scaling::of(model);
        let shooting = &Shooting { averaged, ..Shooting::new(&scaling, Task::new(model, problem)) };
        let (course, meter) = (&mut Course::with_capacity(8), &mut Meter::new(Budget::default()));
        assert!(course.fly(shooting, 0, maneuvers, meter));
        assert!(
            course
                .stages
                .iter()
                .any(|stage| stage.contacts.iter().any(|contact| contact.value > 0.0))
        );
        let (mut variables, shaping) =
            (Variables::with_capacity(8), Shaping { evenness: 0.3, reserve: 0.5 });
        variables.centre_on(shooting, maneuvers);
        let price = price(shooting, course);
        let mut program = PlanProgram {
            shooting,
            course,
            variables: &variables,
            maneuvers,
            meter,
            shaping,
            price,
        };
        orni_optim::gradient_error(&mut program, &vec![0.0; variables.count], 0.02)
    }

    #[test]
    fn the_published_models_gradients_match_finite_differences() {
        let site =
            Site::new(vec![[0.0, -1.0], [30.0, -3.0]], vec![], 3.0).unwrap().with_wind([-1.0, 0.1]);
        let goal = Goal::at(15.0, -1.0).with_max_speed(4.0).with_pitch(0.1, 0.4);
        let problem = Problem::new(State::level(7.0), goal).with_site(site);
        for averaged in [false, true] {
            let mut maneuvers = [
                Maneuver::glide(-0.03, 0.6),
                Maneuver::flap(-0.04, 5.0, 0.73),
                Maneuver::glide(-0.06, 0.5),
            ];
            let error = gradient_error(
                &Vehicle::default().model().unwrap(),
                &problem,
                &mut maneuvers,
                averaged,
            );
            assert!(error < 0.03, "{error}");
        }
    }

    #[test]
    fn the_averaged_models_gradients_match_finite_differences_in_a_turn_in_shear() {
        let site = Site::new(vec![[0.0, -1.2]], vec![], 3.0).unwrap();
        let site =
            site.with_rods(vec![Rod::new([[4.0, -1.1, -9.0], [4.0, -1.1, 9.0]], 0.05)]).unwrap();
        let site = site
            .with_wind_by_height(vec![[-20.0, 1.0, -1.0, 0.0], [20.0, -2.0, 1.5, 0.2]])
            .unwrap();
        let goal = Goal::at(10.0, 0.0).with_y(3.0).with_min_speed(3.0).with_heading(0.2, 0.9);
        let problem = Problem::new(AveragedState { w: 0.7, ..AveragedState::level(5.0) }, goal)
            .with_site(site);
        let commands = [(-0.08, 3.6, -0.2), (-0.12, 4.5, -0.4), (-0.05, 1.0, 0.1)];
        let mut maneuvers =
            commands.map(|(tail, hz, roll)| AveragedManeuver::new(tail, hz, 0.7).with_roll(roll));
        let error = gradient_error(
            &AveragedVehicle::bird().model().unwrap(),
            &problem,
            &mut maneuvers,
            false,
        );
        assert!(error < 0.03, "{error}");
    }
}
