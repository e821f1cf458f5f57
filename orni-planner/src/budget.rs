//! Bounds on how long a planner may work.

use core::fmt;

/// How much a planner may do before it returns its best plan so far. The default has no bound of
/// its own; every planner stops by itself.
///
/// A plan is always verified. That may outlast the budget by a quarter, or by 4,000 steps (about 25 s
/// of gliding) if that is more, and a plan too long for that is cut short. The exceptions, which
/// are verified whole, are the plan that a refiner starts from, an action network's, and a replanner's.
#[derive(Clone, Copy, Default)]
pub struct Budget<'a> {
    work: Option<u64>,
    expired: Option<&'a dyn Fn() -> bool>,
    #[cfg(feature = "std")]
    deadline: Option<std::time::Instant>,
}

impl<'a> Budget<'a> {
    /// At most about `steps` integration steps on vector lanes, with other work counted at its
    /// equivalent. Unlike a deadline, this gives the same plan every time.
    pub fn work(steps: u64) -> Self {
        Self { work: Some(steps), ..Self::default() }
    }

    /// Until `expired` returns true: a deadline on your own clock. It is asked every few hundred steps.
    pub fn until(expired: &'a dyn Fn() -> bool) -> Self {
        Self { expired: Some(expired), ..Self::default() }
    }

    /// Until `limit` from now.
    #[cfg(feature = "std")]
    pub fn time(limit: core::time::Duration) -> Self {
        Self { deadline: std::time::Instant::now().checked_add(limit), ..Self::default() }
    }

    fn has_expired(&self) -> bool {
        #[cfg(feature = "std")]
        if self.deadline.is_some_and(|deadline| std::time::Instant::now() >= deadline) {
            return true;
        }
        self.expired.is_some_and(|expired| expired())
    }
}

impl fmt::Debug for Budget<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Budget").field("work", &self.work).finish_non_exhaustive()
    }
}

/// Counts work against a [`Budget`]. Once exhausted it stays so.
pub(crate) struct Meter<'a> {
    budget: Budget<'a>,
    spent: u64,
    next_poll: u64,
    exhausted: bool,
    /// What had been spent when the budget ran out.
    allowed: u64,
    may_cut: bool,
}

impl<'a> Meter<'a> {
    const POLL_INTERVAL: u64 = 256;
    const GRACE: u64 = 4_000;

    pub(crate) fn new(budget: Budget<'a>) -> Self {
        Self { budget, spent: 0, next_poll: 0, exhausted: false, allowed: 0, may_cut: true }
    }

    /// Lets verification run to the end of any plan.
    pub(crate) fn never_cutting(self) -> Self {
        Self { may_cut: false, ..self }
    }

    /// Records `steps` of verification, and returns whether that may go on.
    pub(crate) fn spend_verifying(&mut self, steps: usize) -> bool {
        self.spend(steps)
            || !self.may_cut
            || self.spent - self.allowed <= (self.allowed / 4).max(Self::GRACE)
    }

    /// Records `steps` of work, and returns whether there is budget left.
    pub(crate) fn spend(&mut self, steps: usize) -> bool {
        self.spent += steps as u64;
        if self.exhausted {
            return false;
        }
        self.allowed = self.spent;
        self.exhausted = self.budget.work.is_some_and(|work| self.spent > work);
        if self.spent >= self.next_poll {
            self.next_poll = self.spent + Self::POLL_INTERVAL;
            self.exhausted |= self.budget.has_expired();
        }
        !self.exhausted
    }

    pub(crate) fn is_exhausted(&self) -> bool {
        self.exhausted
    }
}
