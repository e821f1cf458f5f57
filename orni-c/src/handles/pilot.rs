//! A pilot of either model.

use alloc::boxed::Box;

use orni::planner::Flyer;
use orni::{
    AveragedModel, Budget, Goal, HybridPlanner, Measurement, Problem, ReplanSettings, Replanner,
    Site,
};

use super::model::BuiltIn;
use crate::error::Result;
use crate::reports::{OrniCommand, OrniEstimate, OrniPlan};
use crate::state::{OrniMeasurement, OrniState};

/// Guides one flight: an estimator, feedback along a plan, and a planner for when that is not enough.
pub struct OrniPilot(pub(crate) Box<dyn AnyPilot>);

pub(crate) trait AnyPilot: Send {
    fn prepare(&mut self) -> Result<OrniPlan>;

    fn observe(&mut self, time: f64, now: f64, measured: &OrniMeasurement) -> Result;

    fn replan(&mut self, budget: Option<Budget<'_>>) -> Result;

    fn command(&mut self, time: f64) -> OrniCommand;

    fn retarget(&mut self, goal: Goal, site: Site) -> Result;

    fn estimate(&self) -> Option<OrniEstimate>;
}

struct Piloting<M: BuiltIn> {
    pilot: Replanner<M>,
    /// The mission's start, which also gives the first guess at the actuators' positions.
    start: M::State,
}

impl OrniPilot {
    pub(super) fn new<M: BuiltIn>(
        planner: HybridPlanner<M>,
        problem: &Problem<M::State>,
        settings: ReplanSettings,
    ) -> Result<Self> {
        let pilot = Replanner::for_problem(planner, problem, settings)?;
        Ok(Self(Box::new(Piloting { pilot, start: problem.start })))
    }
}

impl<M: BuiltIn> Piloting<M> {
    fn outcome(&self) -> Result {
        self.pilot.last_error().map_or(Ok(()), |error| Err(error.into()))
    }
}

impl<M: BuiltIn> AnyPilot for Piloting<M> {
    fn prepare(&mut self) -> Result<OrniPlan> {
        Ok(self.pilot.prepare(self.start)?.into())
    }

    fn observe(&mut self, time: f64, now: f64, given: &OrniMeasurement) -> Result {
        let state = M::with_sensed(self.start, AveragedModel::sensed(&given.state.into()));
        let measured = match given.has_ground_velocity {
            true => Measurement::in_space(state, given.ground_velocity.into()),
            false => Measurement::from(state),
        };
        self.pilot.observe(time, now, measured);
        self.outcome()
    }

    fn replan(&mut self, budget: Option<Budget<'_>>) -> Result {
        match budget {
            Some(budget) => self.pilot.replan_within(budget),
            None => self.pilot.replan(),
        }
        self.outcome()
    }

    fn command(&mut self, time: f64) -> OrniCommand {
        self.pilot.command(time).into()
    }

    fn retarget(&mut self, goal: Goal, site: Site) -> Result {
        Ok(self.pilot.retarget(goal, site)?)
    }

    fn estimate(&self) -> Option<OrniEstimate> {
        self.pilot.estimate().map(|estimate| OrniEstimate {
            state: OrniState::of(estimate.state),
            wind: estimate.wind.into(),
            mass: estimate.mass,
            drag: estimate.drag,
        })
    }
}
