//! A planner of either model, with its last plan.

use alloc::boxed::Box;
use core::mem::MaybeUninit;

use orni::dynamics::Segment;
use orni::{AveragedState, Budget, HybridPlanner, Plan, Planner, Problem, ReplanSettings};

use super::model::BuiltIn;
use super::pilot::OrniPilot;
use crate::error::{Failure, Result};
use crate::reports::{OrniPlan, OrniSetpoint};
use crate::settings::OrniPlannerSettings;
use crate::state::{OrniFlight, OrniManeuver, OrniState};

/// The default planner, and the last plan that it made.
pub struct OrniPlanner(pub(crate) Box<dyn AnyPlanner>);

pub(crate) trait AnyPlanner: Send {
    fn plan(&mut self, mission: &Problem<AveragedState>, budget: Budget<'_>) -> Result<OrniPlan>;

    fn maneuver_count(&self) -> Result<usize>;

    fn copy_maneuvers(&self, out: &mut [MaybeUninit<OrniManeuver>]);

    fn sample(&self, time: f64) -> Result<OrniSetpoint>;

    fn into_pilot(
        self: Box<Self>,
        mission: &Problem<AveragedState>,
        settings: ReplanSettings,
    ) -> Result<OrniPilot>;
}

struct Planning<M: BuiltIn> {
    planner: HybridPlanner<M>,
    plan: Plan<M>,
    has_planned: bool,
}

impl OrniPlanner {
    pub(super) fn new<M: BuiltIn>(
        planner: HybridPlanner<M>,
        settings: OrniPlannerSettings,
    ) -> Self {
        let planner = if settings.search_only { planner.without_proposer() } else { planner };
        let plan = Plan::with_capacity(settings.max_maneuvers);
        Self(Box::new(Planning { planner, plan, has_planned: false }))
    }
}

impl<M: BuiltIn> Planning<M> {
    fn last(&self) -> Result<&Plan<M>> {
        self.has_planned.then_some(&self.plan).ok_or(Failure::Unavailable("there is no plan yet"))
    }
}

impl<M: BuiltIn> AnyPlanner for Planning<M> {
    fn plan(&mut self, mission: &Problem<AveragedState>, budget: Budget<'_>) -> Result<OrniPlan> {
        self.planner.plan_into(&*M::problem(mission)?, budget, &mut self.plan)?;
        self.has_planned = true;
        Ok((&self.plan).into())
    }

    fn maneuver_count(&self) -> Result<usize> {
        Ok(self.last()?.maneuvers.len())
    }

    fn copy_maneuvers(&self, out: &mut [MaybeUninit<OrniManeuver>]) {
        for (slot, &maneuver) in out.iter_mut().zip(&self.plan.maneuvers) {
            slot.write(OrniManeuver::of::<M>(maneuver));
        }
    }

    fn sample(&self, time: f64) -> Result<OrniSetpoint> {
        let at = self.last()?.sample(self.planner.model(), time);
        let flight = OrniFlight {
            time: at.time,
            state: OrniState::of(at.state),
            ground_velocity: at.ground_velocity.into(),
            energy: at.energy,
        };
        let held = OrniManeuver::of::<M>(Segment::new(at.control, at.maneuver_time));
        Ok(OrniSetpoint { flight, held })
    }

    fn into_pilot(
        self: Box<Self>,
        mission: &Problem<AveragedState>,
        settings: ReplanSettings,
    ) -> Result<OrniPilot> {
        OrniPilot::new(self.planner, &*M::problem(mission)?, settings)
    }
}
