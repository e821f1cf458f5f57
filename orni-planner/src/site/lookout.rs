//! A whole path's distance from the site, and not only its samples'.

use orni_dynamics::Step;

use super::Terrain;
use crate::Problem;

/// Watches a flight whose positions are measured from the problem's start.
pub(crate) struct Lookout<'a> {
    terrain: &'a Terrain,
    origin: [f64; 2],
    clearance: f64,
    room: f64,
    /// How far the path can go before it could come nearer than it already has (m).
    free: f64,
}

impl<'a> Lookout<'a> {
    /// Room beyond this is not told apart (m).
    const AMPLE: f64 = 1.0;
    const HORIZON: f64 = 4.0;

    pub(crate) fn new(terrain: &'a Terrain, problem: &Problem) -> Self {
        let (origin, clearance) = ([problem.start.x, problem.start.z], problem.site.clearance());
        Self { terrain, origin, clearance, room: Self::AMPLE, free: 0.0 }
    }

    /// The least distance beyond the clearance since the last call (m).
    pub(crate) fn take_room(&mut self) -> f64 {
        self.free = 0.0;
        core::mem::replace(&mut self.room, Self::AMPLE)
    }

    pub(crate) fn watch(&mut self, Step { from, to, duration, .. }: &Step) {
        // An arc leaves its chord by a·t²/8. This is twice that, as `a` is only the step's mean.
        let turn = to.speed * (to.path_angle - from.path_angle).abs();
        let bulge = 0.25 * duration * (turn + (to.speed - from.speed).abs());
        self.free -= (to.x - from.x).abs() + (to.z - from.z).abs() + bulge;
        if self.free < 0.0 {
            let [a, b] = [from, to].map(|end| [end.x + self.origin[0], end.z + self.origin[1]]);
            let distance = self.terrain.distance(a, b, self.clearance + Self::HORIZON);
            let room = distance - self.clearance - bulge;
            self.room = self.room.min(room);
            self.free = room - self.room;
        }
    }
}
