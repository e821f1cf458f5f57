//! The planners and the predictor behind one interface.

use std::fmt::Debug;

use orni_planner::{ActionPlanner, Attempt, Prediction, Predictor};

use crate::{
    Budget, FlightModel, HybridPlanner, Model, OspaPlanner, Plan, Planner, Problem, ProblemError,
    Refiner,
};

pub(super) trait Method<M: Model>: Debug + Send + Sync {
    /// Returns a prediction, or leaves a plan in `plan`.
    fn work(
        &mut self,
        problem: &Problem<M::State>,
        refiner: Option<&mut Refiner<M>>,
        budget: Budget<'_>,
        plan: &mut Plan<M>,
    ) -> Result<Option<Prediction>, ProblemError>;

    /// The flight model, unless it flies nothing.
    fn flight_model(&self) -> Option<&M>;

    fn log(&self) -> &[Attempt] {
        &[]
    }

    fn boxed(&self) -> Box<dyn Method<M>>;
}

impl<M: Model> Clone for Box<dyn Method<M>> {
    fn clone(&self) -> Self {
        self.boxed()
    }
}

/// The methods that every planner has alike.
macro_rules! planning {
    ($model:ty) => {
        fn work(
            &mut self,
            problem: &Problem<<$model as Model>::State>,
            refiner: Option<&mut Refiner<$model>>,
            budget: Budget<'_>,
            plan: &mut Plan<$model>,
        ) -> Result<Option<Prediction>, ProblemError> {
            self.plan_into(problem, budget, plan)?;
            refiner.map_or(Ok(()), |refiner| refiner.refine(problem, budget, plan)).map(|()| None)
        }

        fn flight_model(&self) -> Option<&$model> {
            Some(self.model())
        }

        fn boxed(&self) -> Box<dyn Method<$model>> {
            Box::new(self.clone())
        }
    };
}

impl<M: Model> Method<M> for HybridPlanner<M> {
    planning!(M);

    fn log(&self) -> &[Attempt] {
        self.attempts()
    }
}

impl Method<FlightModel> for OspaPlanner {
    planning!(FlightModel);
}

impl Method<FlightModel> for ActionPlanner {
    planning!(FlightModel);
}

impl Method<FlightModel> for Predictor {
    fn work(
        &mut self,
        problem: &Problem,
        refiner: Option<&mut Refiner>,
        budget: Budget<'_>,
        plan: &mut Plan,
    ) -> Result<Option<Prediction>, ProblemError> {
        let prediction = self.predict(problem)?;
        let Some(refiner) = refiner else { return Ok(Some(prediction)) };
        refiner.follow(problem, &prediction.states, budget, plan).map(|()| None)
    }

    fn flight_model(&self) -> Option<&FlightModel> {
        None
    }

    fn boxed(&self) -> Box<dyn Method<FlightModel>> {
        Box::new(self.clone())
    }
}
